"""IAMB and Inter-IAMB (Tsamardinos, Aliferis and Statnikov 2003): grow a blanket, and shrink it."""

from functools import partial

import numpy as np

from sepset.ci.requests import Sets
from sepset.graph.constraints import Constraints
from sepset.search.blanket.asker import BlanketAsker
from sepset.search.blanket.findings import Findings, Search
from sepset.search.blanket.group import Group, cells
from sepset.search.blanket.recheck import put_back


def find_by_growing(asker: BlanketAsker, interleaved: bool) -> list[Findings]:
    plan = asker.plan
    searches = asker.search(partial(_grow_and_shrink, interleaved), plan.targets)
    findings = {t: _with_knowledge(t, search, asker.rules) for t, search in zip(plan.targets, searches)}
    if not plan.textbook:  # the last round of growth was the closing test, unless the members changed since
        put_back(
            asker, {t: found for t, found in findings.items() if set(found.members) != found.conditioned}
        )
    return list(findings.values())


def _grow_and_shrink(interleaved: bool, asker: BlanketAsker, targets: np.ndarray) -> list[Search]:
    group = Group(asker, targets)
    blankets: list[list[int]] = [[] for _ in targets]  # each in order of admission
    seen: list[set[frozenset[int]]] = [{frozenset()} for _ in targets]
    stopped: list[str | None] = [None for _ in targets]
    outside, growing = group.others(), np.ones(len(targets), bool)
    while growing.any():
        asked = outside & growing[:, None]
        rows, columns = cells(asked)
        group.test("grow", rows, columns, Sets.of(blankets))
        group.tally.end_pass()
        owners, best = group.strongest(asked & ~group.starved)
        outside[owners, best], group.conditioned[owners, best] = False, True
        for owner, y in zip(owners.tolist(), best.tolist()):
            blankets[owner].append(y)
        if interleaved:
            _shrink(group, blankets, outside, owners.tolist())
        growing[:] = False
        for owner in owners.tolist():
            blanket = frozenset(blankets[owner])
            if blanket in seen[owner]:
                stopped[owner] = "cycle"
            elif len(blanket) > asker.plan.max_depth and outside[owner].any():
                stopped[owner] = "depth"
            else:
                growing[owner] = True
                seen[owner].add(blanket)
    if not interleaved:
        _shrink(group, blankets, outside, list(range(len(targets))))
    return group.finish(group.others() & ~outside, group.starved, stopped)


def _shrink(group: Group, blankets: list[list[int]], outside: np.ndarray, owners: list[int]) -> None:
    """Drop, in turn, each member that is independent of the target given those still there."""
    queues = {owner: blankets[owner].copy() for owner in owners}
    for turn in range(max(map(len, queues.values()), default=0)):
        owner, y = np.array([(owner, queue[turn]) for owner, queue in queues.items() if turn < len(queue)]).T
        spare = group.test("shrink", owner, y, Sets.of(blankets)) > group.log_alpha
        group.tally.end_pass()
        outside[owner[spare], y[spare]] = True
        for row, member in zip(owner[spare].tolist(), y[spare].tolist()):
            blankets[row].remove(member)


def _with_knowledge(target: int, search: Search, rules: Constraints) -> Findings:
    undecided, conditioned = set(search.undecided), set(search.conditioned)
    found = Findings([*search.kept], False, search.evidence, undecided, conditioned, stopped=search.stopped)
    found.remarks = {y: ("not-neighbor", []) for y in search.kept if rules.keeps_apart(target, y)}
    neighbors = rules.neighbors(target)
    for y, witness in [
        *((y, []) for y in neighbors),
        *((y, [x]) for y, x in rules.spouses(target, neighbors)),
    ]:
        found.remarks[y] = "required" if y in search.kept or y in undecided else "unsupported", witness
        if y not in found.members:
            found.members.append(y)
    found.undecided = undecided - set(found.remarked("required"))
    return found
