"""Run a function over batches on every core, and merge the results in a fixed order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

import numpy as np

Item = TypeVar("Item")
T = TypeVar("T")

_lock = threading.Lock()
_holders: list[Any] = []  # the first holder's limiter, repeated once for each holder


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@cache
def _reuse_freed_memory() -> None:
    """Or glibc hands each block's arrays back to the system, which can double a pass's time.

    It keeps up to twice the largest allocation under 32 MB that was ever freed: see mallopt(3).
    This one is never touched, and is needed only once.
    """
    np.empty(31 * 2**20, np.uint8)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Hold BLAS to one thread, because its pool would fight ours and polars'.

    The setting belongs to the process, so the first thread in sets it and the last out restores it.
    """
    _reuse_freed_memory()
    with _lock:
        _holders.append(_holders[0] if _holders else _controller().limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            limiter = _holders.pop()
            if not _holders:
                limiter.restore_original_limits()


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, 8)  # past this, threads only queue for the interpreter lock


def ordered_map(task: Callable[[Item], T], items: Iterable[Item]) -> Iterator[T]:
    """`map`, threaded, with only a few items in flight so that memory stays bounded."""
    from concurrent.futures import Future, ThreadPoolExecutor

    cores = _cores()
    pending: deque[Future[T]] = deque()
    with single_threaded_blas(), ThreadPoolExecutor(cores, "reta") as pool:
        try:
            for item in items:
                pending.append(pool.submit(copy_context().run, task, item))
                if len(pending) > 2 * cores:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


def merge_pairwise(results: Iterable[T], merge: Callable[[T, T], T]) -> T:
    """Merge neighbours as a balanced tree, so that rounding error grows with log n, not n."""
    stack: list[T] = []
    for count, result in enumerate(results, 1):
        stack.append(result)
        while count % 2 == 0:
            stack[-2:] = [merge(*stack[-2:])]
            count //= 2
    while len(stack) > 1:
        stack[-2:] = [merge(*stack[-2:])]
    return stack[0]
