"""What the searching commands share: their options, and a progress bar."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from sepset import _progress
from sepset._errors import InputError

_TESTS = "fisher-z, g2, g2-calibrated, chi2, block, tailored, flexible, kci, rcit, rcot, gcm or ccit"
_QUIET_SECONDS = 1.0
_LOG_SECONDS = 5.0

TestName = Annotated[str, typer.Option("--test", metavar="NAME", help=f"The test: auto, {_TESTS}.")]
Seed = Annotated[int, typer.Option("--seed", metavar="N", help="The seed of every random choice.")]
Jobs = Annotated[int, typer.Option("--n-jobs", metavar="N", help="How many threads; -1 for all cores.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
TableFile = Annotated[str, typer.Argument(metavar="FILE", help="The table; - for standard input.")]


def auto_or(kind: type, flag: str, text: str) -> Any:
    try:
        return text if text == "auto" else kind(text)
    except ValueError:
        example = "a whole number" if kind is int else "a number such as 0.01"
        raise InputError(f"{flag} must be auto or {example}, not {text!r}.") from None


@dataclass(frozen=True)
class SearchOptions:
    test: TestName = "auto"
    alpha: Annotated[
        str, typer.Option("--alpha", metavar="P", help="A p-value above this counts as independence.")
    ] = "auto"
    max_depth: Annotated[
        int | None, typer.Option("--max-depth", metavar="N", help="The largest small set to condition on.")
    ] = None
    bootstrap: Annotated[
        str, typer.Option("--bootstrap", metavar="N", help="Refits on half the rows, to tell what is firm.")
    ] = "auto"
    textbook: Annotated[bool, typer.Option("--textbook", help="Run the method exactly as published.")] = False
    keep_odd_rows: Annotated[
        bool, typer.Option("--keep-odd-rows", help="Keep rows so extreme that each could make edges.")
    ] = False
    flexible: Annotated[
        bool | None,
        typer.Option(
            "--flexible/--no-flexible",
            help="Mend the graph with a test that assumes no shapes. By default, within a limit on work.",
        ),
    ] = None
    seed: Seed = 0
    n_jobs: Jobs = -1
    scheduler: Annotated[
        str | None,
        typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
    ] = None

    @contextlib.contextmanager
    def keywords(self) -> Iterator[dict[str, Any]]:
        """The library's arguments. While they are held, the cluster is connected and progress is shown."""
        options = {name: value for name, value in vars(self).items() if name != "scheduler"}
        options |= {
            "alpha": auto_or(float, "--alpha", self.alpha),
            "flexible": "auto" if self.flexible is None else self.flexible,
            "bootstrap": auto_or(int, "--bootstrap", self.bootstrap),
        }
        with contextlib.ExitStack() as stack:
            if self.scheduler is not None:
                from sepset.parallel.cluster import connect

                options["client"] = stack.enter_context(connect(self.scheduler))
            stack.enter_context(showing_progress())
            yield options


@contextlib.contextmanager
def showing_progress() -> Iterator[None]:
    """After a second, show the work on standard error: a bar on a terminal, else a line now and then."""
    from numba.core import event

    latest = ("working", 0, 0)
    finished = threading.Event()

    def listen(stage: str, done: int, total: int) -> None:
        nonlocal latest
        latest = stage, done, total

    class CompileNotice(event.Listener):
        said = False

        def on_start(self, _: Any) -> None:
            if not self.said:
                self.said = True
                print("Compiling kernels for this machine; later runs will skip this.", file=sys.stderr)

        def on_end(self, _: Any) -> None:
            pass

    def show() -> None:
        if finished.wait(_QUIET_SECONDS):
            return
        if not sys.stderr.isatty():
            started = time.monotonic()
            while not finished.is_set():
                stage, done, total = latest
                share = f", {done / total:.0%} done" if total else ""
                print(
                    f"[{time.monotonic() - started + _QUIET_SECONDS:.0f} s] {stage}{share}", file=sys.stderr
                )
                finished.wait(_LOG_SECONDS)
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        columns = (
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TimeElapsedColumn(),
        )
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            console.show_cursor()  # Ctrl-C leaves no time to bring it back
            task = bar.add_task("")
            while not finished.wait(0.1):
                stage, done, total = latest
                bar.update(task, description=stage, completed=done, total=total or 1)

    painter = threading.Thread(target=show, daemon=True)
    painter.start()
    try:
        with _progress.listening(listen), event.install_listener("numba:compile", CompileNotice()):
            yield
    finally:
        finished.set()
        painter.join()
