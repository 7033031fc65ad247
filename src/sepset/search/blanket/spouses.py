"""From searches for neighbours to a blanket, for IPC-MB and PCMB: the symmetry check, then the spouses."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import NamedTuple

from sepset.ci.requests import LOG_P, ROWS, Sets
from sepset.search.blanket.asker import BlanketAsker, Step
from sepset.search.blanket.evidence import Tested
from sepset.search.blanket.findings import Findings, Search
from sepset.search.blanket.recheck import confirm_spouses, put_back


class _Check(NamedTuple):
    """Is y dependent on target number `row` once its neighbour x joins the set that separates them?"""

    row: int
    x: int
    y: int
    given: tuple[int, ...]


class _Searches(dict[int, Search]):
    """Each variable's search, run once and charged to the first target that needs it."""

    def __init__(self, asker: BlanketAsker, step: Step) -> None:
        self.asker, self.step = asker, step

    def run(self, needs: Iterable[tuple[int, int]], again: bool = False) -> None:
        """`needs` holds (target, variable). `again` repeats even the searches that are known."""
        payers: dict[int, int] = {}
        needs = [(target, v) for target, v in needs if again or v not in self]
        for target, variable in needs:
            payers.setdefault(variable, target)
        subjects = [variable for _, variable in needs] if again else sorted(payers)
        self.update(zip(subjects, self.asker.search(self.step, subjects)))
        ledgers = self.asker.ledgers
        for variable, target in payers.items():
            if variable != target and variable in ledgers:
                ledgers[target].add(ledgers.pop(variable))

    def mutual(self, variable: int) -> list[int]:
        return [y for y in self[variable].kept if variable in self[y].kept]


def find_by_topology(asker: BlanketAsker, step: Step, mutual_spouses: bool) -> list[Findings]:
    """`step` finds a variable's possible neighbours. PCMB checks the symmetry of possible spouses too."""
    plan, searches = asker.plan, _Searches(asker, step)
    around = cache(searches.mutual) if mutual_spouses else lambda neighbor: searches[neighbor].kept
    targets, rules = plan.targets, asker.rules
    searches.run((t, t) for t in targets)
    searches.run((t, x) for t in targets for x in [*searches[t].kept, *rules.neighbors(t)])
    findings = [_neighbors(asker, target, searches) for target in targets]
    links = [(row, x) for row, found in enumerate(findings) for x in found.members]
    if mutual_spouses:
        needs = [(targets[row], y) for row, x in links for y in [x, *searches[x].kept]]
        searches.run(needs, again=plan.textbook)

    checks = []
    for row, x in links:
        found, target = findings[row], targets[row]
        for y in sorted({*around(x), *rules.neighbors(x)}.difference(found.members, [target])):
            # For a descendant that only the symmetry check removed, this is the set from its own search.
            log_p, _, given = found.evidence.test_of(y)
            if log_p > asker.log_alpha and x not in given:
                checks.append(_Check(row, x, y, (*given, x)))
    if plan.textbook:  # one neighbour at a time, and a spouse is not asked about again
        for _, turn in groupby(checks, lambda check: check.x):
            _check_spouses(asker, findings, [c for c in turn if c.y not in findings[c.row].shared_children])
    else:
        _check_spouses(asker, findings, checks)
        confirm_spouses(asker, findings)
    for target, found in zip(targets, findings):
        for y, children in found.shared_children.items():
            if rules.required and not any(y in around(x) for x in children):  # joined by knowledge alone
                found.remarks[y] = "unsupported", children[:1]
        for y, x in rules.spouses(target, found.members):
            if x not in found.shared_children.setdefault(y, []):
                found.remarks[y] = "required" if found.shared_children[y] else "unsupported", [x]
                found.shared_children[y].append(x)
        found.members = [*found.members, *found.shared_children]
        found.undecided -= found.shared_children.keys()
    if not plan.textbook:
        put_back(asker, dict(zip(targets, findings)))
    return findings


def _neighbors(asker: BlanketAsker, target: int, searches: _Searches) -> Findings:
    """Keep the candidates whose own search keeps the target, and then let the knowledge have its say."""
    own, rules = searches[target], asker.rules
    neighbors, required = searches.mutual(target), rules.neighbors(target)
    evidence = replace(own.evidence, later={})
    found = Findings([], True, evidence, set(own.undecided), set(own.conditioned))
    for x in own.kept:
        theirs = searches[x]
        found.conditioned.update(theirs.conditioned)
        if theirs.evidence.log_p[target] > own.evidence.log_p[x]:
            evidence.later[x] = theirs.evidence.test_of(target)
        if target in theirs.undecided:
            found.undecided.add(x)
        elif x not in neighbors:
            found.undecided.discard(x)
    for x in required:
        found.remarks[x] = "required" if x in neighbors or x in found.undecided else "unsupported", []
    apart = [x for x in neighbors if asker.plan.constraints and rules.keeps_apart(target, x)]
    found.remarks.update({x: ("forbidden", []) for x in apart})
    found.undecided.difference_update(required, apart)
    found.members = sorted({*neighbors, *required}.difference(apart))
    return found


def _check_spouses(asker: BlanketAsker, findings: list[Findings], checks: list[_Check]) -> None:
    plan, log_alpha, rules = asker.plan, asker.log_alpha, asker.plan.constraints
    for check in checks:
        if len(check.given) > plan.max_depth:
            findings[check.row].remarks.setdefault(check.y, ("too-deep", [check.x]))
    if not (checks := [check for check in checks if len(check.given) <= plan.max_depth]):
        return
    owner, _, others, given = zip(*checks)
    replies = asker.ask_targets("spouses", owner, others, Sets.of(given), range(len(checks)))
    for (row, x, y, z), (log_p, used) in zip(checks, replies.answers[:, [LOG_P, ROWS]].tolist()):
        found = findings[row]
        if log_p > log_alpha:
            found.remarks.setdefault(y, ("no-collider", [x]))
        elif not log_p <= log_alpha:
            found.undecided.add(y)
        elif rules is None or (rules.allows(plan.targets[row], x) and rules.allows(y, x)):
            if y not in found.shared_children or log_p < found.evidence.later[y].log_p:
                found.evidence.later[y] = Tested(log_p, int(used), z)
                found.remarks[y] = "collider", [x]
            found.shared_children.setdefault(y, []).append(x)
        elif y not in found.shared_children:
            found.remarks[y] = "forbidden-collider", [x]
