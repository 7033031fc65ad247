"""From whatever the user brings to a Table, and the check that says what was done to it."""

import itertools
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
from sepset.data.check.kinds import type_columns
from sepset.data.check.missing import without_codes, without_missing
from sepset.data.check.names import Verdict, judge_whole_numbers
from sepset.data.check.no_answer import codes_by_label, codes_by_value
from sepset.data.check.numbers import (
    in_logarithms,
    refuse_infinite,
    suggest_logarithms,
    type_numbers,
)
from sepset.data.check.order import order_categories, order_numbers, settle_copies
from sepset.data.check.profile import Profile, profile
from sepset.data.check.record import DataCheck
from sepset.data.limits import MAX_LEVELS, MIN_ROWS
from sepset.data.read.cells import count_cases
from sepset.data.read.frames import from_memory
from sepset.data.read.matrix import CorrelationMatrix
from sepset.data.remarks import Remarks
from sepset.data.rows import Rows
from sepset.data.source import Source
from sepset.data.table import GAP, Table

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
    note_transposed(typed, source.row_names is not None, remarks)

    def in_order() -> Table:
        ordered = _search_order(typed, summary, weights, choices, keep_copies, keep_order, remarks)
        if not ordered:
            raise InputError(" ".join(["No usable column remains.", *remarks.notices()])[:2000])
        return _assemble(
            [c for c in typed if not c.aside] if keep_order else ordered, summary, weights, choices
        )

    table = in_order()
    if _retype_names(table, source, typed, prefer, remarks):
        table = in_order()
    used = [column for column in typed if not column.aside]
    suggest_logarithms(summary, weights)
    note_identifiers(used, remarks)
    note_header_rows(used, remarks)
    warnings = (*source.warnings, *remarks.notices())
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


def _retype_names(
    table: Table, source: Source, typed: list[Column], prefer: str | None, remarks: Remarks
) -> bool:
    """Make categories of the whole numbers that are names. Return whether any column has changed."""
    free = {c.name: c for c in typed if not (c.aside or c.forced or c.declared)}
    nominal = {name for name, said in source.declared.items() if said.nominal and name in free}
    changed = False
    verdicts = judge_whole_numbers(table, nominal)
    for name, column in free.items():
        verdict = verdicts.get(name)
        if verdict in (None, Verdict.AMOUNTS) or (verdict is Verdict.UNKNOWN and name not in nominal):
            continue
        if prefer == "number" or (verdict is Verdict.PERHAPS_NAMES and name not in nominal):
            fault = "Used as quantities, though other columns jump from each of their values to the next"
            remedy = (
                "If they are names, as the numbers of sites are, make them categories with types= or --type. "
                "Otherwise a cause may be missed."
            )
            remarks.add("names-as-quantity", fault, name, remedy)
            continue
        if not column.levels:
            named = type_numbers(name, column.values, "category", None, table.counts, remarks)
            if named.levels > MAX_LEVELS:
                continue
            column.kind, column.values = named.kind, named.values
            column.counts, column.labels = named.counts, named.labels
            if name not in nominal:
                fault = "Read as categories, since other columns jump from each of their values to the next"
                remedy = (
                    "If they are amounts, and not the numbers of sites or the like, use types= or --type."
                )
                remarks.add("numbers-as-names", fault, name, remedy)
        column.note = "declared nominal" if name in nominal else "whole numbers that are names"
        column.declared = changed = True
    return changed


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
    summary: Profile,
    weights: np.ndarray | None,
    choices: Choices,
    keep_copies: bool,
    keep_order: bool,
    remarks: Remarks,
) -> list[Column]:
    """The columns in use, in search order, with copies named and perhaps set aside."""
    numbers = summary.columns
    usable = np.array([not (column.aside or column.counts) for column in numbers], bool)
    moments = dict(zip(numbers, zip(summary.center.tolist(), summary.scale.tolist())))
    keys = (key[usable] for key in (summary.center, summary.scale, summary.kurtosis, summary.projection))
    ties = order_numbers(list(itertools.compress(numbers, usable)), *keys)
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
    summary: Profile,
    weights: np.ndarray | None,
    choices: Choices,
) -> Table:
    position = {column: i for i, column in enumerate(summary.columns) if not column.counts}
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
