"""One column on its way into a Table."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sepset.data.check.aside import Aside
from sepset.data.check.choices import LeftOut
from sepset.data.check.record import ColumnCheck


@dataclass(slots=True, eq=False)
class Column:
    name: str
    kind: str
    values: np.ndarray  # as in a Table, while the column is in use
    missing: int = 0  # in cases, as are all counts here
    counts: list[int] | None = None  # per level; None for a number
    note: str = ""
    aside: Aside | None = None
    forced: bool = False  # the user gave its type
    declared: bool = False  # the user's frame or file calls it categorical
    labels: tuple[str, ...] = ()  # per level
    numerals: np.ndarray | None = None  # per level, in a category that arrived as numbers

    @property
    def levels(self) -> int:
        return len(self.counts) if self.counts else 0


def one_value(
    name: str, kind: str, filled: np.ndarray, label: str, present: int, missing: int, wanted: str | None
) -> Column:
    """A column of a single value. With blanks, and typed as a category, it is a tick box."""
    if missing and wanted == "category":
        return Column(name, wanted, filled.astype(np.int8), 0, [missing, present], labels=("", label))
    return Column(name, kind, filled, missing, aside=Aside.TICK_BOX if missing else Aside.CONSTANT)


def describe(
    names: Iterable[str], typed: list[Column], left_out: dict[str, LeftOut]
) -> tuple[ColumnCheck, ...]:
    checks = {
        c.name: ColumnCheck(c.name, c.kind, c.levels, c.missing, not c.aside, c.note, c.aside) for c in typed
    }
    for name, (aside, note) in left_out.items():
        checks[name] = ColumnCheck(name, "unread", 0, 0, False, note, aside)
    return tuple(checks[name] for name in names)
