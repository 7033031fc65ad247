"""The warnings that a finished search gives about its own result."""

import math
from collections.abc import Collection, Iterator
from statistics import NormalDist

import numpy as np

from sepset._errors import quoted
from sepset._notice import Notice
from sepset.audit.account import notices_of
from sepset.data.check.relations import relation_warnings
from sepset.data.table import Table
from sepset.search.fit import Fit
from sepset.search.oriented import IndexPair, Oriented

_FEW_ROWS = 60


def about_graph(fit: Fit, oriented: Oriented) -> list[Notice]:
    table = fit.testers[0].table
    if table.lags is None:
        notices = relation_warnings(table, None, fit.testers[0].correlation())
    else:
        # Slow series are often nearly lines in each other, and their pasts still tell them apart.
        present = np.flatnonzero((table.lags == 0) & (table.levels == 0))
        notices = [notice for notice in relation_warnings(table, present) if notice.values.get("exact")]
    notices += notices_of(fit.facts, table.names)
    notices += _blind_pairs(fit, table)
    for tester in fit.testers:
        if (largest := fit.ledger.largest_set(tester.settings.name)) is not None:
            # A score charges for the size of a set, so large ones do not mislead it.
            notices += tester.cautions(0 if fit.plan.method.weighs_score else largest)
    notices += _untested_edges(fit, table)
    notices += _disagreements(fit, oriented, table)
    return notices


def low_power(table: Table, alpha: float) -> Iterator[Notice]:
    rows, columns = table.cases if table.roles.weights is None else table.rows, len(table.names)
    if columns < 2 or rows > max(_FEW_ROWS, columns):
        return
    weakest = math.tanh(-NormalDist().inv_cdf(alpha / 2) / math.sqrt(max(rows - 3, 1)))
    yield Notice(
        "low-power",
        f"Low power: with {rows:,} rows for {columns:,} columns, a link weaker than a correlation of about "
        f"{weakest:.2f} is missed, so a link not found may still exist.",
        "Add rows, or choose fewer columns.",
        values={"weakest": weakest},
    )


def _untested_edges(fit: Fit, table: Table) -> Iterator[Notice]:
    if not fit.ledger.untestable:
        return
    finding = f"{fit.ledger.untestable:,} questions had too few rows and were recorded as untestable"
    log_p = fit.evidence.log_p(*np.array(fit.edges, np.int64).reshape(-1, 2).T)
    if untested := [fit.edges[i] for i in np.flatnonzero(np.isnan(log_p)).tolist()]:
        finding += f". These edges were never tested, and may be false: {_listed(untested, '--', table)}."
    else:
        finding += ", so some edges may be spare."
    yield Notice(
        "untestable-questions", finding, "Add rows, or merge rare levels.", _columns(untested, table)
    )


def _blind_pairs(fit: Fit, table: Table) -> Iterator[Notice]:
    if pairs := sorted(fit.blind):
        yield Notice(
            "untestable-pairs",
            "These pairs are untestable, as too few rows have both, or one is constant on those that do: "
            f"{_listed(pairs, '--', table)}. A missing edge shows nothing.",
            "Add rows that have both.",
            _columns(pairs, table),
        )


def _disagreements(fit: Fit, oriented: Oriented, table: Table) -> Iterator[Notice]:
    """Where the knowledge has decided whether there is a link, against the data.

    The data are too often wrong about a direction for that to be a warning. It is a remark on the edge.
    """
    if fit.unsupported:
        yield Notice(
            "required-not-shown",
            "The data disagree with the knowledge: they do not support the required "
            f"{_listed(fit.unsupported, '->', table)}. The graph follows the knowledge.",
            "If you are not sure of such an arrow, do not require it.",
            _columns(fit.unsupported, table),
        )
    joined = {frozenset(edge[:2]) for edge in oriented.edges}
    if pairs := sorted(
        pair for pair in {*fit.unexplained, *oriented.dropped} if frozenset(pair) not in joined
    ):
        yield Notice(
            "forbidden-but-shown",
            "The data disagree with the knowledge: they would join the forbidden "
            f"{_listed(pairs, '--', table)}. The graph follows the knowledge.",
            "Allow the link, or allow for a hidden cause of both with hidden=True or --hidden.",
            _columns(pairs, table),
        )


def _listed(pairs: Collection[IndexPair], mark: str, table: Table) -> str:
    def label(v: int) -> str:
        lag = 0 if table.lags is None else int(table.lags[v])
        return f"{table.names[v]} (lag {lag})" if lag else table.names[v]

    return quoted(dict.fromkeys(f"{label(a)} {mark} {label(b)}" for a, b in pairs), 10)


def _columns(pairs: Collection[IndexPair], table: Table) -> list[str]:
    return list(dict.fromkeys(table.names[v] for pair in pairs for v in pair))
