"""From a user's `data` to a checked table. Every public function starts here."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sepset._errors import InputError, unknown
from sepset._notice import Notice
from sepset.audit.dependent_rows import dependent_row_warnings
from sepset.data.check.derived import with_derived
from sepset.data.check.prepare import load, prepare
from sepset.data.check.record import DataCheck
from sepset.data.check.weights import survey_weight_warnings
from sepset.data.odd_rows import without_odd_rows
from sepset.data.reading import Names, Reading
from sepset.data.source import Source
from sepset.data.table import Table
from sepset.design.roles import prepare_with_roles, row_options, with_dated_index, with_index
from sepset.graph.graph import Graph

_COLUMN_OPTIONS = ("types", "columns", "drop", "missing", "counts")

if TYPE_CHECKING:  # checking a table needs no compiler
    from sepset.ci.tests.oracle import Oracle


@dataclass(frozen=True)
class Purpose:
    """What a question needs of the reading."""

    needed: tuple[str, ...] = ()  # columns that must stay, or else be refused with the reason
    prefer: str | None = None  # "number" or "category": how to type a column of whole numbers
    adapts: bool = True  # else copies, derived columns and odd rows are named, but left as they are
    keeps_order: bool = False  # of the columns, in place of one that their values settle
    hides: bool = False  # `drop` may hide some nodes of a DAG
    finds_time: bool = False  # rows that follow one another by a date may be read as a series


@dataclass(frozen=True, eq=False)
class Study:
    table: Table
    whole: Table  # with any odd rows that `table` lacks
    check: DataCheck | None  # None for an oracle
    reading: Reading
    source: Source | None = None  # the columns as they were read; None for an oracle or a matrix
    oracle: "Oracle | None" = None
    seconds: float = 0.0

    @property
    def notices(self) -> tuple[Notice, ...]:
        return () if self.check is None else self.check.warnings

    @property
    def found_time(self) -> bool:
        """Whether the rows are read as a series though the user named no time."""
        return self.table.roles.time is not None and self.reading.time is None

    @property
    def names(self) -> tuple[str, ...]:
        """The variables in the order in which the user gave them."""
        return self.table.names if self.check is None else self.check.used

    @property
    def set_aside(self) -> dict[str, str]:
        """The columns that are not in the table, each with the reason."""
        return {} if self.check is None else {c.name: c.note for c in self.check.columns if not c.used}

    def position(self, name: object) -> int:
        if str(name) in self.table.index:
            return self.table.index[str(name)]
        if str(name) in self.set_aside:
            raise InputError(f"The column {str(name)!r} is left out: {self.set_aside[str(name)]}.")
        raise unknown("column", name, self.names)


def open_study(data: object, reading: Reading, purpose: Purpose | None = None) -> Study:
    """`data` is anything that `discover` takes, or a `Source`."""
    started, purpose = time.perf_counter(), purpose or Purpose()
    if isinstance(data, Graph):
        return _of_oracle(data, reading, purpose)
    study = _of_table(data, reading, purpose)
    if purpose.finds_time and reading.time is None and not row_options(reading):
        study = _as_dated_series(study, data, purpose)
    return replace(study, seconds=time.perf_counter() - started)


def _as_dated_series(study: Study, data: object, purpose: Purpose) -> Study:
    """The study over time, if its neighbouring rows are alike and it has one column of regular dates."""
    if study.check is None or not any(notice.code == "neighbouring-rows-alike" for notice in study.notices):
        return study
    source: object = study.source
    dates = [column.name for column in study.check.columns if column.kind == "date"]
    if not dates:
        source, dates = with_dated_index(data)
    if len(dates) != 1:
        return study
    try:
        series = _of_table(source, replace(study.reading, time=dates[0]), purpose)
    except InputError:  # the dates repeat or are irregular, so the notice about the rows stands
        return study
    notice = Notice(
        "read-as-series",
        f"The rows follow one another by {dates[0]!r}, so they are searched as a series, and only the links "
        "within one step are shown.",
        f"To see the delayed links too, pass time={dates[0]!r} or --time. To take the rows as independent, "
        "pass time=False or --no-time.",
        dates,
    )
    assert series.check is not None
    return replace(series, reading=study.reading, check=series.check.with_warnings([notice]))


def _of_table(data: object, reading: Reading, purpose: Purpose) -> Study:
    loaded = load(with_index(data, row_options(reading)))
    source = loaded if isinstance(loaded, Source) else None
    if source is not None:
        reading = _with_declared_weights(reading, source)
    whole, check = _prepared(loaded, reading, purpose)
    dependent = [] if source is None else dependent_row_warnings(whole, check, source)
    weighty = [] if source is None else survey_weight_warnings(source, whole, check, reading)
    table, odd = without_odd_rows(whole, purpose.adapts and not reading.keep_odd_rows)
    marked, derived = with_derived(table)
    check = check.with_warnings([*odd, *derived, *dependent, *weighty])
    table = marked if purpose.adapts else table
    whole = table if table.rows == whole.rows else whole
    return Study(table, whole, check, reading, source)


def _prepared(loaded: object, reading: Reading, purpose: Purpose) -> tuple[Table, DataCheck]:
    options: dict[str, Any] = {name: getattr(reading, name) for name in _COLUMN_OPTIONS}

    def checked(data: object, notes: dict[str, str] | None = None) -> tuple[Table, DataCheck]:
        return prepare(
            data,
            **options,
            roles=notes,
            prefer=purpose.prefer,
            keep_copies=not purpose.adapts,
            keep_order=purpose.keeps_order,
            protect=purpose.needed,
        )

    if not (roles := row_options(reading)):
        return checked(loaded)
    if not isinstance(loaded, Source):
        raise InputError(f"A correlation matrix has no rows, so leave out {next(iter(roles))}.")
    return prepare_with_roles(loaded, reading, checked)


def _with_declared_weights(reading: Reading, source: Source) -> Reading:
    """A file's own row weights apply, unless the user has given that column or the rows another part."""
    column = source.weight_column
    if column is None or reading.weights is not None or reading.counts is not None:
        return reading
    dropped = [name for entry in _listed(reading.drop) for name in (entry, *entry.split(","))]
    return reading if column in dropped else replace(reading, weights=column)


def _of_oracle(dag: Graph, reading: Reading, purpose: Purpose) -> Study:
    from sepset.ci.tests.oracle import Oracle

    for option in reading.given():
        if option != "keep_odd_rows" and not (option == "drop" and purpose.hides):
            raise InputError(f"A DAG is its own oracle and has no columns, so leave out {option}.")
    hidden = frozenset(_listed(reading.drop))
    for name in sorted(hidden.difference(dag.nodes)):
        raise unknown("node", name, dag.nodes)
    if hidden and len(hidden) == len(dag.nodes):
        raise InputError("drop hides every node of the DAG. Leave some.")
    oracle = Oracle(dag, hidden)
    table = oracle.table()
    return Study(table, table, None, reading, oracle=oracle)


def _listed(names: Names | None) -> list[str]:
    if isinstance(names, Iterable) and not isinstance(names, str):
        return [str(name) for name in names]
    return [] if names is None else [str(names)]
