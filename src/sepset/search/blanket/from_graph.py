"""Blankets read off the graph with the best score, and then put to the closing test."""

import math
from dataclasses import replace

import numpy as np

from sepset.ci.requests import ROWS, Sets
from sepset.design.design import Design
from sepset.graph.equivalence import topological_order
from sepset.parallel.pool import Pool
from sepset.search.blanket.asker import BlanketAsker
from sepset.search.blanket.evidence import Evidence, Tested
from sepset.search.blanket.findings import Blankets, Findings, Run
from sepset.search.blanket.recheck import closing_alpha, put_back
from sepset.search.fit import Fit
from sepset.search.flexible.closing import drop_seeming_members
from sepset.search.method import REFINE
from sepset.search.plan import Plan
from sepset.search.stages import fit_graph


def search_graph(design: Design, plan: Plan, pool: Pool) -> Blankets:
    graph = fit_graph(design, replace(plan, method=REFINE), pool)
    plan, dag = replace(graph.plan, method=plan.method), _Dag(graph)
    asker = BlanketAsker(plan, graph.testers[0], pool)
    findings = {target: dag.blanket_of(target) for target in plan.targets}
    if plan.constraints is not None:
        for target, found in findings.items():
            _note_knowledge(graph, asker, target, found)
    for found, closing in zip(findings.values(), put_back(asker, findings)):
        found.evidence = replace(closing.evidence, later=found.evidence.later)
        found.undecided = set(closing.undecided)
    drop_seeming_members(graph, findings, pool)
    if not plan.resample:
        _test_the_rest(asker, dag, findings)
    asker.ledgers[plan.targets[0]].add(graph.ledger)
    runs = [Run(found, asker.ledgers[target]) for target, found in findings.items()]
    return Blankets(plan, graph.testers[0], runs, graph.facts)


class _Dag:
    def __init__(self, graph: Fit) -> None:
        assert graph.dag is not None
        self.parents, size = graph.dag, len(graph.dag)
        self.rank = np.argsort(topological_order(self.parents)).tolist()
        self.children: list[list[int]] = [[] for _ in range(size)]
        for effect, causes in enumerate(self.parents):
            for cause in causes:
                self.children[cause].append(effect)
        self._blank = Evidence.blank(size)

    def blanket_of(self, target: int) -> Findings:
        """A spouse is no neighbour, so each shared child is a collider: a child in every equivalent DAG."""
        neighbors = sorted({*self.parents[target], *self.children[target]})
        shared: dict[int, list[int]] = {}
        for child in self.children[target]:
            for spouse in sorted(self.parents[child].difference(neighbors, [target])):
                shared.setdefault(spouse, []).append(child)
        members = [*neighbors, *shared]
        remarks = {spouse: ("co-parent", children[:1]) for spouse, children in shared.items()}
        return Findings(members, True, replace(self._blank, later={}), set(), set(members), shared, remarks)

    def between(self, a: int, b: int) -> set[int]:
        """The set that separates two variables, unless they are neighbours."""
        return self.parents[max(a, b, key=self.rank.__getitem__)] - {a, b}


def _note_knowledge(graph: Fit, asker: BlanketAsker, target: int, found: Findings) -> None:
    """Mark the columns whose place the knowledge decided, and where the data would differ."""
    for y, children in found.shared_children.items():
        if all((y, x) in graph.unsupported for x in children):
            found.remarks[y] = "unsupported", children[:1]
    for why, pairs in (
        ("reversed", graph.resisted),
        ("required", asker.rules.required),
        ("unsupported", graph.unsupported),
        ("forbidden", graph.unexplained),
    ):
        found.remarks |= {b if a == target else a: (why, []) for a, b in pairs if target in (a, b)}


def _test_the_rest(asker: BlanketAsker, dag: _Dag, findings: dict[int, Findings]) -> None:
    """The evidence for the graph's own members, and for the columns too sparse for the closing test."""
    asked = []
    for row, (target, found) in enumerate(findings.items()):
        settled = {target, *found.evidence.later, *found.undecided}
        for y in sorted(set(np.flatnonzero(np.isnan(found.evidence.log_p)).tolist()) - settled):
            asked.append((row, y, sorted(dag.between(target, y).union(found.shared_children.get(y, [])[:1]))))
    if not asked:
        return
    rows, others, sets = zip(*asked)
    blankets = list(findings.values())
    replies = asker.ask_targets("evidence", rows, others, Sets.of(sets), range(len(rows)))
    columns = asker.tester.table.penalised_as or asker.variables
    log_bar = math.log(closing_alpha(asker.plan.alpha, columns))
    for (row, y, given), log_p, used in zip(asked, replies.log_p.tolist(), replies.answers[:, ROWS].tolist()):
        found = blankets[row]
        found.evidence.later[y] = Tested(log_p, int(used), tuple(given))
        if y not in found.members and not log_p > log_bar:
            found.remarks.setdefault(y, ("sparse", []))
