"""`refine` within environments or units, so that what differs between them makes no edge."""

from dataclasses import replace
from typing import Any

import numpy as np

from sepset._errors import quoted
from sepset.data.read.cells import code_type
from sepset.data.table import Table
from sepset.design.background import Background, with_helpers
from sepset.parallel.pool import Pool
from sepset.search.by_score.refine import search_refine
from sepset.search.by_score.structure import Structure, helper_warnings
from sepset.search.method import Method
from sepset.search.orientation import orient
from sepset.search.plan import Findings, IndexPair, Oriented, Plan

_MOST_OPTIONAL_LEVELS = 30  # with more, the environment seldom pays for its place as a parent


def search_within(plan: Plan, table: Table, pool: Pool) -> Findings:
    groups = table.roles.unit if table.roles.environment is None else table.roles.environment
    assert groups is not None
    size, count, column = (
        len(table.names),
        len(np.unique(groups)),
        table.roles.named["unit" if table.roles.environment is None else "environment"],
    )
    structure, searched, warnings = Structure.of(plan.constraints, size), table, []
    if table.targeted is not None:
        # A column that every environment sets has no causes here, and no rows on which to fit any.
        always = table.targeted[np.unique(groups)].all(axis=0)
        structure, searched = structure.within(~always), replace(table, targeted=table.targeted & ~always)
    by_counts = plan.named_test and plan.test._reads == "category"
    if (
        table.roles.environment is not None
        and table.levels.all()
        and (by_counts or count <= _MOST_OPTIONAL_LEVELS)
    ):
        # Tables of counts cannot afford a needless parent, so each column takes the environment if it pays.
        levels = int(groups.max()) + 1
        searched = with_helpers(searched, [f"({column})"], [groups.astype(code_type(levels))], levels)
        searched = replace(searched, nominal=searched.nominal | {searched.names[-1]})
        structure = structure.with_helpers(1, range(size), required=False)
    else:
        searched, helpers = Background.of_groups(groups, table.counts).removed_from(searched)
        warnings = helper_warnings(plan, helpers, f"what differs between the values of {column!r}")
        structure = structure.with_helpers(helpers, range(size))

    findings = search_refine(replace(plan, constraints=structure), searched, pool)
    # The helpers have done their work. Refits start again from the rows as they were.
    findings.plan, findings.rows = replace(findings.plan, constraints=plan.constraints), table
    findings.edges = [edge for edge in findings.edges if max(edge) < size]
    findings.colliders = [collider for collider in findings.colliders if max(collider) < size]
    findings.derived = [arrow for arrow in findings.derived if max(arrow) < size]
    findings.blind = {pair for pair in findings.blind if max(pair) < size}
    findings.warnings += warnings
    findings.notes.insert(0, f"Rows are compared within the {count:,} values of {column!r}.")
    return findings


def orient_by_experiments(findings: Findings, plan: Plan) -> Oriented:
    """An edge is directed if some environment acts on just one of its ends (Hauser and Bühlmann 2012)."""
    table: Any = findings.rows
    if table.targeted is None:
        return orient(findings, plan)
    assert findings.dag is not None
    structure, shown = Structure.of(plan.constraints, len(table.names)), {}
    present = np.unique(table.roles.environment)
    # A column with a table of its own for each environment fits either direction, whatever was done.
    counted = plan.test._reads == "category"
    pliant = {v for v, causes in enumerate(findings.dag) if counted and len(table.names) in causes}
    for a, b in ((a, b) if a in findings.dag[b] else (b, a) for a, b in findings.edges):
        on_a, on_b = table.targeted[present, a], table.targeted[present, b]
        telling = present[(on_a & ~on_b & (b not in pliant)) | (on_b & ~on_a & (a not in pliant))]
        if len(telling) and structure.allows(b, a):
            structure.allowed[b, a] = False
            shown[a, b] = telling
    oriented = orient(findings, replace(plan, constraints=structure, resample=True))
    if plan.constraints is not None and not plan.resample:
        alone = orient(findings, plan)
        oriented.overruled, oriented.imposed = alone.overruled, alone.imposed
    oriented.remarks = {arrow: _reason(table, arrow, telling) for arrow, telling in shown.items()}
    always = table.targeted[present].all(axis=0)
    oriented.settled = {(a, b) for a, b in shown if always[a]}
    return oriented


def _reason(table: Any, arrow: IndexPair, telling: np.ndarray) -> str:
    cause, effect = (table.names[v] for v in arrow)
    on_cause = table.targeted[telling, arrow[0]]
    labels = quoted(
        (table.roles.environments[code] for code in (telling[on_cause] if on_cause.any() else telling)), 3
    )
    seen = (
        f"{cause}, and {effect} still follows it"
        if on_cause.any()
        else f"{effect}, which loosens its tie to {cause}"
    )
    return f"It points this way because of the experiment {labels}: it acts on {seen}."


ENVIRONMENTS = Method(
    "refine",
    search_within,
    orient_by_experiments,
    ["environment", "interventions", "min_effect"],
    needs=["environment"],
    merit="it allows for environments",
    weighs_score=True,
)
UNITS = Method(
    "refine",
    search_within,
    orient,
    ["unit", "min_effect"],
    needs=["unit"],
    merit="it allows for repeated measurements",
    weighs_score=True,
)
