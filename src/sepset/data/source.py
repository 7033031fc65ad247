"""Columns as they arrive from a file or a frame, before they are typed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo

import numpy as np

from sepset._errors import InputError, quoted, unknown
from sepset._notice import Notice


@dataclass(frozen=True, eq=False)
class Words:
    """A column with text in it. Each cell is a word, a number, or neither (missing)."""

    codes: np.ndarray  # an index into `words`, or -1
    words: list[str]  # distinct; some may be unused
    numbers: np.ndarray | None = None  # NaN where the cell is not a number
    declared: bool = False  # the user's frame or file calls it categorical
    ordered: bool = False  # `words` are in the order of the levels
    stands_for: list[float] | None = None  # the number behind each word, where the words are value labels
    decimal: str | None = None  # the decimal mark that the rest of its file shows


@dataclass(frozen=True, eq=False)
class Stamps:
    """A column that its frame or file types as dates (datetime64) or as times of day (timedelta64)."""

    values: np.ndarray  # NaT where missing
    local: np.ndarray | None = None  # as the user's clock showed them, where `values` are in UTC
    zone: tzinfo | None = None  # of that clock, if it has a name


@dataclass(frozen=True, eq=False)
class Unusable:
    """A column of lists or the like."""

    absent: np.ndarray  # which cells are missing


RawColumn = np.ndarray | Words | Stamps | Unusable  # an array holds floats, integers or booleans


@dataclass(frozen=True)
class Declared:
    """What a file says of one of its columns, beside the cells."""

    label: str = ""  # such as the question that was asked
    nominal: bool = False  # its values have no order; SPSS says so by default of any few whole numbers
    value_labels: Mapping[float, str] = field(default_factory=dict)  # they may cover only some values
    missing: tuple[float, ...] = ()  # the codes that it calls missing; their cells are gaps already
    weights: bool = False  # it holds the rows' weights


@dataclass(frozen=True, eq=False)
class Source:
    """A table whose columns are not yet typed, with what its reader had to say."""

    names: list[str]  # they may repeat, since the user may yet drop those that do
    columns: list[RawColumn]
    rows: int
    warnings: tuple[Notice, ...] = ()
    row_names: Sequence[str] | None = None  # they are not among the columns
    declared: Mapping[str, Declared] = field(default_factory=dict)  # by name, for the columns that have any

    @property
    def labels(self) -> dict[str, str]:
        """The variable label of each column that has one."""
        return {name: said.label for name, said in self.declared.items() if said.label}

    @property
    def weight_column(self) -> str | None:
        """The column that the file itself gives as the rows' weights."""
        return next((name for name, said in self.declared.items() if said.weights), None)

    def column(self, name: object) -> RawColumn:
        if str(name) not in self.names:
            raise unknown("column", name, self.names)
        distinct_names(other for other in self.names if other == str(name))
        return self.columns[self.names.index(str(name))]

    def take(self, rows: np.ndarray) -> "Source":
        """The same columns on the rows at these positions."""
        columns = [take_cells(column, rows) for column in self.columns]
        return replace(self, columns=columns, rows=len(rows), row_names=None)


def take_cells(column: RawColumn, rows: np.ndarray) -> RawColumn:
    if isinstance(column, Words):
        numbers = None if column.numbers is None else column.numbers[rows]
        return replace(column, codes=column.codes[rows], numbers=numbers)
    if isinstance(column, Stamps):
        return Stamps(column.values[rows], None if column.local is None else column.local[rows], column.zone)
    return Unusable(column.absent[rows]) if isinstance(column, Unusable) else column[rows]


def distinct_names(names: Iterable[object], remedy: str = "Give each its own name.") -> list[str]:
    """Column names as strings; refuses any that repeat."""
    texts = list(map(str, names))
    if len(set(texts)) < len(texts):
        repeated = [name for name, count in Counter(texts).items() if count > 1]
        raise InputError(f"More than one column is named {quoted(repeated, 10)}. {remedy}")
    return texts


def spell(number: float) -> str:
    """A number as a user would type it."""
    return str(number) if type(number) is int else repr(float(number) + 0.0).removesuffix(".0")
