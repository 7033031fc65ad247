"""Two checks on what IPC-MB and PCMB found. An exact blanket passes both untouched."""

import math

import numpy as np

from sepset.ci.requests import ROWS, Replies, Sets
from sepset.search.blanket.asker import BlanketAsker
from sepset.search.blanket.evidence import Tested
from sepset.search.blanket.findings import ROWS_PER_CELL, Findings

_CLEARLY_APART = 0.1  # a larger set has less power, so a p-value just above alpha overrules nothing


def confirm_spouses(asker: BlanketAsker, findings: list[Findings]) -> None:
    """Drop the spouses that the target's neighbours, taken together, separate from it.

    Where a column's paths to the target cancel, holding one neighbour fixed uncovers the other paths,
    which looks like a shared child. A true spouse stays dependent given any set with that child in it.
    """
    if _counts_cells(asker):  # counts lose so much power that true spouses would go
        return
    asked = [
        (row, y)
        for row, found in enumerate(findings)
        for y in found.shared_children
        if len(found.members) <= asker.plan.max_depth
        and set(found.evidence.later[y].given) != set(found.members)
    ]
    if not asked:
        return
    owner, others = map(np.array, zip(*asked))
    replies = _ask_given(asker, owner, others, [found.members for found in findings])
    for i in np.flatnonzero(replies.log_p > max(asker.log_alpha, math.log(_CLEARLY_APART))).tolist():
        found, y = findings[asked[i][0]], asked[i][1]
        found.evidence.later[y] = Tested(
            replies.log_p.item(i), int(replies.answers[i, ROWS]), (*found.members,)
        )
        found.remarks[y] = "shielded", found.shared_children.pop(y)[:1]


def recheck(asker: BlanketAsker, findings: list[Findings]) -> None:
    """Put back the doubtful column most dependent on the target given the blanket, until none is.

    Columns that carry nearly the same information separate one another, and would all be lost.
    """
    plan, targets = asker.plan, np.array(asker.plan.targets)
    log_bar = asker.log_alpha - math.log(asker.variables)  # it overrules a test, so it asks more
    blankets = [found.members + found.remarked("forbidden", "forbidden-collider") for found in findings]
    doubtful = {row: _doubtful(found, blankets[row]) for row, found in enumerate(findings)}
    while True:
        doubtful = {row: y for row, y in doubtful.items() if len(y) and len(blankets[row]) <= plan.max_depth}
        doubtful = {row: _testable(asker, [targets[row], *blankets[row]], y) for row, y in doubtful.items()}
        if not doubtful:
            return
        sizes = [len(y) for y in doubtful.values()]
        owner, others = np.repeat(list(doubtful), sizes), np.concatenate(list(doubtful.values()))
        replies = _ask_given(asker, owner, others, blankets)
        dependent = np.flatnonzero(replies.log_p <= log_bar)
        dependent = dependent[np.argsort(replies.log_p[dependent], kind="stable")]
        left = {}
        for i, row, y in zip(dependent.tolist(), owner[dependent].tolist(), others[dependent].tolist()):
            if row not in left and not asker.rules.keeps_apart(plan.targets[row], y):
                found, left[row] = findings[row], doubtful[row][doubtful[row] != y]
                found.evidence.later[y] = Tested(
                    replies.log_p.item(i), int(replies.answers[i, ROWS]), (*blankets[row],)
                )
                found.remarks[y] = "restored", []
                found.members.append(y)
                found.conditioned.add(y)
                found.undecided.discard(y)
                blankets[row].append(y)
        doubtful = left


def _ask_given(asker: BlanketAsker, owner: np.ndarray, others: np.ndarray, sets: list[list[int]]) -> Replies:
    """Test each column against its owner's target, given its owner's set, in one pass."""
    targets = np.array(asker.plan.targets)
    replies = asker.ask("re-check", targets, owner, others, Sets.of(sets), owner)
    asker.count_pass(targets[np.unique(owner[asker.counted(replies.counts) > 0])])
    return replies


def _doubtful(found: Findings, blanket: list[int]) -> np.ndarray:
    """The outsiders whose separating set reaches outside the blanket."""
    evidence = found.evidence
    outside = np.ones(len(evidence.which), bool)
    outside[blanket] = False
    columns = np.flatnonzero(outside & (evidence.which > 0))
    sets, doubtful = evidence.sets.take(evidence.which[columns]), np.zeros_like(outside)
    doubtful[np.repeat(columns, sets.sizes())[outside[sets.members]]] = True
    for y, tested in evidence.later.items():
        doubtful[y] = outside[y] and not set(tested.given) <= set(blanket)
    return np.flatnonzero(doubtful)


def _counts_cells(asker: BlanketAsker) -> bool:
    return hasattr(asker.plan.test, "rows_per_cell")


def _testable(asker: BlanketAsker, others: list[int], columns: np.ndarray) -> np.ndarray:
    """A test of counts on a sparse table finds dependence that is not there."""
    table = asker.tester.table
    if not _counts_cells(asker):
        return columns
    cells = math.prod(table.levels[others].tolist())
    return columns[table.levels[columns] <= table.rows // (ROWS_PER_CELL * cells)]
