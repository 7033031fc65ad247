"""Pools map a function over chunks and return the results in order, so every pool gives the same answer."""

import contextlib
import functools
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from sepset import _progress
from sepset._waiting import outcome_of

Outcome = TypeVar("Outcome")

_QUICK_SECONDS = 0.002  # below this, handing work to a thread costs more than it saves
_UNNOTICED_SECONDS = 0.05  # for which Ctrl-C may go unheard, where a thread would gain nothing else
_CHUNK_SECONDS = 0.2
_thread = threading.local()
_NEVER = np.zeros(1, np.uint8)


def stop_flag() -> np.ndarray:
    """One byte that turns non-zero when this thread's run is abandoned. Long kernels watch it."""
    return getattr(_thread, "stop", _NEVER)


class Pool:
    """Runs chunks one after another in the calling thread: the pool for work inside a task."""

    width = 1
    remote = False

    @property
    def local(self) -> "Pool":
        """The pool for work that writes into this process's memory."""
        return self

    def map(
        self,
        function: Callable[[Any, Any], Outcome],
        shared: Any,
        chunks: Sequence[Any],
        stage: str,
        seconds: float = np.inf,
    ) -> list[Outcome]:
        """Return `function(shared, chunk)` for each chunk; `seconds` estimates their total time.

        For a cluster, `function` is importable, and `shared` is not changed after its first use.
        """
        outcomes = []
        for chunk in chunks:
            outcomes.append(function(shared, chunk))
            if stop_flag()[0]:
                raise KeyboardInterrupt
        return outcomes

    def run_tasks(
        self, function: Callable[..., Outcome], shared: Any, tasks: Sequence[Any], stage: str
    ) -> list[Outcome]:
        """As `map`, for tasks that map work of their own: `function` may get a pool as its third argument."""
        if len(tasks) == 1:
            return [function(shared, tasks[0], self)]
        return self.map(function, shared, tasks, stage)

    def split(self, seconds: np.ndarray) -> list[slice]:
        """Cut items with these estimated times into runs of about equal time."""
        total = float(seconds.sum())
        wanted = max(8 * self.width if self.width > 1 else 1, total / _CHUNK_SECONDS)
        if not self.remote:
            wanted = min(wanted, total / _QUICK_SECONDS)
        count = int(min(wanted, len(seconds), 64 * self.width))
        if count <= 1:
            return [slice(0, len(seconds))]
        ends = np.searchsorted(np.cumsum(seconds), np.arange(1, count) * (total / count))
        bounds = sorted({0, *ends.tolist(), len(seconds)})
        return [slice(*run) for run in zip(bounds, bounds[1:])]  # noqa: RUF007

    def close(self) -> None:
        pass


class Threads(Pool):
    """Even one thread is a worker: the caller then waits in Python, where Ctrl-C is heard at once."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._stop = np.zeros(1, np.uint8)
        self._executor = ThreadPoolExecutor(width, "sepset", setattr, (_thread, "stop", self._stop))

    def map(
        self,
        function: Callable[[Any, Any], Outcome],
        shared: Any,
        chunks: Sequence[Any],
        stage: str,
        seconds: float = np.inf,
    ) -> list[Outcome]:
        if seconds < (_QUICK_SECONDS if self.width > 1 else _UNNOTICED_SECONDS):
            return super().map(function, shared, chunks, stage)
        futures = [self._executor.submit(function, shared, chunk) for chunk in chunks]
        outcomes: list[Outcome] = []
        for future in futures:
            _progress.report(stage, len(outcomes), len(futures))
            outcomes.append(outcome_of(future))
        return outcomes

    def run_tasks(
        self, function: Callable[..., Outcome], shared: Any, tasks: Sequence[Any], stage: str
    ) -> list[Outcome]:
        if len(tasks) == 1:
            return super().run_tasks(function, shared, tasks, stage)
        spare = _SpareThreads(self._executor, self.width, len(tasks))
        return self.map(functools.partial(spare.run_task, function), shared, tasks, stage)

    def close(self) -> None:
        self._stop[0] = 1
        self._executor.shutdown(wait=False, cancel_futures=True)


class _SpareThreads(Pool):
    """The pool inside tasks of uneven length: threads that have run out of tasks help with the last ones."""

    def __init__(self, executor: ThreadPoolExecutor, threads: int, tasks: int) -> None:
        self._executor, self._threads, self._unfinished = executor, threads, tasks
        self._lock = threading.Lock()
        self._count(finished=0)

    def run_task(self, function: Callable[..., Outcome], shared: Any, task: Any) -> Outcome:
        outcome = function(shared, task, self)
        self._count(finished=1)
        return outcome

    def _count(self, finished: int) -> None:
        with self._lock:
            self._unfinished -= finished
            self.width = 1 + max(self._threads - self._unfinished, 0)

    def map(
        self,
        function: Callable[[Any, Any], Outcome],
        shared: Any,
        chunks: Sequence[Any],
        stage: str,
        seconds: float = np.inf,
    ) -> list[Outcome]:
        if self.width == 1 or seconds < _QUICK_SECONDS:
            return super().map(function, shared, chunks, stage)
        futures = [self._executor.submit(function, shared, chunk) for chunk in chunks]
        # This thread takes back what no other has begun, so it never waits for work that is only queued.
        own = {i: function(shared, chunks[i]) for i in reversed(range(len(chunks))) if futures[i].cancel()}
        return [own[i] if i in own else future.result() for i, future in enumerate(futures)]


class _SingleThreadedBlas:
    """Holds BLAS to one thread while any run is under way.

    Its threads would multiply with ours, and their number would change how sums are rounded.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._runs = 0
        self._limits = contextlib.ExitStack()
        self._libraries: Any = None
        self._modules = 0

    def __enter__(self) -> None:
        with self._lock:
            if self._modules != len(sys.modules):  # the scan is slow, and only an import can load a BLAS
                self._libraries, self._modules = ThreadpoolController(), len(sys.modules)
            elif self._runs:
                self._runs += 1
                return
            self._limits.enter_context(self._libraries.limit(limits=1, user_api="blas"))
            self._runs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._runs -= 1
            if not self._runs:
                self._limits.close()


single_threaded_blas = _SingleThreadedBlas()
