"""`refine` within environments or units, so that what differs between them makes no edge."""

from dataclasses import replace
from typing import Any

import numpy as np

from sepset import ci
from sepset._errors import quoted
from sepset.ci.cost import Ledger
from sepset.data.rows.background import Background, with_helpers
from sepset.data.rows.described import Described
from sepset.parallel.pool import Pool
from sepset.score.choice import choose_score
from sepset.search.by_score.refine import search_refine
from sepset.search.by_score.structure import Structure, best_parents, findings_for, helper_warnings
from sepset.search.method import Method
from sepset.search.orientation import orient
from sepset.search.plan import Findings, IndexPair, Oriented, Plan


def search_within(plan: Plan, table: Described, pool: Pool) -> Findings:
    groups = table.unit if table.environment is None else table.environment
    assert groups is not None
    size, what = len(table.names), f"what differs between the values of {table.group_column!r}"
    structure, searched, warnings = Structure.of(plan.constraints, size), table, []
    if table.targeted is not None:
        # A column that every environment sets has no causes here, and no rows on which to fit any.
        always = table.targeted[np.unique(groups)].all(axis=0)
        structure.allowed[:, always] = False
        searched = replace(table, targeted=table.targeted & ~always)
    counted = table.environment is not None and table.levels.all() and plan.test == ci.G2()
    if counted:
        codes = groups.astype(np.int8 if groups.max() < 127 else np.int16)
        searched, helpers = with_helpers(searched, [table.group_column], [codes], int(groups.max()) + 1), 1
    else:
        searched, helpers = Background.of_groups(groups, table.counts).removed_from(searched)
        warnings = helper_warnings(plan, helpers, what)

    if helpers or (table.targeted is not None and always.any()):
        test, why = (plan.test, "you chose it") if plan.named_test else choose_score(searched, pool.local)
        structure, ledger = structure.with_helpers(helpers, range(size), not counted), Ledger()
        inner = replace(plan, test=test, named_test=True, constraints=structure)
        findings = findings_for(inner, *best_parents(inner, searched, pool, ledger), pool, ledger)
        findings.notes.insert(0, f"Score: {test.name} ({why}).")
        findings.plan = replace(inner, constraints=plan.constraints)
        findings.edges = [edge for edge in findings.edges if max(edge) < size]
        findings.colliders = [collider for collider in findings.colliders if max(collider) < size]
    else:
        findings = search_refine(plan, searched, pool)
    findings.rows = table
    findings.warnings += warnings
    findings.notes.insert(
        0, f"Rows are compared within the {len(np.unique(groups)):,} values of {table.group_column!r}."
    )
    return findings


def orient_by_experiments(findings: Findings, plan: Plan) -> Oriented:
    """An edge is directed if some environment acts on just one of its ends (Hauser and Bühlmann 2012)."""
    table: Any = findings.rows
    if table.targeted is None:
        return orient(findings, plan)
    assert findings.dag is not None
    structure, shown = Structure.of(plan.constraints, len(table.names)), {}
    present = np.unique(table.environment)
    for a, b in ((a, b) if a in findings.dag[b] else (b, a) for a, b in findings.edges):
        telling = present[table.targeted[present, a] != table.targeted[present, b]]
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
        (table.environments[code] for code in (telling[on_cause] if on_cause.any() else telling)), 3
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
