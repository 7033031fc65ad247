"""The warnings that a finished search gives about its own result."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from sepset._errors import quoted
from sepset.data.check.relations import relation_warnings
from sepset.data.table import Table
from sepset.search.plan import Findings, Oriented

_FEW_ROWS = 60


def about_graph(findings: Findings, orientation: Oriented) -> list[str]:
    plan, table = findings.plan, findings.testers[0].table
    present = None if table.lags is None else np.flatnonzero((table.lags == 0) & (table.levels == 0))
    correlation = findings.testers[0].correlation() if present is None else None
    warnings = [*relation_warnings(table, present, correlation), *findings.warnings]
    warnings += blind_pairs(findings, table.names)
    for tester in findings.testers:
        if (largest := findings.ledger.largest_set(tester.settings.name)) is not None:
            # A score charges for the size of a set, so large ones do not mislead it.
            warnings += tester.cautions(0 if plan.method.weighs_score else largest)
    warnings += untested_edges(findings, table.names)
    if plan.constraints is not None:
        warnings += disagreements(findings, orientation, table.names)
    return warnings


def low_power(table: Table, alpha: float) -> list[str]:
    rows, columns = table.cases, len(table.names)
    if columns < 2 or rows > max(_FEW_ROWS, columns):
        return []
    weakest = math.tanh(-NormalDist().inv_cdf(alpha / 2) / math.sqrt(max(rows - 3, 1)))
    return [
        f"Low power: with {rows:,} rows for {columns:,} columns, a link weaker than a correlation of about "
        f"{weakest:.2f} is missed, so a link not found may still exist. Add rows, or choose fewer columns."
    ]


def untested_edges(findings: Findings, names: Sequence[str]) -> list[str]:
    if not findings.ledger.untestable:
        return []
    message = f"{findings.ledger.untestable:,} questions had too few rows and were recorded as untestable"
    log_p = findings.evidence.log_p(*np.array(findings.edges, np.int64).reshape(-1, 2).T)
    if untested := [findings.edges[i] for i in np.flatnonzero(np.isnan(log_p))]:
        return [
            f"{message}. These edges were never tested, and may be false: {_listed(untested, ' -- ', names)}."
        ]
    return [f"{message}, so some edges may be spare."]


def blind_pairs(findings: Findings, names: Sequence[str]) -> list[str]:
    if not findings.blind:
        return []
    return [
        "These pairs are untestable, as too few rows have both, or one is constant on those that do: "
        f"{_listed(sorted(findings.blind), ' -- ', names)}. A missing edge shows nothing."
    ]


def disagreements(findings: Findings, orientation: Oriented, names: Sequence[str]) -> list[str]:
    """Where the data disagree with the knowledge, which has won."""
    overruled = orientation.overruled
    against = {(b, a) for a, b in overruled}
    imposed = [(x, z, y) for x, z, y in orientation.imposed if not against & {(x, z), (y, z)}]
    clashes = {
        "do not support the required": _listed(findings.unsupported, " -> ", names),
        "would join the forbidden": _listed(
            sorted({*findings.unexplained, *orientation.dropped}), " -- ", names
        ),
        "would draw the forbidden": _listed(overruled, " -> ", names),
        "show no collider at": quoted((f"{names[x]} -> {names[z]} <- {names[y]}" for x, z, y in imposed), 10),
    }
    return [
        f"The data disagree with the knowledge: they {clash} {listed}. The graph follows the knowledge."
        for clash, listed in clashes.items()
        if listed
    ]


def _listed(pairs: Sequence[tuple[int, int]], mark: str, names: Sequence[str]) -> str:
    return quoted(dict.fromkeys(names[a] + mark + names[b] for a, b in pairs), 10)
