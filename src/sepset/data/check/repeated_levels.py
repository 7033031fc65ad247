"""Levels that only repeat another column's, as "No internet service" does under each add-on."""

import numpy as np

from sepset.data.table import Table

MOST_LEVELS, MOST_IN_ALL = 12, 1000  # of one column, and of the table: every pair is tried
LEAST_CHANCES = 20  # how often two unrelated levels would have disagreed

Level = tuple[int, int]  # a column and a code


def repeated_levels(table: Table, head: np.ndarray, known: set[frozenset[int]]) -> list[list[Level]]:
    """The groups of levels that hold in just the same rows.

    `head` has some rows of each category. The pairs of columns in `known` have been named already.
    """
    categories = np.flatnonzero(table.levels)
    few = table.levels[categories] <= MOST_LEVELS
    categories, head = categories[few], head[few]
    sizes = table.levels[categories]
    if len(sizes) < 2 or sizes.max() < 3 or sizes.sum() > MOST_IN_ALL:
        return []
    owners = np.repeat(np.arange(len(sizes)), sizes)
    codes = np.concatenate([np.arange(size) for size in sizes])
    holds = (head[owners] == codes[:, None]).astype(np.float32)
    together = holds @ holds.T
    where_known = (holds @ (head >= 0).T.astype(np.float32))[:, owners]
    alike = (together > 0) & (together == where_known) & (together == where_known.T)
    levels = list(zip(categories[owners].tolist(), codes.tolist()))

    groups, placed = [], set()
    for i in np.flatnonzero(alike.sum(axis=1) > 1).tolist():
        if i in placed:
            continue
        same = [
            j for j in np.flatnonzero(alike[i]).tolist() if j > i and _same_rows(table, levels[i], levels[j])
        ]
        placed.update(same)
        group = [levels[j] for j in (i, *same)]
        if _is_news(table, [column for column, _ in group], known):
            groups.append(group)
    return groups


def _same_rows(table: Table, one: Level, other: Level) -> bool:
    rows = table.complete_rows([one[0], other[0]])
    first, second = (table.columns[column][rows] == code for column, code in (one, other))
    cases = np.ones(len(first)) if table.counts is None else table.counts[rows]
    inside, outside = cases[first].sum(), cases[~first].sum()
    return np.array_equal(first, second) and inside * outside >= LEAST_CHANCES * (inside + outside)


def _is_news(table: Table, columns: list[int], known: set[frozenset[int]]) -> bool:
    """Whether two of the columns have other levels too, and neither is known to determine the other."""
    rich = [column for column in columns if table.levels[column] > 2]
    return any(frozenset((a, b)) not in known for a in rich for b in rich if a < b)
