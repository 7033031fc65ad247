"""The warnings that a finished blanket search gives about its own result."""

import functools
from collections.abc import Iterator, Sequence

import numpy as np

from sepset._errors import quoted
from sepset._notice import Notice
from sepset.audit.account import notices_of
from sepset.ci.tester import Tester
from sepset.data.check.relations import SPARE_ROWS, relation_warnings
from sepset.search.blanket.findings import Blankets, Findings
from sepset.search.plan import Plan

_CLASHES = {
    "unsupported": "do not support the required",
    "forbidden": "would add the forbidden neighbours",
    "forbidden-collider": "would add the forbidden spouses",
}


def about_blankets(blankets: Blankets) -> list[list[Notice]]:
    """Each target's warnings."""
    plan, tester, runs = blankets.plan, blankets.tester, blankets.runs
    names = tester.table.names
    relations = _relations(tester, plan.targets, [run.found for run in runs])
    of_test, notices = functools.cache(tester.cautions), []
    for target, run, tied in zip(plan.targets, runs, relations):
        # A score is not misled by sparse counts, and its closing test avoids them.
        largest = 0 if plan.method.weighs_score else run.ledger.largest_set(plan.test.name)
        own = [*tied, *notices_of(run.scored.facts if run.scored else blankets.facts, names)]
        own += _about_search(plan, names[target], run.found, names)
        own += _about_knowledge(plan, names[target], run.found, names)
        notices.append(own if largest is None else [*own, *of_test(largest)])
    return notices


def _about_search(plan: Plan, target: str, found: Findings, names: Sequence[str]) -> Iterator[Notice]:
    blanket = f"the blanket of {target!r}"
    if undecided := sorted(names[y] for y in found.undecided):
        yield Notice(
            "undecided-members",
            f"Too few rows stopped the search for {blanket}. These variables are undecided: "
            f"{quoted(undecided, 30)}.",
            "Add rows." if found.tells_spouses else "Add rows, or use 'ipc-mb', which needs fewer.",
            undecided,
        )
    if found.stopped == "depth":
        finding = f"max_depth stopped {blanket} from growing, so it may lack members."
        yield Notice("depth-limit", finding, "Raise it, or leave it out.", [target])
    if found.stopped == "cycle":
        finding = f"The search for {blanket} began to repeat itself, so it may lack members."
        yield Notice("search-repeats", finding, "Use the method 'refine'.", [target])
    if restored := _remarked(found, "restored", names):
        yield Notice(
            "members-restored",
            f"Columns that carry much the same information pushed one another out of {blanket}, so these "
            f"were put back: {quoted(restored, 10)}. Others might serve as well, and they may not be direct "
            "neighbours.",
            columns=restored,
        )
    if plan.max_depth < np.inf and (untried := _remarked(found, "too-deep", names)):
        finding = (
            f"max_depth ruled out the test of these possible spouses in {blanket}: {quoted(untried, 10)}."
        )
        yield Notice("depth-limit", finding, "Raise it, or leave it out.", untried)


def _about_knowledge(plan: Plan, target: str, found: Findings, names: Sequence[str]) -> Iterator[Notice]:
    blanket = f"the blanket of {target!r}"
    for kind, clash in _CLASHES.items():
        if columns := _remarked(found, kind, names):
            finding = (
                f"The data disagree with the knowledge: in {blanket} they {clash} {quoted(columns, 10)}. "
                "The blanket follows the knowledge."
            )
            if kind == "unsupported":
                yield Notice("required-not-shown", finding, columns=columns)
            else:
                yield Notice("forbidden-but-shown", finding, columns=columns)
    if columns := _remarked(found, "apart", names):
        yield Notice(
            "forbidden-but-shown",
            f"The data disagree with the knowledge: {quoted(columns, 10)} cannot be neighbours of "
            f"{target!r}, but they depend on it given the blanket, so they stay in as spouses.",
            "To keep a column out, drop it.",
            columns,
        )
    if columns := _remarked(found, "not-neighbor", names):
        yield Notice(
            "spouses-untold",
            f"By the knowledge, {quoted(columns, 10)} can be in {blanket} only as spouses, and "
            f"{plan.method.name!r} cannot tell whether they are.",
            "'refine' and 'ipc-mb' can.",
            columns,
        )


def _remarked(found: Findings, kind: str, names: Sequence[str]) -> list[str]:
    return sorted(names[y] for y in found.remarked(kind))


def _relations(tester: Tester, targets: Sequence[int], findings: Sequence[Findings]) -> list[list[Notice]]:
    """For each target, the linear relations among it and the columns that its search conditioned on."""
    table = tester.table
    matrix = tester.correlation()

    def among(columns: set[int]) -> list[Notice]:
        chosen = np.array(sorted(columns))
        chosen = chosen[table.levels[chosen] == 0]
        return relation_warnings(table, chosen, None if matrix is None else matrix[np.ix_(chosen, chosen)])

    if len(targets) > 1:  # one look at all the columns usually spares a look for each target
        columns = set(targets).union(*(found.conditioned for found in findings))
        if table.levels.all() or (len(columns) + SPARE_ROWS < table.cases and not among(columns)):
            return [[] for _ in targets]
    return [among({target, *found.conditioned}) for target, found in zip(targets, findings)]
