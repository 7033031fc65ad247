"""One column on its way into a Table, and the reasons for setting one aside."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

import numpy as np

from sepset.data.check.record import ColumnCheck
from sepset.data.limits import MAX_LEVELS

_KEEP = "To keep such a column, give its type with types= or --type."


class Reason(Enum):
    """Why a column is set aside: a phrase that completes "it is ...", and the remedy."""

    EMPTY = ("empty", "")
    CONSTANT = ("constant", "")
    TICK_BOX = (
        "constant but for its blanks",
        "If a blank is an answer, as in a tick box, make the column a category with types= or --type.",
    )
    DATE = (
        "a date or a time",
        "If the rows are a series, name it with time= or --time. To use it as a variable, turn it into a "
        "number, such as the hour or the days elapsed.",
    )
    OTHER = ("neither numbers nor categories", "")
    IDENTIFIER = ("an identifier or a row number", _KEEP)
    MANY_LEVELS = ("text with too few rows per level", f"Merge rare levels. {_KEEP}")
    PAST_LIMIT = (f"past the limit of {MAX_LEVELS:,} levels", "Merge rare levels.")
    MOSTLY_MISSING = ("mostly missing", _KEEP)

    def __init__(self, phrase: str, remedy: str) -> None:
        self.phrase, self.remedy = phrase, remedy


@dataclass(slots=True, eq=False)
class Column:
    name: str
    kind: str
    values: np.ndarray  # as in a Table, while the column is in use
    missing: int = 0  # in cases, as are all counts here
    counts: list[int] | None = None  # per level; None for a number
    note: str = ""
    reason: Reason | None = None
    forced: bool = False  # the user gave its type
    declared: bool = False  # the user's frame or file calls it categorical
    labels: tuple[str, ...] = ()  # per level

    @property
    def levels(self) -> int:
        return len(self.counts) if self.counts else 0


def one_value(
    name: str, kind: str, filled: np.ndarray, label: str, present: int, missing: int, wanted: str | None
) -> Column:
    """A column of a single value. With blanks, and typed as a category, it is a tick box."""
    if missing and wanted == "category":
        return Column(name, wanted, filled.astype(np.int8), 0, [missing, present], labels=("", label))
    return Column(name, kind, filled, missing, reason=Reason.TICK_BOX if missing else Reason.CONSTANT)


def describe(
    names: Iterable[str], typed: list[Column], used: set[Column], left_out: dict[str, str]
) -> tuple[ColumnCheck, ...]:
    checks = {c.name: ColumnCheck(c.name, c.kind, c.levels, c.missing, c in used, c.note) for c in typed}
    return tuple(
        checks.get(name) or ColumnCheck(name, "unread", 0, 0, False, left_out[name]) for name in names
    )
