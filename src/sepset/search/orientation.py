"""From a skeleton and its colliders to arrows: knowledge first, then colliders, then Meek's rules."""

from itertools import combinations

import numpy as np

from sepset.ci.requests import Sets
from sepset.graph.constraints import Constraints
from sepset.graph.meek import apply_rules
from sepset.graph.pdag import Pdag
from sepset.search.colliders import INWARD, KNOWN_INWARD, KNOWN_OUTWARD, OBSTACLES, OPEN, draw_colliders
from sepset.search.evidence import among
from sepset.search.plan import Findings, IndexPair, Oriented, Plan, Reason


class Orientation:
    """`refused` holds each arrow that was wanted and not drawn, with "conflict", "cycle" or "knowledge"."""

    def __init__(self, findings: Findings, constraints: Constraints | None) -> None:
        self.reasons: dict[IndexPair, Reason] = {}
        self.refused: dict[IndexPair, tuple[Reason, str]] = {}
        self.dropped: list[IndexPair] = []  # edges whose one allowed direction would close a cycle
        self.graph = Pdag(findings.evidence.unrecorded.variables, findings.edges)
        if constraints is not None:
            self._obey(constraints, findings)
        for a, b in findings.derived:
            if b in self.graph.undirected[a] and self._accept(a, b, "derived", ()):
                self.graph.direct(a, b)
        self._add_colliders(findings)
        apply_rules(self.graph, self._accept, findings.unexplained | findings.blind | set(self.dropped))

    def _obey(self, constraints: Constraints, findings: Findings) -> None:
        allowed = constraints.allowed
        one_way = [
            (a, b) if allowed[a, b] else (b, a) for a, b in findings.edges if allowed[a, b] != allowed[b, a]
        ]
        weakness = findings.evidence.log_p(*np.array(one_way, np.int64).reshape(-1, 2).T)
        for a, b in dict.fromkeys(
            [*constraints.required, *(one_way[i] for i in np.argsort(weakness, kind="stable"))]
        ):
            if self._accept(a, b, "knowledge", ()):
                self.graph.direct(a, b)
            else:
                self.graph.remove(a, b)
                self.dropped.append((min(a, b), max(a, b)))

    def _add_colliders(self, findings: Findings) -> None:
        size = len(self.graph.adjacent)
        colliders = np.asarray(findings.colliders, np.int64).reshape(-1, 3)
        blind = np.array([a * size + b for a, b in findings.blind], np.int64)
        colliders = colliders[~among(colliders[:, 0] * size + colliders[:, 2], blind)]
        if findings.dag is not None and not self.reasons:  # one DAG's colliders cannot conflict
            for x, z, y in colliders.tolist():
                for cause, other in ((x, y), (y, x)):
                    if z in self.graph.undirected[cause]:
                        self.graph.direct(cause, z)
                        self.reasons[cause, z] = "collider", (other,)
            return
        edges = [edge for edge in findings.edges if edge not in self.dropped]
        neighbors = Sets.neighbors(size, *np.array(edges, np.int64).reshape(-1, 2).T)
        owners = neighbors.owners()
        keys = owners * size + neighbors.members  # sorted, so an arrow's entry is found by bisection
        mirror, marks = np.searchsorted(keys, neighbors.members * size + owners), np.full(len(keys), OPEN)
        known = np.searchsorted(keys, [b * size + a for a, b in self.reasons])
        marks[known], marks[mirror[known]] = KNOWN_INWARD, KNOWN_OUTWARD
        wanted = colliders[:, 1:2] * size + colliders[:, ::2]
        pairs = np.searchsorted(keys, wanted[among(wanted, keys).all(axis=1)])
        outcome = np.zeros((len(keys), 2), np.int64)
        draw_colliders(neighbors, mirror, marks, pairs, outcome, np.zeros((4, size), np.int64))
        rows = np.column_stack([neighbors.members, owners, outcome])[(marks == INWARD) | (outcome[:, 1] > 0)]
        for a, b, other, obstacle in zip(*rows.T.tolist()):
            if obstacle:
                self.refused[a, b] = ("collider", (other,)), OBSTACLES[obstacle]
            else:
                self.graph.direct(a, b)
                self.reasons[a, b] = "collider", (other,)

    def _obstacle(self, a: int, b: int) -> str | None:
        if a in self.graph.children[b]:
            return "knowledge" if self.reasons[b, a][0] == "knowledge" else "conflict"
        return "cycle" if self.graph.reaches(b, a) else None

    def _accept(self, a: int, b: int, rule: str, witness: tuple[int, ...]) -> bool:
        if obstacle := self._obstacle(a, b):
            self.refused.setdefault((a, b), ((rule, witness), obstacle))
            return False
        self.reasons[a, b] = (rule, witness)
        self.refused.pop((a, b), None)
        return True


def overruled_arrows(findings: Findings, constraints: Constraints) -> list[IndexPair]:
    """The arrows that the data alone would draw, and the knowledge forbids."""
    free = Orientation(findings, None).graph.arrows()
    return sorted({(a, b) for a, b in free if not constraints.allowed[a, b]} | set(findings.resisted))


def imposed_colliders(findings: Findings, orientation: Orientation) -> list[tuple[int, int, int]]:
    """The colliders that knowledge draws, though the data say that they are none."""
    graph, found = orientation.graph, set(map(tuple, findings.colliders))
    return [
        (x, z, y)
        for z, parents in enumerate(graph.parents)
        for x, y in combinations(sorted(parents), 2)
        if y not in graph.adjacent[x]
        and (x, y) not in findings.unexplained
        and (x, y) not in findings.blind
        and (x, z, y) not in found
        and "knowledge" in (orientation.reasons[x, z][0], orientation.reasons[y, z][0])
    ]


def orient(findings: Findings, plan: Plan) -> Oriented:
    """The CPDAG, with the knowledge's arrows."""
    found = Orientation(findings, plan.constraints)
    edges = [(*arrow, "->") for arrow in found.graph.arrows()] + [
        (*line, "--") for line in found.graph.lines()
    ]
    oriented = Oriented(edges, reasons=found.reasons, refused=found.refused, dropped=found.dropped)
    if plan.constraints is not None and not plan.resample:
        oriented.overruled = overruled_arrows(findings, plan.constraints)
        oriented.imposed = imposed_colliders(findings, found)
    return oriented
