"""Worker processes, so that a heavy or broken job costs only itself.

Native code can abort a process and cannot be interrupted, so a job that passes a limit loses its
process, and another is started.
"""

import asyncio
import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from multiprocessing.connection import Connection
from typing import Any

import psutil

from reta.app.limits import AppLimits, PageError
from reta.app.visitors import VisitorTable
from reta.messages import _, current_language

_WATCH_SECONDS = 0.02


def _work(line: Connection, most_cells: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, which ends the workers
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each idle thread holds a buffer

    from reta.app.work.jobs import serve

    with suppress(EOFError, OSError):
        serve(line, most_cells)


class PageWorker:
    """One process, and the line to it."""

    def __init__(self, most_cells: int) -> None:
        self.most_cells = most_cells
        self.table: str | None = None  # of its last job, which it has in memory
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.line, other = context.Pipe()
        self.process = context.Process(target=_work, args=(other, self.most_cells), daemon=True)
        self.process.start()
        other.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.line.close()

    def restart(self) -> None:
        self.stop()
        self.table = None
        self._start()

    def memory(self, exact: bool = False) -> int:
        """Its own bytes. Only Linux tells cheaply which belong to shared libraries."""
        with suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            with suppress(psutil.AccessDenied, OSError):  # the system may not tell
                if exact and not psutil.LINUX:
                    return int(process.memory_full_info().uss)
            used = process.memory_info()
            return int(used.rss - getattr(used, "shared", 0))
        return 0


class WorkerPool:
    """A few workers. Long jobs never take the last one, and idle ones go to whoever came first."""

    def __init__(self, limits: AppLimits) -> None:
        self.limits = limits
        self.workers = [PageWorker(limits.cells) for _place in range(limits.workers)]
        self._idle = list(self.workers)
        self._free = asyncio.Semaphore(limits.workers)
        self._long = asyncio.Semaphore(max(limits.workers - 1, 1))

    def close(self) -> None:
        for worker in self.workers:
            worker.stop()

    async def run(
        self,
        job: str,
        table: VisitorTable,
        content: Callable[[], bytes],
        *arguments: object,
        is_long: bool = False,
    ) -> Any:
        """What `job` of `work.jobs` returns. `content` gives the file, if the worker lacks it."""
        async with AsyncExitStack() as turns:
            if is_long:
                await turns.enter_async_context(self._long)
            await turns.enter_async_context(self._free)
            worker = next(
                (each for each in self._idle if each.table == table.origin), self._idle[0]
            )
            self._idle.remove(worker)
            turns.callback(self._idle.append, worker)
            if not worker.process.is_alive():
                worker.restart()
            try:
                message = job, current_language(), table, *arguments
                answer = await self._answer(worker, message, content)
            except BaseException:
                worker.restart()
                raise
            worker.table = table.origin
        if isinstance(answer, PageError):
            raise answer
        return answer

    async def _answer(self, worker: PageWorker, job: object, content: Callable[[], bytes]) -> Any:
        deadline, held = time.monotonic() + self.limits.seconds, worker.memory()
        try:
            await asyncio.to_thread(worker.line.send, job)
            while time.monotonic() < deadline:
                if await asyncio.to_thread(worker.line.poll, _WATCH_SECONDS):
                    if (answer := await asyncio.to_thread(worker.line.recv)) is not None:
                        return answer
                    await asyncio.to_thread(lambda: worker.line.send_bytes(content()))
                elif self._is_over_memory(worker):
                    if worker.table is None or worker.memory() > 1.5 * held:
                        raise _out_of_memory()
                    worker.restart()  # most of it is from earlier jobs, so this one starts again
                    await asyncio.to_thread(worker.line.send, job)
        except (EOFError, OSError):
            message = _(
                "The work on this file broke off. It may be damaged: save it again, as CSV or xlsx."
            )
            raise PageError(message) from None
        message = _(
            "This took more than {seconds} seconds, so it was stopped. Try a smaller table or a"
            " simpler model."
        )
        raise PageError(message.format(seconds=f"{self.limits.seconds:g}"))

    def _is_over_memory(self, worker: PageWorker) -> bool:
        """Past the limit, the largest worker gives way, at no cost to anyone if it is idle."""
        for exact in (False, True):
            used = {each: each.memory(exact) for each in self.workers}
            if sum(used.values()) <= self.limits.memory:
                return False
        largest = max(used, key=used.__getitem__)
        if largest in self._idle:
            largest.restart()
        return largest is worker


def _out_of_memory() -> PageError:
    message = _(
        "This needs more memory than the page may use, so it was stopped. Try a smaller table or a"
        " simpler model."
    )
    return PageError(message)
