"""Waiting for another thread, in a way that Ctrl-C can interrupt."""

from concurrent.futures import Future
from typing import TypeVar

Outcome = TypeVar("Outcome")

_STEP_SECONDS = 0.2


def outcome_of(future: "Future[Outcome]") -> Outcome:
    """The future's result. Before Python 3.14, Windows hears Ctrl-C only between waits."""
    while True:
        try:
            future.exception(_STEP_SECONDS)  # unlike result(), it never raises the task's own TimeoutError
        except TimeoutError:
            continue
        return future.result()
