"""Columns made from others: indicators that sum to one, coarser categories, and products or ratios."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from sepset._errors import listed, quoted
from sepset._notice import Notice
from sepset.data.check.numbers import numerals_of
from sepset.data.check.products import products
from sepset.data.check.repeated_levels import repeated_levels
from sepset.data.table import Table

_MOST_COLUMNS = 1000  # each search here takes every pair
_HEAD = 256  # rows that are enough to rule nearly every pair out
_LEAST_CHANCES = 20  # how often two unrelated columns would have disagreed
_MOST_ZEROS = 0.2
_MOST_NAMED = 10
# A gap of so many times the usual step on its denser side comes by chance to few cuts.
_WIDE_GAP, _BESIDE_CUT = 25, 10


def with_derived(table: Table) -> tuple[Table, list[Notice]]:
    """The table with `one_hot` and `determined` set, and the warnings that name them and any product."""
    if not table.columns or len(table.names) > _MOST_COLUMNS:
        return table, []
    names = table.names
    groups = sorted(tuple(sorted(names[v] for v in group)) for group in _one_hot_groups(table))
    determined = sorted((names[fine], names[coarse]) for fine, coarse in _determined(table))
    notices = []
    for group in groups[:_MOST_NAMED]:
        tie = "always sum to one" if _sum_to_one(table, group) else "are each fixed by the others"
        finding = (
            f"The indicators {quoted(group, 30)} {tie}, so they are the levels of one category. "
            "Edges among them mean nothing, and an edge at one stands for the group."
        )
        notices.append(Notice("indicators-sum-to-one", finding, "Merge them into one column.", group))
    for dummies in _dummies(table, {name for group in groups for name in group})[:_MOST_NAMED]:
        finding = (
            f"The indicators {quoted(dummies, 30)} never hold together, so they seem to be levels of one "
            "category. Edges among them mean nothing."
        )
        notices.append(Notice("exclusive-indicators", finding, "Merge them into one column.", dummies))
    if determined:
        pairs = "; ".join(f"{fine!r} determines {coarse!r}" for fine, coarse in determined[:30])
        finding = f"Derived categories: {pairs}. Either of a pair may stand in for the other as a cause."
        columns = dict.fromkeys(name for pair in determined for name in pair)
        notices.append(Notice("derived-category", finding, "Drop the one that you do not need.", columns))
    notices += _about_repeated_levels(table, determined)
    notices += _about_products(table)
    return replace(table, one_hot=tuple(groups), determined=tuple(determined)), notices


def _sum_to_one(table: Table, group: tuple[str, ...]) -> bool:
    """They do not if one marks its level with a 0, as "any" does beside a flag for each kind."""
    members = [table.index[name] for name in group]
    rows = table.complete_rows(members)
    return bool((np.sum([table.columns[v][rows] for v in members], axis=0) == 1).all())


def _about_repeated_levels(table: Table, determined: list[tuple[str, str]]) -> list[Notice]:
    if np.count_nonzero(table.levels > 2) < 2:
        return []
    known = {frozenset(table.index[name] for name in pair) for pair in determined}
    groups = repeated_levels(table, _head(table, np.flatnonzero(table.levels)), known)
    if not groups:
        return []
    named = sorted(sorted((table.names[v], table.labels[v][code]) for v, code in group) for group in groups)
    texts = [listed([f"{label[:40]!r} in {name!r}" for name, label in levels], 8) for levels in named]
    finding = (
        f"Some levels only repeat another column's, and hold in just the same rows: {'; '.join(texts[:5])}. "
        "That alone joins their columns, and the arrows among them mean little."
    )
    remedy = (
        'If a level means "does not apply", merge it with another, or use only the rows where it applies.'
    )
    columns = sorted({name for levels in named for name, _ in levels})
    return [Notice("repeated-level", finding, remedy, columns)]


def _about_products(table: Table) -> list[Notice]:
    exact, near = products(table, _positive(table))
    notices = []
    for group in [*exact, *near][:_MOST_NAMED]:
        ties = "ties" if group in exact else "nearly ties"
        finding = (
            f"A product or ratio {ties} {quoted(group, 30)}. Edges among them, and near them, may be wrong."
        )
        remedy = "Drop the derived one with drop= or --drop."
        notices.append(Notice("product-relation", finding, remedy, group, {"exact": group in exact}))
    return notices


def _head(table: Table, columns: np.ndarray) -> np.ndarray:
    """Rows from all over the table, since it may be sorted."""
    step = max(1, table.rows // _HEAD)
    return np.array([table.columns[v][::step][: 2 * _HEAD] for v in columns.tolist()])


def _one_hot_groups(table: Table) -> list[list[int]]:
    flags = np.flatnonzero(table.levels == 2)
    if len(flags) < 3:
        return []
    head = _head(table, flags)
    # Row 2i is where column i has level 0, and row 2i + 1 where it has level 1.
    on = (head[:, None] == np.arange(2)[:, None]).reshape(2 * len(flags), -1).astype(np.float32)
    apart, shares = on @ on.T == 0, on.sum(axis=1)
    apart[np.arange(len(on)), np.arange(len(on)) ^ 1] = False
    seen = (head >= 0).sum(axis=1).repeat(2)
    groups: list[list[int]] = []
    for seed in sorted(
        np.flatnonzero((shares > 0) & (apart @ shares + shares >= seen)).tolist(), key=lambda i: -shares[i]
    ):
        if any(flags[seed // 2] in group for group in groups):
            continue
        covered, group = table.columns[flags[seed // 2]] == seed % 2, [int(flags[seed // 2])]
        for other in sorted(np.flatnonzero(apart[seed]).tolist(), key=lambda i: -shares[i]):
            own = table.columns[flags[other // 2]] == other % 2
            if not (own & covered).any():
                covered |= own
                group.append(int(flags[other // 2]))
        complete = covered[table.complete_rows(group)]
        if (
            len(set(group)) == len(group) > 2
            and complete.all()
            and len(complete) * table.cases / table.rows > _LEAST_CHANCES + len(group)
        ):
            groups.append(group)
    return groups


def _dummies(table: Table, grouped: set[str]) -> list[list[str]]:
    """Indicators with one level left out, as for a regression. Their names tell them from a strong effect."""
    by_stem = defaultdict(list)
    for v in np.flatnonzero(table.levels == 2).tolist():
        if table.names[v] not in grouped and (stem := re.match(r"(.+)[_.=:\[]", table.names[v])):
            by_stem[stem[1]].append(v)
    found = []
    for group in (group for group in by_stem.values() if len(group) > 1):
        on = np.array([table.columns[v] == 1 for v in group])
        sizes = on.sum(axis=1)
        if on.sum(axis=0).max() == 1 and (sizes.sum() ** 2 - sizes @ sizes) / 2 > _LEAST_CHANCES * table.rows:
            found.append(sorted(table.names[v] for v in group))
    return sorted(found)


def _determined(table: Table) -> list[tuple[int, int]]:
    """Each category that is a function of another, or bands of a number, with its coarsest source."""
    categories = np.flatnonzero(table.levels)
    finer = np.flatnonzero((table.levels == 0) | (table.levels > 2))
    if not len(categories) or not len(finer):
        return []
    head, levels, found = _head(table, categories), table.levels[categories], {}
    for fine, values in sorted(
        zip(finer.tolist(), _head(table, finer)), key=lambda item: table.levels[item[0]] or np.inf
    ):
        order = np.argsort(values, kind="stable")
        order = order[values[order] >= 0 if table.levels[fine] else ~np.isnan(values[order])]
        codes = head[:, order]
        changes = (codes[:, 1:] != codes[:, :-1]) & (codes[:, 1:] >= 0) & (codes[:, :-1] >= 0)
        possible = ~(changes & (np.diff(values[order]) == 0)).any(axis=1)
        possible &= levels < table.levels[fine] if table.levels[fine] else changes.sum(axis=1) < levels
        for coarse in categories[possible].tolist():
            if coarse not in found and _determines(table, fine, coarse):
                found[coarse] = fine
    return [(fine, coarse) for coarse, fine in found.items()]


def _determines(table: Table, fine: int, coarse: int) -> bool:
    rows = table.complete_rows([fine, coarse])
    values, codes = table.columns[fine][rows], table.columns[coarse][rows].astype(np.intp)
    sizes = np.bincount(codes, None if table.counts is None else table.counts[rows])
    if table.levels[fine]:
        example = np.zeros(table.levels[fine], np.intp)
        example[values] = codes
        holds, free = (example[values] == codes).all(), table.levels[fine]
    else:
        low, high = np.full(len(sizes), np.inf), np.full(len(sizes), -np.inf)
        np.minimum.at(low, codes, values)
        np.maximum.at(high, codes, values)
        holds, free = (np.sort(high[sizes > 0])[:-1] < np.sort(low[sizes > 0])[1:]).all(), len(sizes)
        holds = holds and not _are_clumps(values, np.sort(high[sizes > 0])[:-1])
    cases = max(sizes.sum(), 1)
    return bool(holds and (cases - free) * (1 - np.square(sizes / cases).sum()) >= _LEAST_CHANCES)


def _are_clumps(values: np.ndarray, tops: np.ndarray) -> bool:
    """Whether a wide gap follows each of these values. The category then moves the number, as fraud a loss.

    A cut through a number falls between two values that are about as close as their neighbours are.
    """
    distinct = np.unique(values)
    for top in np.searchsorted(distinct, tops).tolist():
        steps = np.diff(distinct[max(top - _BESIDE_CUT, 0) : top + 1])
        steps_above = np.diff(distinct[top + 1 : top + 2 + _BESIDE_CUT])
        if not len(steps) or not len(steps_above):  # a heap, such as the zeros that a flag marks
            return False
        if distinct[top + 1] - distinct[top] < _WIDE_GAP * min(np.median(steps), np.median(steps_above)):
            return False
    return True


def _positive(table: Table) -> dict[int, np.ndarray | None]:
    """The columns that have logarithms, but for a few zeros; for a category, with its levels' values."""
    found: dict[int, np.ndarray | None] = {}
    numbers = np.flatnonzero((table.levels == 0) & (table.center > 0))
    if len(numbers):
        head = _head(table, numbers)
        fit = ~(head < 0).any(axis=1) & ((head == 0).mean(axis=1) < _MOST_ZEROS)
        found = {v: None for v in numbers[fit].tolist() if table.names[v] not in table.logged}
    for v in np.flatnonzero(table.levels > 2).tolist() if found else ():
        if (numerals := numerals_of(table, v)) is not None and numerals.min() > 0:
            found[v] = numerals
    return found
