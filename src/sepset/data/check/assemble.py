"""The typed columns as a Table, in search order, with the correlations that settled the order."""

import itertools
from dataclasses import replace

import numpy as np

from sepset.data.check.association import Tie, correlation_of, is_like_a_matrix, order_by_association
from sepset.data.check.choices import Choices
from sepset.data.check.column import Column
from sepset.data.check.order import order_categories, order_numbers, settle_copies
from sepset.data.check.profile import Profile
from sepset.data.read.cells import count_cases
from sepset.data.remarks import Remarks
from sepset.data.rows import Rows
from sepset.data.table import GAP, Correlations, Table


def assemble(
    typed: list[Column],
    summary: Profile,
    weights: np.ndarray | None,
    choices: Choices,
    keep_copies: bool,
    keep_order: bool,
    remarks: Remarks,
) -> Table:
    """The columns in use, of which there must be one. Copies are named, and perhaps set aside."""
    ties = _ties(typed, summary)
    groups = [copies for tie in ties for copies in tie]
    firsts, correlation = [copies[0] for copies in groups], None
    if not keep_order:
        moments = dict(zip(summary.columns, zip(summary.center.tolist(), summary.scale.tolist())))
        if is_like_a_matrix(firsts):
            correlation = correlation_of(firsts, moments, weights)
        groups = order_by_association(ties, moments, weights, correlation)
    ordered = []
    for copies in groups:
        ordered += copies if len(copies) == 1 else settle_copies(copies, choices, keep_copies, remarks)
    if keep_order:
        ordered = [column for column in typed if not column.aside]

    table = _table(ordered, summary, weights, choices)
    if correlation is None or set(ordered) != set(firsts):
        return table
    position = {column: i for i, column in enumerate(firsts)}
    where = [position[column] for column in ordered]
    matrix = correlation[np.ix_(where, where)]
    matrix.flags.writeable = False
    skews = dict(zip(summary.columns, summary.skew.tolist()))
    skew = np.array([skews[column] for column in ordered])
    return replace(table, checked=Correlations(matrix, skew, table.columns, table.counts))


def _ties(typed: list[Column], summary: Profile) -> list[Tie]:
    """The columns in the order that each one's own values give it, with copies together."""
    usable = np.array([not (column.aside or column.counts) for column in summary.columns], bool)
    keys = (key[usable] for key in (summary.center, summary.scale, summary.kurtosis, summary.projection))
    numbers = order_numbers(list(itertools.compress(summary.columns, usable)), *keys)
    return numbers + order_categories([column for column in typed if column.counts and not column.aside])


def _table(ordered: list[Column], summary: Profile, weights: np.ndarray | None, choices: Choices) -> Table:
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
