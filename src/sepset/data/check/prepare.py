"""From whatever the user brings to a Table, and the check that says what was done to it."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sepset._errors import InputError
from sepset.data.check.choices import Choices, read_choices
from sepset.data.check.column import Column, Reason, describe
from sepset.data.check.correlation import prepare_matrix, refuse_matrix_as_rows
from sepset.data.check.numbers import plain_quantities, refuse_infinite, restore_ranks, type_numbers
from sepset.data.check.order import order_categories, order_numbers, settle_copies
from sepset.data.check.profile import Profile, profile
from sepset.data.check.record import DataCheck
from sepset.data.check.relations import relation_warnings
from sepset.data.check.sentinels import note_sentinels
from sepset.data.check.text import type_words, without_codes
from sepset.data.limits import MAX_LEVELS, MIN_ROWS
from sepset.data.read.frames import from_memory
from sepset.data.read.matrix import CorrelationMatrix
from sepset.data.source import RawColumn, Remarks, Source, Unusable, Words
from sepset.data.table import Table

MOST_MISSING = 0.8


def prepare(
    data: Any,
    *,
    types: Mapping[Any, str] | None = None,
    columns: Iterable[Any] | None = None,
    drop: Iterable[Any] | None = None,
    missing: Iterable[Any] | None = None,
    prefer: str | None = None,
    keep_copies: bool = False,
    keep_order: bool = False,
    protect: Iterable[Any] = (),
) -> tuple[Table, DataCheck]:
    """Type each column, set aside those that no test can use, and put the rest in search order.

    `prefer` is the kind of column that the user's test needs; it settles columns of whole numbers.
    Columns in `protect` are used even if `columns` omits them, or else refused with the reason.
    """
    source = load(data)
    choices = read_choices(list(source.names), types, columns, drop, missing, protect)
    if isinstance(source, CorrelationMatrix):
        return prepare_matrix(source, choices, keep_copies, keep_order)
    refuse_matrix_as_rows(source)
    if source.rows < MIN_ROWS:
        raise InputError(f"Too few rows: the table has {source.rows}, and at least {MIN_ROWS} are needed.")
    remarks = Remarks()
    typed = _type_columns(source, choices, prefer, remarks)

    numbers = [column for column in typed if column.counts is None and not column.reason]
    summary = profile([column.values for column in numbers], source.rows)
    for i in np.flatnonzero(np.isinf(summary.low) | np.isinf(summary.high)):
        raise refuse_infinite(numbers[i].name, numbers[i].values)
    for i in np.flatnonzero(summary.gaps):
        numbers[i].missing = int(summary.gaps[i])
    for i in np.flatnonzero(summary.low == summary.high):  # integers that float64 cannot tell apart
        numbers[i].reason = Reason.CONSTANT
    _set_aside(typed, source.rows, choices, remarks)
    note_sentinels([numbers[i] for i in np.flatnonzero(summary.tied) if not numbers[i].reason], remarks)

    ordered = _search_order(typed, numbers, summary, choices, keep_copies, remarks)
    if not ordered:
        raise InputError(" ".join(["No usable column remains.", *remarks.messages()])[:2000])
    if keep_order:
        kept = set(ordered)
        ordered = [column for column in typed if column in kept]
    warnings = (*source.warnings, *remarks.messages())
    found = DataCheck(describe(source.names, typed, set(ordered), choices.left_out), source.rows, warnings)
    return _assemble(ordered, numbers, summary, source.rows), found


def check(
    data: Any,
    *,
    types: Mapping[Any, str] | None = None,
    columns: Iterable[Any] | None = None,
    drop: Iterable[Any] | None = None,
    missing: Iterable[Any] | None = None,
) -> DataCheck:
    """Show each column's type and what a search would do with it. Print the result to read it.

    `data` is a pandas or Polars frame, an Arrow table, a 2-D array or a path. `types` maps names to
    "number" or "category"; `columns` and `drop` choose columns; `missing` lists the values that
    mean missing. Every search takes the same arguments.
    """
    table, found = prepare(data, types=types, columns=columns, drop=drop, missing=missing)
    return replace(found, warnings=(*found.warnings, *relation_warnings(table)))


def load(data: Any) -> Source | CorrelationMatrix:
    """The data's columns and names. `prepare` accepts the result, so a file need be read only once."""
    if isinstance(data, Source | CorrelationMatrix):
        return data
    if isinstance(data, str | os.PathLike):
        from sepset.data.read.files import read_source

        return read_source(data)
    return from_memory(data)


def _type_columns(source: Source, choices: Choices, prefer: str | None, remarks: Remarks) -> list[Column]:
    raws = {name: raw for name, raw in zip(source.names, source.columns) if name not in choices.left_out}
    if choices.missing_words:
        raws = {name: _without_codes(raw, choices) for name, raw in raws.items()}
    floats = {
        name: raw for name, raw in raws.items() if isinstance(raw, np.ndarray) and raw.dtype.kind == "f"
    }
    plain = {} if prefer == "category" else dict(zip(floats, plain_quantities(list(floats.values()))))

    typed = []
    for name, raw in raws.items():
        wanted = choices.types.get(name)
        if plain.get(name) and not wanted:
            column = Column(name, "number", np.asarray(raw, np.float64))
        elif isinstance(raw, Unusable):
            reason = Reason.DATE if raw.kind == "date" else Reason.OTHER
            column = Column(name, raw.kind, np.empty(0), raw.missing, reason=reason)
        else:
            found = type_words(name, raw, wanted, remarks) if isinstance(raw, Words) else raw
            column = (
                found if isinstance(found, Column) else type_numbers(name, found, wanted, prefer, remarks)
            )
        if wanted:
            column.forced, column.note = True, "type given"
        typed.append(column)
    restore_ranks(typed)
    return typed


def _without_codes(raw: RawColumn, choices: Choices) -> RawColumn:
    if isinstance(raw, Words):
        return without_codes(raw, choices.missing_words, choices.missing_numbers)
    if isinstance(raw, np.ndarray) and raw.dtype != bool:
        for code in choices.missing_numbers:
            coded = raw == code
            raw = np.where(coded, np.nan, raw) if coded.any() else raw
    return raw


def _set_aside(typed: list[Column], rows: int, choices: Choices, remarks: Remarks) -> None:
    """Settle which columns no test can use; name them, or refuse where one is needed."""
    for column in typed:
        if not (column.reason or column.missing or column.counts):
            continue
        needed = column.name in choices.protected
        if not column.reason and column.levels > MAX_LEVELS:
            column.reason = Reason.PAST_LIMIT
        sparse = column.missing > MOST_MISSING * rows or rows - column.missing < MIN_ROWS
        if sparse and not (column.reason or needed or column.forced):
            column.reason = Reason.MOSTLY_MISSING
        if reason := column.reason:
            if needed or (column.forced and reason not in (Reason.CONSTANT, Reason.EMPTY)):
                remedy = reason.remedy or "Leave it out, or choose another."
                raise InputError(f"Column {column.name!r} cannot be used: it is {reason.phrase}. {remedy}")
            remarks.add(f"Set aside as {reason.phrase}", repr(column.name), reason.remedy)
            column.note = reason.phrase


def _search_order(
    typed: list[Column],
    numbers: list[Column],
    summary: Profile,
    choices: Choices,
    keep_copies: bool,
    remarks: Remarks,
) -> list[Column]:
    """The columns in use, in search order, with copies named and perhaps set aside."""
    usable = np.array([not column.reason for column in numbers], bool)
    numbers = [column for column in numbers if not column.reason]
    categories = [column for column in typed if column.counts and not column.reason]
    keys = (key[usable] for key in (summary.center, summary.scale, summary.kurtosis, summary.projection))
    ordered = []
    for pool, groups in (
        (numbers, order_numbers(numbers, *keys)),
        (categories, order_categories(categories)),
    ):
        for group in groups:
            if len(group) == 1:
                ordered.append(pool[group[0]])
            else:
                ordered += settle_copies([pool[i] for i in sorted(group)], choices, keep_copies, remarks)
    return ordered


def _assemble(ordered: list[Column], numbers: list[Column], summary: Profile, rows: int) -> Table:
    position = {column: i for i, column in enumerate(numbers)}
    where = [position.get(column, -1) for column in ordered]
    return Table(
        names=tuple(column.name for column in ordered),
        columns=tuple(column.values for column in ordered),
        rows=rows,
        levels=np.array([column.levels for column in ordered], np.int64),
        gaps=np.array([column.missing for column in ordered], np.int64),
        center=np.append(summary.center, 0.0)[where],
        scale=np.append(summary.scale, 1.0)[where],
    )
