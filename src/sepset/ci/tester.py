"""The test protocol: a settings object, bound to one table, gives a Tester."""

import dataclasses
import threading
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np

from sepset._errors import InputError
from sepset._notice import Notice
from sepset.ci.loop import MOST_RECORDED, Fields, Work, build_loop
from sepset.ci.memo import NO_MEMO, Entries, hash_codes
from sepset.ci.requests import WHOLE, Answer, Replies, Request
from sepset.data.table import Table
from sepset.parallel.pool import Pool, stop_flag


class Setup(NamedTuple):
    seed: int = 0
    local: bool = False  # few pairs will be asked about: build no columns-by-columns matrix
    fill_gaps: bool = False  # estimate from every row, not from those complete for a question


@dataclasses.dataclass(frozen=True)
class Settings:
    """The choices that define a test. It holds no data, so one object serves any number of runs."""

    name: ClassVar[str]
    _reads: ClassVar[str | None] = None  # "number" or "category": how to type a column of whole numbers
    _screens: ClassVar[bool] = False  # whether it also suits large sets
    _adapts: ClassVar[bool] = False  # whether, as "auto" does, it allows for odd rows and derived columns

    def _bind(self, table: Table, setup: Setup, pool: Pool) -> "Tester":
        """Do the once-per-table work, on `pool`, or refuse a table that does not suit the test."""
        raise NotImplementedError

    def _describe(self) -> dict[str, Any]:
        """The settings as plain JSON values, for a saved result."""
        values = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return {k: v if isinstance(v, str | int | float | None) else repr(v) for k, v in values.items()}


def refuse_correlations(table: Table, name: str) -> None:
    if table.correlation is not None:
        raise InputError(f"The test {name!r} needs rows, not a correlation matrix. Use 'fisher-z'.")


def _ask_python(tester: "Tester", x: int, y: int, z: np.ndarray, k: int) -> Fields:
    return tester.answer(int(min(x, y)), int(max(x, y)), tuple(sorted(z[:k].tolist())))


def _finish_python(fields: Fields) -> Fields:
    return fields


def require_plain_rows(table: Table, name: str) -> None:
    """For a test that takes each row as one independent case."""
    roles = table.roles
    if roles.weights is not None or roles.cluster is not None:
        option = "weights" if roles.weights is not None else "cluster"
        raise InputError(
            f"The test {name!r} takes each row as one independent case, so it cannot honour {option}. "
            "Use the test 'auto', 'fisher-z', 'block' or 'g2'."
        )
    if roles.counts is not None:
        raise InputError(
            f"The test {name!r} needs a row for each case, not counts. Use 'auto', or repeat the rows."
        )


class Tester:
    """A test bound to a table. Threads share it, so what it caches must not change an answer.

    A new test overrides `answer` alone. A compiled one sets `loop` and overrides `new_state` instead.
    """

    seconds_per_test = 0.005  # a rough figure, for cutting requests into chunks
    loop: Any = staticmethod(build_loop(_ask_python, _finish_python, compiled=False))
    inverts = False  # whether the kernel takes an "all but" set as its left-out variables

    def __init__(self, settings: Settings, table: Table, setup: Setup) -> None:
        self.settings, self.table, self.setup = settings, table, setup
        self.variables = len(table.names)
        self.width = self.variables  # the columns that a set of all variables amounts to
        self._scratch = threading.local()
        # Indicators that sum to one would hide one another, so a test of one is never given the others.
        self.groups = np.arange(self.variables)
        for group in () if setup.fill_gaps else table.one_hot:
            members = [table.index[name] for name in group if name in table.index]
            self.groups[members] = members[:1]

    def answer(self, x: int, y: int, z: tuple[int, ...]) -> Answer:
        """Test x against y given z. It is asked with x < y and z sorted."""
        raise NotImplementedError

    def cautions(self, largest_set: int) -> list[Notice]:
        """Warnings for a run whose largest conditioning set had this many variables."""
        return []

    def correlation(self) -> np.ndarray | None:
        """The correlations of the table's columns, if the test has them anyway."""
        return None

    def large_set_obstacle(self) -> str | None:
        """Why a test given nearly all other variables would show nothing, if it would not."""
        rows, needed = self.table.sample_size, 2 * self.width
        if rows < needed:
            return f"{rows:,} rows are too few for {self.variables:,} columns (it takes {needed:,})"
        return None

    def prepare_large_sets(self, pool: Pool) -> None:
        """Do on `pool`'s threads what the first large set would otherwise do on one."""

    def dependent_in_rows(self, rows: slice, given_all: bool, log_alpha: float) -> np.ndarray | None:
        """A shortcut for a test that is instant to repeat: which pairs (row, later column) to ask about.

        Every other pair must be independent. None means that all pairs have to be asked about.
        """
        return None

    def new_state(self, depth: int, all_but: bool) -> Any:
        """What the kernel reads, with one thread's scratch space for sets of up to `depth` variables."""
        return self

    def prepared_state(self, request: Request) -> Any:
        if request.all_but and not self.inverts:
            depth = self.variables
        elif request.size == WHOLE:
            depth = int((request.starts[request.pool + 1] - request.starts[request.pool]).max())
        else:
            depth = request.size
        kept = vars(self._scratch)
        kind = str(request.all_but)
        if kind not in kept or kept[kind][0] < depth:
            kept[kind] = depth + 2, self.new_state(depth + 2, request.all_but)
        return kept[kind][1]

    def stretches(self, request: Request) -> Iterator[tuple[int, Any]]:
        """Where each run of a request's pairs ends, and the state that answers it."""
        yield len(request.x), self.prepared_state(request)

    def bar(self, request: Request) -> float:
        """The request's log alpha, on the scale of the kernel's first field."""
        return request.log_alpha

    def run(self, request: Request, memo: Entries = NO_MEMO) -> tuple[Replies, list[Entries]]:
        """Answer a request in this thread. Also return the answers that `memo` lacked."""
        pairs = len(request.x)
        sets = np.zeros((pairs, max(request.size, 0)), np.int64)
        replies = Replies(np.empty((pairs, 4)), sets, np.empty((pairs, 4), np.int64))
        scratch = np.full((4, self.variables), -1)
        work = Work(
            self.bar(request), self.inverts, hash_codes(self.variables), self.groups, stop_flag(), *scratch
        )
        room = 0 if not len(memo.keys) else pairs if request.size == WHOLE else 2 * MOST_RECORDED
        fresh = Entries(np.empty(room, np.int64), np.empty((room, 4)))
        item, recorded = 0, []
        for end, state in self.stretches(request):
            stretch = request if end == pairs else request.part(slice(end))
            while item < end:
                item, used = self.loop(state, stretch, work, memo, fresh, replies, item)
                if work.stop[0]:
                    raise KeyboardInterrupt
                if used:
                    recorded.append(Entries(fresh.keys[:used].copy(), fresh.answers[:used].copy()))
        return replies, recorded

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker rebuilds what was derived from the table, so that only the table travels.
        return self.settings._bind, (self.table, self.setup, Pool())
