"""Exact and near-exact linear relations among number columns."""

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np

from sepset._errors import quoted
from sepset._notice import Notice
from sepset.data.table import Table

# Shares of a column's variance that the other columns leave unexplained.
EXACT = 1e-11
NEAR_EXACT = 1e-4
SUSPECT = 1e-3

SPARE_ROWS = 10  # with fewer rows than this beyond the columns, chance alone gives near-exact fits
NEIGHBOURS = 8
MOST_RELATIONS = 10
BLOCK_CELLS = 1_000_000

Relation = tuple[frozenset[int], bool]  # its columns, and whether it is exact


def relation_warnings(
    table: Table, among: Sequence[int] | np.ndarray | None = None, correlation: np.ndarray | None = None
) -> list[Notice]:
    """Name the relations among these number columns, whose `correlation` the caller may have already."""
    chosen = np.flatnonzero(table.levels == 0) if among is None else np.asarray(among, np.intp)
    if not 2 <= len(chosen) < table.rows:
        return []
    if table.gaps[chosen].any():
        found = relations_despite_gaps(table, chosen)
    else:
        if correlation is None:
            correlation = _correlation(table, chosen, slice(None))
        found = _relations(correlation, chosen, table.rows)
    named = sorted({(tuple(sorted(table.names[i] for i in members)), exact) for members, exact in found})
    remedy = "Drop the derived one with drop= or --drop."
    notices = []
    for names, exact in named[:MOST_RELATIONS]:
        finding = (
            f"{'An exact' if exact else 'A near-exact'} linear relation ties {quoted(names, 30)}. Tests "
            "cannot tell such columns apart, so edges near them may be wrong."
        )
        notices.append(Notice("linear-relation", finding, remedy, names, {"exact": exact}))
    if rest := named[MOST_RELATIONS:]:
        columns = sorted({name for names, _ in rest for name in names})
        notices.append(
            Notice("linear-relation", f"Linear relations also tie {quoted(columns, 50)}.", "", columns)
        )
    return notices


def relations_despite_gaps(table: Table, chosen: np.ndarray) -> Iterator[Relation]:
    """Use the complete rows. If they are too few, try each column with its closest partners alone."""
    groups = [chosen]
    if len(_complete_rows(table, chosen)) < len(chosen) + SPARE_ROWS:
        rough = _correlation(table, chosen, slice(None))
        precision = np.linalg.inv(rough + 1e-6 * np.eye(len(chosen)))
        partial = abs(precision) / np.sqrt(np.diag(precision))
        closest = np.argsort(-partial, axis=1)[np.diag(precision) > 1.5]
        sizes = (NEIGHBOURS // 2, NEIGHBOURS)  # the fewer the columns, the more rows are complete
        groups = [chosen[list(g)] for g in sorted({tuple(sorted(c[:n])) for c in closest for n in sizes})]
    for group in groups:
        rows = _complete_rows(table, group)
        if len(rows) >= len(group) + SPARE_ROWS:
            yield from _relations(_correlation(table, group, rows), group, len(rows))


def _complete_rows(table: Table, chosen: np.ndarray) -> np.ndarray:
    return np.arange(table.rows)[table.complete_rows(chosen.tolist())]


def _correlation(table: Table, chosen: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
    """Correlations over these rows, with any missing cell at its column's mean."""
    if isinstance(rows, slice) and table.known_correlation is not None:
        return table.known_correlation[np.ix_(chosen, chosen)]
    count = table.rows if isinstance(rows, slice) else len(rows)
    step = max(256, BLOCK_CELLS // len(chosen))
    products, sums = np.zeros((len(chosen), len(chosen))), np.zeros(len(chosen))
    for start in range(0, count, step):
        part = slice(start, start + step) if isinstance(rows, slice) else rows[start : start + step]
        block = np.array([table.columns[i][part] for i in chosen])
        block = (block - table.center[chosen, None]) / table.scale[chosen, None]
        block[np.isnan(block)] = 0
        products += block @ block.T
        sums += block.sum(axis=1)
    covariance = (products - np.outer(sums, sums) / count) / count
    variance = np.diag(covariance)
    spread = np.sqrt(np.where(variance > 1e-12, variance, np.inf))  # constant on these rows: unrelated
    correlation = covariance / np.outer(spread, spread)
    np.fill_diagonal(correlation, 1)
    return correlation


def _relations(correlation: np.ndarray, chosen: np.ndarray, rows: int) -> Iterator[Relation]:
    spare = rows - len(chosen)
    shrinkage = spare / rows  # of residuals, by fitting so many columns
    with contextlib.suppress(np.linalg.LinAlgError):
        if np.diag(np.linalg.cholesky(correlation)).min() ** 2 > SUSPECT * shrinkage:
            return
    from scipy.linalg.lapack import dpstrf

    # Pivoting takes the least explained column next, and stops when the rest are all explained.
    tolerance = max(EXACT, NEAR_EXACT * shrinkage if spare >= SPARE_ROWS else 0)
    _, pivots, rank, _ = dpstrf(correlation, tol=tolerance)
    basis, explained = pivots[:rank] - 1, pivots[rank:] - 1
    if not len(explained):
        return
    precision = np.linalg.inv(correlation[np.ix_(basis, basis)])
    for column in explained:
        weights = precision @ correlation[basis, column]
        residual = max(EXACT, 1 - weights @ correlation[basis, column])
        # A member is a column without which the residual would at least double.
        members = basis[weights**2 / np.diag(precision) > residual]
        if len(members):
            yield frozenset(chosen[[column, *members]].tolist()), bool(residual <= EXACT)
