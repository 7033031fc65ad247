"""A study's many small runs are mostly Python, so they go to processes rather than threads.

Plain pipes join them to the parent: an executor's semaphores would be reported as leaks after Ctrl-C.
"""

import contextlib
import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import wait
from typing import Any

from sepset import _progress
from sepset._errors import InputError
from sepset._notice import SepsetWarning

Row = dict[str, Any]
Task = Callable[[], list[Row]]  # must pickle: a partial of a module's function


def count_workers(n_jobs: int) -> int:
    if n_jobs == -1:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if n_jobs < 1:
        raise InputError(f"--n-jobs must be a number of processes, or -1 for all cores, not {n_jobs}.")
    return n_jobs


class Workers:
    """Runs tasks and returns their rows in order. Processes start when there is work for them."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._processes: dict[Any, Any] = {}  # by our end of the pipe

    def rows(self, stage: str, tasks: Sequence[Task], warm_up: Task | None = None) -> list[Row]:
        """`warm_up` runs here first, to compile once, then in each process, so that no task times a load."""
        _progress.report(stage, 0, len(tasks))
        if warm_up:
            _quietly(warm_up)
        if self._width == 1:
            finished: Iterator[tuple[int, list[Row]]] = enumerate(map(_quietly, tasks))
        else:
            self._start(min(self._width, len(tasks)))
            finished = self._spread(tasks, warm_up)
        outcomes = {}
        for number, rows in finished:
            outcomes[number] = rows
            _progress.report(stage, len(outcomes), len(tasks))
        return [row for number in range(len(tasks)) for row in outcomes[number]]

    def close(self) -> None:
        for pipe, process in self._processes.items():
            process.kill()
            process.join()
            pipe.close()

    def _start(self, count: int) -> None:
        context = multiprocessing.get_context("spawn")
        while len(self._processes) < count:
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            process.start()
            theirs.close()
            self._processes[ours] = process

    def _spread(self, tasks: Sequence[Task], warm_up: Task | None) -> Iterator[tuple[int, list[Row]]]:
        waiting = enumerate(tasks)
        busy: dict[Any, int] = {}
        pipe: Any
        try:
            for pipe, (number, task) in zip(self._processes, waiting):
                pipe.send([warm_up, task] if warm_up else [task])
                busy[pipe] = number
            while busy:
                pipe = wait(list(busy))[0]
                number, outcome = busy.pop(pipe), pipe.recv()
                if isinstance(outcome, Exception):
                    raise outcome
                if following := next(waiting, None):
                    pipe.send([following[1]])
                    busy[pipe] = following[0]
                yield number, outcome
        except (EOFError, ConnectionError):
            raise InputError("A worker process died, perhaps for lack of memory. Lower --n-jobs.") from None


def _quietly(task: Task) -> list[Row]:
    """The studies break the searches on purpose, and record what happened in their own tables."""
    with warnings.catch_warnings(), _progress.listening(None):
        warnings.simplefilter("ignore", SepsetWarning)
        return task()


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            tasks = pipe.recv()
            try:
                outcome: Any = [_quietly(task) for task in tasks][-1]
            except Exception as error:
                outcome = error
            pipe.send(outcome)


def _die_with_parent() -> None:
    """After Ctrl-C the command exits without cleaning up."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
