"""The warnings that a finished blanket search gives about its own result."""

import functools
from collections.abc import Sequence

import numpy as np

from sepset._errors import quoted
from sepset.ci.tester import Tester
from sepset.data.check.relations import SPARE_ROWS, relation_warnings
from sepset.search.blanket.findings import Blankets, Findings
from sepset.search.plan import Plan

_CLASHES = {
    "unsupported": "do not support the required",
    "forbidden": "would add the forbidden neighbours",
    "forbidden-collider": "would add the forbidden spouses",
    "reversed": "would reverse the arrows to or from",
}


def about_blankets(outcome: Blankets, _: object) -> list[list[str]]:
    """Each target's warnings."""
    plan, (tester,), runs = outcome.plan, outcome.testers, outcome.runs
    table = tester.table
    relations = _relations(tester, plan.targets, [run.found for run in runs])
    of_test, warnings = functools.cache(tester.cautions), []
    for target, run, tied in zip(plan.targets, runs, relations):
        # A score is not misled by sparse counts, and its closing test avoids them.
        largest = 0 if plan.method.weighs_score else run.ledger.largest_set(plan.test.name)
        own = _about_target(plan, table.names[target], run.found, table.names)
        of_search = run.scored.warnings if run.scored else outcome.warnings
        warnings.append([*tied, *of_search, *own, *([] if largest is None else of_test(largest))])
    return warnings


def _about_target(plan: Plan, target: str, found: Findings, names: Sequence[str]) -> list[str]:
    kinds = {why for why, _ in found.remarks.values()}

    def remarked(kind: str) -> str:
        return quoted(sorted(names[y] for y in found.remarked(kind)), 10) if kind in kinds else ""

    warnings, blanket = [], f"the blanket of {target!r}"
    if found.undecided:
        remedy = "Add rows" + ("" if found.tells_spouses else ", or use 'ipc-mb', which needs fewer")
        warnings.append(
            f"Too few rows stopped the search for {blanket}. These variables are undecided: "
            f"{quoted(sorted(names[y] for y in found.undecided), 30)}. {remedy}."
        )
    if found.stopped == "depth":
        warnings.append(f"max_depth stopped {blanket} from growing, so it may lack members.")
    if found.stopped == "cycle":
        warnings.append(f"The search for {blanket} began to repeat itself, so it may lack members.")
    if restored := remarked("restored"):
        warnings.append(
            f"Columns that carry much the same information pushed one another out of {blanket}, so these "
            f"were put back: {restored}. Others might serve as well, and they may not be direct neighbours."
        )
    if plan.max_depth < np.inf and (untried := remarked("too-deep")):
        warnings.append(f"max_depth ruled out the test of these possible spouses in {blanket}: {untried}.")
    warnings += [
        f"The data disagree with the knowledge: in {blanket} they {clash} {columns}. "
        "The blanket follows the knowledge."
        for kind, clash in _CLASHES.items()
        if (columns := remarked(kind))
    ]
    if columns := remarked("apart"):
        warnings.append(
            f"The data disagree with the knowledge: {columns} cannot be neighbours of {target!r}, but they "
            "depend on it given the blanket, so they stay in as spouses. To keep a column out, drop it."
        )
    if columns := remarked("not-neighbor"):
        warnings.append(
            f"By the knowledge, {columns} can be in {blanket} only as spouses, and {plan.method.name!r} "
            "cannot tell whether they are. 'refine' and 'ipc-mb' can."
        )
    return warnings


def _relations(tester: Tester, targets: Sequence[int], findings: Sequence[Findings]) -> list[list[str]]:
    """For each target, the linear relations among it and the columns that its search conditioned on."""
    table = tester.table
    matrix = tester.correlation()

    def among(columns: set[int]) -> list[str]:
        chosen = np.array(sorted(columns))
        chosen = chosen[table.levels[chosen] == 0]
        return relation_warnings(table, chosen, None if matrix is None else matrix[np.ix_(chosen, chosen)])

    if len(targets) > 1:  # one look at all the columns usually spares a look for each target
        columns = set(targets).union(*(found.conditioned for found in findings))
        if table.levels.all() or (len(columns) + SPARE_ROWS < table.cases and not among(columns)):
            return [[] for _ in targets]
    return [among({target, *found.conditioned}) for target, found in zip(targets, findings)]
