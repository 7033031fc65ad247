"""Two checks on what a search found. An exact blanket passes both untouched."""

import math
from collections.abc import Collection, Mapping

import numpy as np

from sepset.ci.requests import ROWS, Sets
from sepset.search.blanket.asker import BlanketAsker
from sepset.search.blanket.evidence import Tested
from sepset.search.blanket.findings import Findings, Search
from sepset.search.blanket.forward import Start, counts_cells, select_forward

_CLEARLY_APART = 0.1  # a larger set has less power, so a p-value just above alpha overrules nothing


def confirm_spouses(asker: BlanketAsker, findings: list[Findings]) -> None:
    """Drop the spouses that the target's neighbours, taken together, separate from it.

    Where a column's paths to the target cancel, holding one neighbour fixed uncovers the other paths,
    which looks like a shared child. A true spouse stays dependent given any set with that child in it.
    """
    if counts_cells(asker):  # counts lose so much power that true spouses would go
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
    owner, others = zip(*asked)
    replies = asker.ask_targets(
        "re-check", owner, others, Sets.of([found.members for found in findings]), owner
    )
    for i in np.flatnonzero(replies.log_p > max(asker.log_alpha, math.log(_CLEARLY_APART))).tolist():
        found, y = findings[asked[i][0]], asked[i][1]
        found.evidence.later[y] = Tested(
            replies.log_p.item(i), int(replies.answers[i, ROWS]), (*found.members,)
        )
        found.remarks[y] = "shielded", found.shared_children.pop(y)[:1]


def closing_alpha(alpha: float, columns: int) -> float:
    """The closing test overrules a search, so it asks more: alpha is for all the columns together."""
    return alpha / columns


def put_back(
    asker: BlanketAsker, findings: Mapping[int, Findings], barred: Collection[int] = ()
) -> list[Search]:
    """Keep a blanket's promise: admit the columns that still depend on the target, until none does.

    A search loses a column whose paths cancel, or whose arrows are forbidden, or that a near copy explains.
    """
    columns = asker.tester.table.penalised_as or asker.variables
    starts = {
        target: Start(found.members, found.remarked("forbidden", "forbidden-collider"), barred)
        for target, found in findings.items()
    }
    searches = select_forward(asker, "re-check", starts, math.log(closing_alpha(asker.plan.alpha, columns)))
    for (target, found), search in zip(findings.items(), searches):
        for y in search.kept:
            found.remarks[y] = _why_back(asker, target, found, y)
            if found.remarks[y][0] == "apart":
                found.shared_children[y] = []
            found.evidence.later[y] = search.evidence.test_of(y)
            found.members.append(y)
            found.conditioned.add(y)
            found.undecided.discard(y)
    return searches


def _why_back(asker: BlanketAsker, target: int, found: Findings, y: int) -> tuple[str, list[int]]:
    why, witness = found.remarks.get(y, ("", []))
    if asker.rules.keeps_apart(target, y):
        return "apart" if found.tells_spouses else "not-neighbor", []
    if why == "forbidden-collider":
        return "no-spouse", witness
    pushed_out = found.tells_spouses and not set(found.evidence.test_of(y).given) <= set(found.members)
    return "restored" if pushed_out else "dependent", []
