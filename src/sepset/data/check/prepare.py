"""From whatever the user brings to a Table, and the check that says what was done to it."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from sepset._errors import InputError
from sepset.data.check.aside import UNUSABLE, Aside
from sepset.data.check.association import order_by_association
from sepset.data.check.choices import Choices, read_choices
from sepset.data.check.column import Column, describe
from sepset.data.check.correlation import prepare_matrix, refuse_matrix_as_rows
from sepset.data.check.counts import counted_rows
from sepset.data.check.hints import note_header_rows, note_identifiers, note_transposed
from sepset.data.check.missing import without_missing
from sepset.data.check.numbers import (
    in_logarithms,
    plain_quantities,
    refuse_infinite,
    restore_ranks,
    suggest_logarithms,
    type_numbers,
)
from sepset.data.check.order import order_categories, order_numbers, settle_copies
from sepset.data.check.profile import Profile, profile
from sepset.data.check.record import DataCheck
from sepset.data.check.sentinels import is_usual_code, note_sentinels
from sepset.data.check.text import is_boolean, type_words
from sepset.data.limits import MAX_LEVELS, MIN_ROWS
from sepset.data.read.cells import count_cases
from sepset.data.read.frames import from_memory
from sepset.data.read.matrix import CorrelationMatrix
from sepset.data.remarks import Remarks
from sepset.data.rows import Rows
from sepset.data.source import RawColumn, Source, Stamps, Unusable, Words
from sepset.data.table import GAP, Table

MOST_MISSING = 0.8
LONG_TAILS = 7  # a kurtosis: any very skewed column has more


def prepare(
    data: Any,
    *,
    types: Mapping[Any, str] | None = None,
    columns: Iterable[Any] | None = None,
    drop: Iterable[Any] | None = None,
    missing: Iterable[Any] | None = None,
    counts: Any = None,
    roles: Mapping[Any, str] | None = None,
    prefer: str | None = None,
    keep_copies: bool = False,
    keep_order: bool = False,
    protect: Iterable[Any] = (),
) -> tuple[Table, DataCheck]:
    """Type each column, set aside those that no test can use, and put the rest in search order.

    `counts` names a column that says how many cases each row stands for; rows of none are left out.
    `roles` maps the columns that describe the rows, and so are not variables, to the notes that say so.
    `prefer` is the kind of column that the user's test needs; it settles columns of whole numbers.
    Columns in `protect` are used even if `columns` omits them, or else refused with the reason.
    """
    source = load(data)
    choices = read_choices(list(source.names), types, columns, drop, missing, protect, counts, roles)
    if isinstance(source, CorrelationMatrix):
        if counts is not None or roles:
            raise InputError("A correlation matrix has no rows to count, group or order. Give the rows.")
        return prepare_matrix(source, choices, keep_copies, keep_order)
    refuse_matrix_as_rows(source)
    source, weights = (source, None) if counts is None else counted_rows(source, counts)
    cases = source.rows if weights is None else int(weights.sum())
    if cases < MIN_ROWS:
        raise InputError(f"Too few rows: the table has {cases}, and at least {MIN_ROWS} are needed.")
    remarks = Remarks()
    typed = _type_columns(without_missing(source, choices), choices, prefer, weights, remarks)

    numbers = [column for column in typed if column.counts is None and not column.aside]
    summary = profile([column.values for column in numbers], source.rows, weights)
    for i in np.flatnonzero(np.isinf(summary.low) | np.isinf(summary.high)):
        raise refuse_infinite(numbers[i].name, numbers[i].values)
    for i in np.flatnonzero(summary.gaps):
        numbers[i].missing = int(summary.gaps[i])
    for i in np.flatnonzero(summary.low == summary.high):  # integers that float64 cannot tell apart
        numbers[i].aside = Aside.CONSTANT
    _set_aside(typed, cases, choices, remarks)
    _note_numbers(numbers, summary, weights, remarks)
    note_transposed(typed, source.row_names is not None, remarks)

    ordered = _search_order(typed, numbers, summary, weights, choices, keep_copies, keep_order, remarks)
    if not ordered:
        raise InputError(" ".join(["No usable column remains.", *remarks.notices()])[:2000])
    used = [column for column in typed if not column.aside]
    note_identifiers(used, remarks)
    note_header_rows(used, remarks)
    warnings = (*source.warnings, *remarks.notices())
    found = DataCheck(describe(source.names, typed, choices.left_out), cases, warnings)
    return _assemble(used if keep_order else ordered, numbers, summary, weights, choices), found


def load(data: Any) -> Source | CorrelationMatrix:
    """The data's columns and names. `prepare` accepts the result, so a file need be read only once."""
    if isinstance(data, Source | CorrelationMatrix):
        return data
    if isinstance(data, str | os.PathLike):
        from sepset.data.read.files import read_source

        return read_source(data)
    return from_memory(data)


def _type_columns(
    source: Source, choices: Choices, prefer: str | None, weights: np.ndarray | None, remarks: Remarks
) -> list[Column]:
    raws = {name: raw for name, raw in zip(source.names, source.columns) if name not in choices.left_out}
    floats = {
        name: raw for name, raw in raws.items() if isinstance(raw, np.ndarray) and raw.dtype.kind == "f"
    }
    plain = {} if prefer == "category" else dict(zip(floats, plain_quantities(list(floats.values()))))

    typed = []
    for name, raw in raws.items():
        wanted = choices.types.get(name)
        if plain.get(name) and not wanted:
            column = Column(name, "number", np.asarray(raw, np.float64))
        else:
            column = _type_column(
                name, raw, "number" if wanted == "log" else wanted, prefer, weights, remarks
            )
        if wanted:
            column.forced, column.note = True, "type given"
        if wanted == "log" and not column.aside:
            in_logarithms(column)
        typed.append(column)
    restore_ranks(typed)
    return typed


def _type_column(
    name: str,
    raw: RawColumn,
    wanted: str | None,
    prefer: str | None,
    weights: np.ndarray | None,
    remarks: Remarks,
) -> Column:
    if isinstance(raw, Stamps):
        return Column(name, "date", raw.values, count_cases(np.isnat(raw.values), weights), aside=Aside.DATE)
    if isinstance(raw, Unusable):
        return Column(name, "other", raw.absent, count_cases(raw.absent, weights), aside=Aside.OTHER)
    if not isinstance(raw, Words):
        return type_numbers(name, raw, wanted, prefer, weights, remarks)
    # Behind value labels are numbers, which a test of numbers can use as it would without the labels.
    kind = wanted or ("number" if raw.stands_for and prefer == "number" else None)
    found = type_words(name, raw, kind, weights, remarks)
    column = (
        found if isinstance(found, Column) else type_numbers(name, found, wanted, prefer, weights, remarks)
    )
    if column.labels == ("0", "1") and is_boolean(raw):
        column.labels = ("False", "True")
    column.declared = raw.declared
    return column


def _note_numbers(
    numbers: list[Column], summary: Profile, weights: np.ndarray | None, remarks: Remarks
) -> None:
    ends = np.array([summary.low, summary.high])
    whole = np.flatnonzero((ends == np.floor(ends)).any(axis=0) | (summary.tied > 0))
    suspects = [numbers[i] for i in whole if summary.tied[i] or any(map(is_usual_code, ends[:, i].tolist()))]
    note_sentinels([column for column in suspects if not column.aside], weights, remarks)
    for i in np.flatnonzero((summary.low > 0) & (summary.kurtosis > LONG_TAILS)):
        if not (numbers[i].aside or numbers[i].forced):
            suggest_logarithms(numbers[i], weights)


def _set_aside(typed: list[Column], cases: int, choices: Choices, remarks: Remarks) -> None:
    """Settle which columns no test can use; name them, or refuse where one is needed."""
    for column in typed:
        if not (column.aside or column.missing or column.counts):
            continue
        needed = column.name in choices.protected
        if not column.aside and column.levels > MAX_LEVELS:
            column.aside = Aside.PAST_LIMIT
        sparse = column.missing > MOST_MISSING * cases or cases - column.missing < MIN_ROWS
        if sparse and not (column.aside or needed or column.forced):
            column.aside = Aside.MOSTLY_MISSING
        if column.aside:
            code, phrase, remedy = UNUSABLE[column.aside]
            no_values = column.aside in (Aside.CONSTANT, Aside.TICK_BOX, Aside.EMPTY)
            if needed or (column.forced and not no_values):
                remedy = remedy or "Leave it out, or choose another."
                raise InputError(f"Column {column.name!r} cannot be used: it is {phrase}. {remedy}")
            remarks.add(code, f"Set aside as {phrase}", column.name, remedy)
            column.note = phrase


def _search_order(
    typed: list[Column],
    numbers: list[Column],
    summary: Profile,
    weights: np.ndarray | None,
    choices: Choices,
    keep_copies: bool,
    keep_order: bool,
    remarks: Remarks,
) -> list[Column]:
    """The columns in use, in search order, with copies named and perhaps set aside."""
    usable = np.array([not column.aside for column in numbers], bool)
    moments = dict(zip(numbers, zip(summary.center.tolist(), summary.scale.tolist())))
    keys = (key[usable] for key in (summary.center, summary.scale, summary.kurtosis, summary.projection))
    ties = order_numbers([column for column in numbers if not column.aside], *keys)
    ties += order_categories([column for column in typed if column.counts and not column.aside])
    groups = (
        [copies for tie in ties for copies in tie]
        if keep_order
        else order_by_association(ties, moments, weights)
    )
    ordered = []
    for copies in groups:
        ordered += copies if len(copies) == 1 else settle_copies(copies, choices, keep_copies, remarks)
    return ordered


def _assemble(
    ordered: list[Column],
    numbers: list[Column],
    summary: Profile,
    weights: np.ndarray | None,
    choices: Choices,
) -> Table:
    position = {column: i for i, column in enumerate(numbers)}
    where = [position.get(column, -1) for column in ordered]
    gaps = [column.missing for column in ordered]
    if weights is not None:  # a Table's gaps are in rows
        gaps = [count_cases(c.values == GAP if c.levels else np.isnan(c.values), None) for c in ordered]
    return Table(
        names=tuple(column.name for column in ordered),
        columns=tuple(column.values for column in ordered),
        rows=len(ordered[0].values),
        levels=np.array([column.levels for column in ordered], np.int64),
        gaps=np.array(gaps, np.int64),
        center=np.append(summary.center, 0.0)[where],
        scale=np.append(summary.scale, 1.0)[where],
        labels=tuple(column.labels for column in ordered),
        roles=Rows(counts=weights),
        logged=frozenset(c.name for c in ordered if choices.types.get(c.name) == "log"),
        coded=frozenset(c.name for c in ordered if c.levels and (c.forced or c.declared)),
    )
