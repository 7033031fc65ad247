"""Survey weights and clusters: the rows stand for a population, and are worth less than their number."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sepset.data.table import Table
from sepset.design.background import group_means, indicators_of, with_columns
from sepset.design.design import Design, Fact

_COUNTS_PER_ROW = 32  # on average. Rounding a weight to such a count moves a correlation by about 1e-4.
_LEVELS_CHECKED = 5  # the commonest of a category


@dataclass(frozen=True)
class Weighted(Fact):
    column: str
    rows: int
    effective_rows: int


@dataclass(frozen=True)
class Clustered(Fact):
    column: str
    clusters: int


def weighted(design: Design) -> Design:
    """The weights become fine counts, which every score and test reads, worth Kish's (1965) size in all."""
    table, weights = design.table, design.table.roles.weights
    if weights is None:
        return design
    shares = weights / weights.max()
    counts = np.maximum(np.rint(shares * (_COUNTS_PER_ROW / shares.mean())), 1).astype(np.int64)
    effective = shares.sum() ** 2 / (shares @ shares)
    table = table.with_roles(counts=counts, worth=table.roles.worth * effective / counts.sum())
    fact = Weighted(table.roles.named["weights"], table.rows, round(effective))
    return replace(design, table=with_columns(table, table.columns), facts=(*design.facts, fact))


def clustered(design: Design) -> Design:
    """Rows of one cluster repeat each other, which misleads only about two columns that both do so."""
    table, clusters = design.table, design.table.roles.cluster
    if clusters is None:
        return design
    sizes = np.bincount(clusters, table.counts if table.roles.weights is None else None)
    usual_size = float(sizes @ sizes / sizes.sum())
    alike = np.array([_alike_within(table, v, clusters) for v in range(len(table.names))])
    table = replace(table, clustering=math.sqrt(usual_size - 1) * alike)
    fact = Clustered(table.roles.named["cluster"], int(np.count_nonzero(sizes)))
    return replace(design, table=table, facts=(*design.facts, fact))


def _alike_within(table: Table, column: int, clusters: np.ndarray) -> float:
    """The correlation between two rows of one cluster; for a category, in the level where it is highest."""
    features = (
        indicators_of(table, column, _LEVELS_CHECKED) if table.levels[column] else [table.columns[column]]
    )
    highest = 0.0
    for feature in features:
        present = ~np.isnan(feature)
        values, groups = feature[present], clusters[present]
        free = len(values) - len(np.unique(groups))
        if free and values.var() > 0:
            within = values - group_means(groups, None, values)
            highest = max(highest, 1 - within @ within / free / values.var(ddof=1))
    return highest
