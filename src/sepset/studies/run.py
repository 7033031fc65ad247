"""One run of a study: its folder, its workers, its seeds and its verdicts so far."""

import contextlib
import itertools
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from sepset._errors import InputError, whole_number
from sepset._files import write_atomically
from sepset.studies.verdict import Verdict
from sepset.studies.workers import Task, Workers, count_workers

Outcome = TypeVar("Outcome")


@dataclass
class Run:
    folder: Path
    seed: int
    workers: Workers
    verdicts: list[Verdict] = field(default_factory=list)

    def seeds(self, count: int, *purpose: object) -> list[int]:
        """Seeds that depend on the run's and on their purpose alone. A longer list extends a shorter."""
        entropy = [self.seed, zlib.crc32(repr(purpose).encode())]
        return [int(seed) for seed in np.random.SeedSequence(entropy).generate_state(count)]

    def measure(self, stage: str, tasks: Sequence[Task], warm_up: Task | None = None) -> pd.DataFrame:
        return pd.DataFrame(self.workers.rows(stage, tasks, warm_up))

    def save_table(self, name: str, table: pd.DataFrame) -> None:
        text = table.to_csv(index=False, float_format="%.8g", lineterminator="\n")
        write_atomically(self.folder / f"{name}.csv", text)

    def save_figure(self, name: str, svg: str) -> None:
        write_atomically(self.folder / f"{name}.svg", svg)

    def conclude(self, verdicts: Iterable[Verdict]) -> None:
        self.verdicts += verdicts
        self.save_table("verdicts", pd.DataFrame(self.verdicts))


@contextlib.contextmanager
def open_run(study: str, out: Path | None, seed: int, n_jobs: int) -> Iterator[Run]:
    seed, width = whole_number("--seed", seed, 0), count_workers(n_jobs)
    try:
        folder = _numbered_folder(f"sepset-{study}") if out is None else _named_folder(out.expanduser())
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {str(error.filename)!r}: {error.strerror}. Choose another with --out."
        ) from None
    with contextlib.closing(Workers(width)) as workers:
        run = Run(folder, seed, workers)
        run.save_table("verdicts", pd.DataFrame(columns=Verdict._fields))  # the folder is now taken
        yield run


def timed(function: Callable[[], Outcome]) -> tuple[Outcome, float]:
    """The outcome and its CPU seconds, which other work on the machine barely changes."""
    started = time.process_time()
    return function(), time.process_time() - started


def _named_folder(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise InputError(f"The folder {str(folder)!r} already holds files. Give --out a new one.")
    return folder


def _numbered_folder(stem: str) -> Path:
    numbers = itertools.count(1)
    while True:
        with contextlib.suppress(FileExistsError):
            folder = Path(f"{stem}-{next(numbers)}")
            folder.mkdir()
            return folder
