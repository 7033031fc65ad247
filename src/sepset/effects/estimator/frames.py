"""From a question and a set of columns to the samples that answer it: one, or one for each imputation."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sepset.effects.estimator.columns import Category, Column
from sepset.effects.estimator.grouping import Grouping, is_constant_within
from sepset.effects.estimator.prepared import ENVIRONMENT, Prepared
from sepset.effects.estimator.sample import Key, Sample, renumbered
from sepset.effects.estimator.screening import p_values, relatedness, within_budget
from sepset.effects.estimator.selection import LEVEL

_FEW_GAPS = 0.02  # up to this share of the cases, rows with gaps are left out
_MOST_FEATURES, _CASES_PER_FEATURE, _EVENTS_PER_FEATURE, _CLUSTERS_PER_FEATURE = 100, 10, 3, 5
_RELATED_TO_BOTH = 0.1
_MOST_AUXILIARY = 10
_MOST_PERIODS = 200  # that get indicators, which the errors allow for; more are absorbed


@dataclass(frozen=True)
class Frame:
    """The rows and columns of one case.

    Attributes:
        given: The columns that are adjusted for, and `dense` are those of them that have lines.
        whole: Whether the cause was assigned to whole clusters.
        imputed: How many of the fitted cases have an imputed cell.
    """

    samples: list[Sample]
    given: tuple[int, ...]
    dense: tuple[int, ...]
    cluster: str | None
    whole: bool
    imputed: int


def frame_of(
    rows: Prepared,
    grouping: Grouping,
    ends: tuple[int, int],
    needed: Collection[int],
    spare: Collection[int],
    carried: Sequence[int],
) -> Frame:
    """`needed` is always adjusted for, and `spare` as far as the rows allow. `carried` is only read."""
    cause, outcome = ends
    table = rows.table
    cluster, cluster_name = rows.cluster, table.roles.named.get("cluster")
    if cluster is None and grouping.fixing:
        cluster_name = table.names[grouping.fixing[0]]
        cluster = renumbered(rows.column(grouping.fixing[0]).values)
    elif cluster is None:
        cluster, cluster_name = rows.unit, table.roles.named.get("unit")
    seen = ~rows.missing(cause)
    whole = cluster is not None and is_constant_within(cluster[seen], rows.column(cause).values[seen])

    def usable(v: int) -> bool:
        return rows.column(v).width > 0 and not (v in grouping.fixing and table.levels[v])

    held = [v for v in sorted(needed) if usable(v)]
    # The arms of an experiment that sets the cause are what is compared, so they cannot be held fixed.
    if rows.environment is not None and not is_constant_within(
        rows.environment[seen], rows.column(cause).values[seen]
    ):
        held.append(ENVIRONMENT)
    spare = [v for v in sorted(spare) if v not in held and usable(v)]
    held += [v for v in spare if v == grouping.period]
    held += _worth_holding(rows, ends, held, [v for v in spare if v not in held], cluster if whole else None)
    held.sort()

    base = replace(rows.sample([cause, outcome, *held, *carried]), cluster=cluster)
    base = replace(base, plain=frozenset(grouping.fixing))
    if grouping.period is not None:
        period = renumbered(rows.column(grouping.period).values)
        base = replace(base, period=period, plain=base.plain | {grouping.period})
        if grouping.period in held and not table.levels[grouping.period]:
            base = base.with_columns({grouping.period: Category(period, rows.counts)})
    wide = [
        v
        for v in held
        if (base.columns[v].width > _MOST_PERIODS if v == grouping.period else rows.is_wide(v))
    ]
    samples, imputed = _without_gaps(rows, base, ends, held, carried)
    samples = [
        replace(each, groups=(*each.groups, *(renumbered(each.columns[v].values) for v in wide)))
        for each in samples
    ]
    given = tuple(v for v in held if v != ENVIRONMENT)
    return Frame(samples, given, tuple(v for v in held if v not in wide), cluster_name, whole, imputed)


def _worth_holding(
    rows: Prepared, ends: tuple[int, int], held: list[int], spare: list[int], cluster: np.ndarray | None
) -> list[int]:
    """All the spare columns if the rows can bear them, and otherwise those that go with either end."""
    columns = {v: rows.column(v) for v in spare}
    present = ~(rows.missing(ends[0]) | rows.missing(ends[1]))
    counts = rows.counts * present
    room = min(_MOST_FEATURES, counts.sum() / _CASES_PER_FEATURE)
    for v in ends:
        if rows.table.levels[v] == 2:
            room = min(room, np.bincount(rows.column(v).values, counts, 2).min() / _EVENTS_PER_FEATURE)
    room -= sum(rows.column(v).width for v in held if not rows.is_wide(v))
    coarse = [] if cluster is None else [v for v in spare if is_constant_within(cluster, columns[v].values)]
    coarse_room = 0 if cluster is None else (cluster.max() + 1) / _CLUSTERS_PER_FEATURE
    fits = sum(column.width for column in columns.values()) <= room and not any(map(rows.is_wide, spare))
    if not spare or not present.any() or (fits and sum(columns[v].width for v in coarse) <= coarse_room):
        return spare

    sample = replace(rows.sample(held), fitted=present)
    of_cause, of_outcome = (relatedness(sample, rows.column(v), columns) for v in ends)
    wide = [v for v in spare if rows.is_wide(v) and max(of_cause[v], of_outcome[v]) < LEVEL]
    ranked = sorted((v for v in spare if not rows.is_wide(v)), key=lambda v: of_cause[v] * of_outcome[v])
    crowded = set(coarse).difference(within_budget([v for v in ranked if v in coarse], columns, coarse_room))
    ranked = [v for v in ranked if v not in crowded]
    if sum(columns[v].width for v in ranked) > room:
        pairs = {v: sorted((of_cause[v], of_outcome[v])) for v in ranked}
        bar = min(LEVEL, 1 / len(ranked))
        ranked = [v for v in ranked if pairs[v][0] < bar or pairs[v][1] < min(_RELATED_TO_BOTH, bar**0.5)]
    return [*within_budget(ranked, columns, room), *wide]


def _without_gaps(
    rows: Prepared, base: Sample, ends: tuple[int, int], held: list[int], carried: Sequence[int]
) -> tuple[list[Sample], int]:
    """A row that lacks an end is only averaged over, unless its gap follows a column outside the fit."""
    others = [*held, *carried]
    gaps = {v: rows.missing(v) for v in (*ends, *others)}
    gappy = np.logical_or.reduce(list(gaps.values()))
    if not gappy.any():
        return [base], 0
    few = _FEW_GAPS * rows.counts.sum()
    if rows.counts @ gappy <= few:
        return [base.take(np.flatnonzero(~gappy))], 0

    outside = {v: rows.column(v) for v in range(len(rows.table.names)) if v not in (*ends, *held)}
    # A row with neither end could only repeat what the imputing models assume.
    fitted, auxiliary = ~(gaps[ends[0]] & gaps[ends[1]]), set()
    for end in ends:
        known = [v for v in (*held, ends[0]) if v != end]
        telling = outside | ({ends[1]: rows.column(ends[1])} if end == ends[0] else {})
        lone = gaps[end] & fitted
        found = _foretelling(rows, lone, known, telling) if rows.counts @ lone > few else []
        auxiliary.update(found)
        if not found:
            fitted &= ~gaps[end]
    base = replace(base, fitted=fitted)
    if rows.counts @ (gappy & fitted) <= few:
        lacking = np.logical_or.reduce([gappy & fitted, *(gaps[v] for v in others)])
        return [base.take(np.flatnonzero(~lacking))] if lacking.any() else [base], 0

    auxiliary.update(_foretelling(rows, gappy, [], outside))
    versions: list[dict[Key, Column]] = rows.completed({*gaps, *auxiliary})
    samples = [base.with_columns({v: each[v] for v in gaps if v in each}) for each in versions]
    return samples, int(rows.counts @ (gappy & fitted))


def _foretelling(rows: Prepared, gap: np.ndarray, known: list[int], others: dict[int, Column]) -> list[int]:
    others = {v: column for v, column in others.items() if not rows.is_wide(v)}
    if not others:
        return []
    found = p_values(rows.sample(known), gap, others)
    return sorted((v for v in found if found[v] < LEVEL / len(found)), key=found.__getitem__)[
        :_MOST_AUXILIARY
    ]
