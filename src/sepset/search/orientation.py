"""From a skeleton and its colliders to arrows: knowledge first, then colliders, then Meek's rules."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from sepset.graph.knowledge import Constraints
from sepset.graph.meek import apply_rules
from sepset.graph.pdag import Pdag
from sepset.search.plan import Collider, Findings, IndexPair


class Reason(NamedTuple):
    """Why an arrow was wanted: "knowledge", "collider" or a Meek rule, and the variables that show it."""

    rule: str
    witness: tuple[int, ...]


class Orientation:
    """`refused` holds each arrow that was wanted and not drawn, with "conflict", "cycle" or "knowledge"."""

    def __init__(self, findings: Findings, constraints: Constraints | None) -> None:
        self.reasons: dict[IndexPair, Reason] = {}
        self.refused: dict[IndexPair, tuple[Reason, str]] = {}
        self.dropped: list[IndexPair] = []  # edges whose one allowed direction would close a cycle
        self.graph = Pdag(findings.evidence.rest.variables, findings.edges)
        if constraints is not None:
            self._obey(constraints, findings)
        for collider in findings.colliders:
            self._add_collider(collider)
        apply_rules(self.graph, self._accept, findings.unexplained | set(self.dropped))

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

    def _add_collider(self, collider: Collider) -> None:
        """Draw both arrows or neither: half of a collider that the rest contradicts is usually wrong too."""
        x, z, y = collider
        graph = self.graph
        if x not in graph.adjacent[z] or y not in graph.adjacent[z]:
            return
        wanted = [(a, other) for a, other in ((x, y), (y, x)) if a not in graph.parents[z]]
        obstacle = next(filter(None, (self._obstacle(a, z) for a, _ in wanted if graph.children[z])), None)
        for a, other in wanted:
            if obstacle:
                self.refused.setdefault((a, z), (Reason("collider", (other,)), obstacle))
            else:
                graph.direct(a, z)
                self.reasons[a, z] = Reason("collider", (other,))
                self.refused.pop((a, z), None)

    def _obstacle(self, a: int, b: int) -> str | None:
        if a in self.graph.children[b]:
            return "knowledge" if self.reasons[b, a].rule == "knowledge" else "conflict"
        return "cycle" if self.graph.reaches(b, a) else None

    def _accept(self, a: int, b: int, rule: str, witness: tuple[int, ...]) -> bool:
        if obstacle := self._obstacle(a, b):
            self.refused.setdefault((a, b), (Reason(rule, witness), obstacle))
            return False
        self.reasons[a, b] = Reason(rule, witness)
        self.refused.pop((a, b), None)
        return True


def overruled_arrows(findings: Findings, constraints: Constraints) -> list[IndexPair]:
    """The arrows that the data alone would draw, and the knowledge forbids."""
    free = Orientation(findings, None).graph.arrows()
    return sorted({(a, b) for a, b in free if not constraints.allowed[a, b]} | set(findings.resisted))


def imposed_colliders(findings: Findings, orientation: Orientation) -> list[Collider]:
    """The colliders that knowledge draws, though the data say that they are none."""
    graph, found = orientation.graph, set(findings.colliders)
    return [
        Collider(x, z, y)
        for z, parents in enumerate(graph.parents)
        for x, y in combinations(sorted(parents), 2)
        if y not in graph.adjacent[x]
        and (x, y) not in findings.unexplained
        and (x, z, y) not in found
        and "knowledge" in (orientation.reasons[x, z].rule, orientation.reasons[y, z].rule)
    ]
