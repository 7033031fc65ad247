"""Each column's type, from its cells and the user's choices."""

import numpy as np

from sepset.data.check.aside import Aside
from sepset.data.check.choices import Choices
from sepset.data.check.column import Column
from sepset.data.check.names import Verdict, is_fixed_by, judge_whole_numbers
from sepset.data.check.numbers import plain_quantities, restore_ranks, sparse_counts, type_numbers
from sepset.data.check.text import is_boolean, type_words
from sepset.data.limits import MAX_LEVELS
from sepset.data.read.cells import count_cases
from sepset.data.read.levels import levels_of
from sepset.data.remarks import Remarks
from sepset.data.source import RawColumn, Source, Stamps, Unusable, Words
from sepset.data.table import Table


def type_columns(
    source: Source, choices: Choices, prefer: str | None, weights: np.ndarray | None, remarks: Remarks
) -> list[Column]:
    """The columns that are not left out. One that the user wants in logarithms is a number so far."""
    raws = {name: raw for name, raw in zip(source.names, source.columns) if name not in choices.left_out}
    plain = set() if prefer == "category" else _plain_numbers(raws, choices, source.rows)
    typed = []
    for name, raw in raws.items():
        wanted = choices.types.get(name)
        if name in plain and not wanted:
            column = Column(name, "number", np.asarray(raw, np.float64))
        else:
            column = _type_column(
                name, raw, "number" if wanted == "log" else wanted, prefer, weights, remarks
            )
        if wanted:
            column.forced, column.note = True, "type given"
        typed.append(column)
    restore_ranks(typed)
    return typed


def _plain_numbers(raws: dict[str, RawColumn], choices: Choices, rows: int) -> set[str]:
    """The columns that are known to be quantities without a count of their distinct values."""
    arrays = {name: raw for name, raw in raws.items() if isinstance(raw, np.ndarray)}
    floats = {name: raw for name, raw in arrays.items() if raw.dtype.kind == "f"}
    plain = {name for name, is_plain in zip(floats, plain_quantities(list(floats.values()))) if is_plain}
    if len(arrays) > rows and 2 * len(plain) < len(arrays):
        counts = {name for name, is_count in zip(arrays, sparse_counts(list(arrays.values()))) if is_count}
        plain |= counts - choices.protected  # a target of 0 and 1 is still a class
    return plain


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


def retype_names(
    table: Table, source: Source, typed: list[Column], choices: Choices, prefer: str | None, remarks: Remarks
) -> bool:
    """Make categories of the whole numbers that are names. Return whether any column has changed."""
    free = {c.name: c for c in typed if not (c.aside or c.forced or c.declared)}
    nominal = {name for name, said in source.declared.items() if said.nominal and name in free}
    verdicts = judge_whole_numbers(table, nominal)
    changed = False
    for name in (name for name in free if verdicts.get(name, Verdict.AMOUNTS) is not Verdict.AMOUNTS):
        column, verdict = free[name], verdicts[name]
        if name not in nominal and (verdict is Verdict.UNKNOWN or _describes_a_role(column, source, choices)):
            continue
        if prefer == "number" or (verdict is Verdict.PERHAPS_NAMES and name not in nominal):
            fault = "Used as quantities, though their values seem to be names, as the numbers of sites are"
            remedy = "If they are, make them categories with types= or --type, or a cause may be missed."
            remarks.add("names-as-quantity", fault, name, remedy)
        elif _make_nominal(column, table.counts, remarks):
            changed = True
            column.note = "declared nominal" if name in nominal else "whole numbers that are names"
            if name not in nominal:
                fault = "Read as categories, since other columns jump from each of their values to the next"
                remedy = (
                    "If they are amounts, and not the numbers of sites or the like, use types= or --type."
                )
                remarks.add("numbers-as-names", fault, name, remedy)
    return changed


def _describes_a_role(column: Column, source: Source, choices: Choices) -> bool:
    """Whether it has one value in each cluster, say. The clusters' own differences then explain its jumps."""
    for name, why in choices.left_out.items():
        if why.aside is Aside.ROLE:
            codes, labels = levels_of(source.column(name), name)
            if len(labels) <= source.rows / 2 and is_fixed_by(codes, column.values):
                return True
    return False


def _make_nominal(column: Column, counts: np.ndarray | None, remarks: Remarks) -> bool:
    """Make it a category whose numerals are codes, unless it has more values than a sample showed."""
    if not column.levels:
        named = type_numbers(column.name, column.values, "category", None, counts, remarks)
        if named.levels > MAX_LEVELS:
            return False
        column.kind, column.values = named.kind, named.values
        column.counts, column.labels = named.counts, named.labels
    column.declared = True
    return True
