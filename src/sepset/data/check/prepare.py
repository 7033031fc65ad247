"""From whatever the user brings to a Table, and the check that says what was done to it."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from sepset._errors import InputError
from sepset.data.check.aside import UNUSABLE, Aside
from sepset.data.check.assemble import assemble
from sepset.data.check.choices import Choices, read_choices
from sepset.data.check.column import Column, describe
from sepset.data.check.correlation import prepare_matrix, refuse_matrix_as_rows
from sepset.data.check.counts import counted_rows
from sepset.data.check.hints import note_header_rows, note_identifiers, note_transposed
from sepset.data.check.kinds import retype_names, type_columns
from sepset.data.check.missing import without_codes, without_missing
from sepset.data.check.no_answer import codes_by_label, codes_by_value
from sepset.data.check.numbers import in_logarithms, refuse_infinite, suggest_logarithms
from sepset.data.check.profile import Profile, profile
from sepset.data.check.record import DataCheck
from sepset.data.check.rescaled import set_aside_rescaled
from sepset.data.check.weights import count_warnings
from sepset.data.limits import MAX_LEVELS, MIN_ROWS
from sepset.data.read.frames import from_memory
from sepset.data.read.matrix import CorrelationMatrix
from sepset.data.remarks import Remarks
from sepset.data.source import Source
from sepset.data.table import Table

MOST_MISSING = 0.8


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
    typed, summary = _typed_without_codes(source, choices, prefer, weights, remarks)
    _set_aside(typed, cases, choices, remarks)
    if not keep_copies:
        set_aside_rescaled(summary, choices, remarks)
    note_transposed(typed, source.row_names is not None, remarks)
    if all(column.aside for column in typed):
        raise InputError(" ".join(["No usable column remains.", *remarks.notices()])[:2000])

    table = assemble(typed, summary, weights, choices, keep_copies, keep_order, remarks)
    if retype_names(table, source, typed, choices, prefer, remarks):
        table = assemble(typed, summary, weights, choices, keep_copies, keep_order, remarks)
    used = [column for column in typed if not column.aside]
    suggest_logarithms(summary, weights)
    note_identifiers(used, remarks)
    note_header_rows(used, remarks)
    warnings = (*source.warnings, *remarks.notices())
    if counts is not None:
        warnings += tuple(count_warnings(table, str(counts)))
    return table, DataCheck(describe(source.names, typed, choices.left_out), cases, warnings)


def load(data: Any) -> Source | CorrelationMatrix:
    """The data's columns and names. `prepare` accepts the result, so a file need be read only once."""
    if isinstance(data, Source | CorrelationMatrix):
        return data
    if isinstance(data, str | os.PathLike):
        from sepset.data.read.files import read_source

        return read_source(data)
    return from_memory(data)


def _typed_without_codes(
    source: Source, choices: Choices, prefer: str | None, weights: np.ndarray | None, remarks: Remarks
) -> tuple[list[Column], Profile]:
    """The typed columns and the profile of their numbers, once the codes for no answer are missing."""
    source = without_missing(source, choices)
    source = without_codes(source, codes_by_label(source, choices, weights, remarks))
    of_types = Remarks()
    typed = type_columns(source, choices, prefer, weights, of_types)
    summary = _profiled(typed, source.rows, weights)
    if codes := codes_by_value(source, typed, summary, choices, weights, remarks):
        of_types = Remarks()
        typed = type_columns(without_codes(source, codes), choices, prefer, weights, of_types)
    logged = [c for c in typed if choices.types.get(c.name) == "log" and not c.aside]
    for column in logged:
        in_logarithms(column)
    if codes or logged:
        summary = _profiled(typed, source.rows, weights)
    for notice in of_types.notices():
        remarks.append(notice)
    return typed, summary


def _profiled(typed: list[Column], rows: int, weights: np.ndarray | None) -> Profile:
    numbers = [column for column in typed if column.counts is None and not column.aside]
    summary = profile(numbers, rows, weights)
    for i in np.flatnonzero(np.isinf(summary.low) | np.isinf(summary.high)):
        raise refuse_infinite(numbers[i].name, numbers[i].values)
    for i in np.flatnonzero(summary.gaps):
        numbers[i].missing = int(summary.gaps[i])
    for i in np.flatnonzero(summary.low == summary.high):  # integers that float64 cannot tell apart
        numbers[i].aside = Aside.CONSTANT
    return summary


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
