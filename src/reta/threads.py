"""Run a function over batches on every core, and merge the results in a fixed order."""

import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import cache, partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar, cast

import numpy as np

from reta.messages import RetaError, _
from reta.messages.progress import Progress

Item = TypeVar("Item")
T = TypeVar("T")

_lock = threading.Lock()
_holders: list[Any] = []  # the first holder's limiter, repeated once for each holder

# Apple's Accelerate raises false floating-point flags on sound products (NumPy issue 28687).
warnings.filterwarnings("ignore", ".* encountered in matmul", RuntimeWarning, r"reta\.")


class _Forking:
    """Whether polars' threads were left behind by a fork. It would wait for them for ever."""

    had_threads = False
    lost_threads = False

    @classmethod
    def before(cls) -> None:
        try:
            names = [(task / "comm").read_text() for task in Path("/proc/self/task").iterdir()]
            cls.had_threads = any(name.startswith(("polars-0", "async-executor")) for name in names)
        except (OSError, ValueError):  # only Linux can tell
            cls.had_threads = True

    @classmethod
    def in_child(cls) -> None:
        global _lock
        _lock = threading.Lock()
        cls.lost_threads |= cls.had_threads


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_Forking.before, after_in_child=_Forking.in_child)


def require_polars_threads() -> None:
    """To be called before work that polars shares among its threads."""
    if _Forking.lost_threads:
        message = _(
            "This process was started by fork after polars had been used, so polars would hang in"
            ' it. Start the workers with spawn, as in multiprocessing.get_context("spawn").Pool().'
        )
        raise RetaError(message)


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


def ordered_map(
    task: Callable[[Item], T], items: Iterable[Item], is_threaded: bool = True
) -> Iterator[T]:
    """`map`, threaded, with only a few items in flight so that memory stays bounded.

    Items that can be counted show their progress. A stream shows its own.
    """
    results = _threaded(task, items, _cores() if is_threaded else 1)
    return Progress().over(results, len(items)) if isinstance(items, Sized) else results


class _Job(Generic[T]):
    """A call that any thread may make. It is lighter than a Future."""

    def __init__(self, call: Callable[[], T]) -> None:
        self._call, self._error = call, cast(BaseException | None, None)
        self.unfinished = threading.Lock()
        self.unfinished.acquire()

    def run(self, kept: type[BaseException]) -> None:
        try:
            self._value = self._call()
        except kept as error:  # it is raised in its turn, after any of the earlier jobs
            self._error = error
        del self._call  # and with it the batch
        self.unfinished.release()

    def result(self) -> T:
        with self.unfinished:
            if self._error is not None:
                raise self._error
            return self._value


def _threaded(task: Callable[[Item], T], items: Iterable[Item], cores: int) -> Iterator[T]:
    """The caller is one of the workers, for waking it at each result would hold the others up."""
    waiting: SimpleQueue[_Job[T]] = SimpleQueue()
    pending: deque[_Job[T]] = deque()

    def work() -> None:
        with suppress(Empty):  # an idle thread ends, so that none can keep Python from exiting
            while True:
                waiting.get_nowait().run(BaseException)

    def earliest() -> T:
        with suppress(Empty):
            while pending[0].unfinished.locked():
                waiting.get_nowait().run(Exception)
        return pending.popleft().result()

    threads: list[threading.Thread] = []
    with single_threaded_blas():
        try:
            for item in items:
                pending.append(_Job(partial(copy_context().run, task, item)))
                waiting.put(pending[-1])
                threads = [thread for thread in threads if thread.is_alive()]
                if len(threads) < cores - 1:
                    (thread := threading.Thread(target=work, name="reta")).start()
                    threads.append(thread)
                if len(pending) > 2 * cores:
                    yield earliest()
            while pending:
                yield earliest()
        finally:
            with suppress(Empty):
                while True:
                    waiting.get_nowait()
            for thread in threads:
                if thread is not threading.current_thread():  # which may collect a generator
                    thread.join()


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
