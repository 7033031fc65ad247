"""From a skeleton and its colliders to arrows: knowledge first, then colliders, then Meek's rules."""

from collections.abc import Iterable
from copy import copy
from itertools import combinations

import numpy as np

from sepset.ci.requests import Sets
from sepset.design.structure import Structure
from sepset.graph.constraints import Constraints
from sepset.graph.meek import apply_rules
from sepset.graph.pdag import Pdag
from sepset.search.colliders import INWARD, KNOWN_INWARD, KNOWN_OUTWARD, OBSTACLES, OPEN, draw_colliders
from sepset.search.evidence import among
from sepset.search.experiments import always_set, shown_by_experiments
from sepset.search.fit import Fit
from sepset.search.oriented import IndexPair, Oriented, Reason
from sepset.search.pag_orientation import orient_pag


class Orientation:
    """`refused` holds each arrow that was wanted and not drawn, with "conflict", "cycle" or "knowledge"."""

    def __init__(self, fit: Fit, constraints: Constraints | None) -> None:
        self.reasons: dict[IndexPair, Reason] = {}
        self.refused: dict[IndexPair, tuple[Reason, str]] = {}
        self.dropped: list[IndexPair] = []  # edges whose one allowed direction would close a cycle
        self.graph = Pdag(fit.evidence.unrecorded.variables, fit.edges)
        if constraints is not None:
            self._obey(constraints, fit)
        for a, b in fit.derived:
            if b in self.graph.undirected[a] and self._accept(a, b, "derived", ()):
                self.graph.direct(a, b)
        self._add_colliders(fit)
        apply_rules(self.graph, self._accept, {*fit.unexplained, *fit.blind, *self.dropped})

    def _obey(self, constraints: Constraints, fit: Fit) -> None:
        allowed = constraints.allowed
        one_way = [
            (a, b) if allowed[a, b] else (b, a) for a, b in fit.edges if allowed[a, b] != allowed[b, a]
        ]
        weakness = fit.evidence.log_p(*np.array(one_way, np.int64).reshape(-1, 2).T)
        for a, b in dict.fromkeys(
            [*constraints.required, *(one_way[i] for i in np.argsort(weakness, kind="stable"))]
        ):
            if self._accept(a, b, "knowledge", ()):
                self.graph.direct(a, b)
            else:
                self.graph.remove(a, b)
                self.dropped.append((min(a, b), max(a, b)))

    def _add_colliders(self, fit: Fit) -> None:
        size = len(self.graph.adjacent)
        colliders = fit.colliders
        blind = np.array([a * size + b for a, b in fit.blind], np.int64)
        colliders = colliders[~among(colliders[:, 0] * size + colliders[:, 2], blind)]
        if fit.dag is not None and not self.reasons:  # one DAG's colliders cannot conflict
            for x, z, y in colliders.tolist():
                for cause, other in ((x, y), (y, x)):
                    if z in self.graph.undirected[cause]:
                        self.graph.direct(cause, z)
                        self.reasons[cause, z] = "collider", (other,)
            return
        edges = [edge for edge in fit.edges if edge not in self.dropped]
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


def overruled_arrows(fit: Fit, constraints: Constraints) -> list[IndexPair]:
    """The arrows that the data alone would draw, and the knowledge forbids."""
    free = Orientation(fit, None).graph.arrows()
    return sorted({(a, b) for a, b in free if not constraints.allowed[a, b]} | set(fit.resisted))


def imposed_colliders(fit: Fit, orientation: Orientation) -> list[tuple[int, int, int]]:
    """The colliders that knowledge draws, though the data say that they are none."""
    graph, found = orientation.graph, set(map(tuple, fit.colliders.tolist()))
    return [
        (x, z, y)
        for z, parents in enumerate(graph.parents)
        for x, y in combinations(sorted(parents), 2)
        if y not in graph.adjacent[x]
        and (x, y) not in fit.unexplained
        and (x, y) not in fit.blind
        and (x, z, y) not in found
        and "knowledge" in (orientation.reasons[x, z][0], orientation.reasons[y, z][0])
    ]


def orient(fit: Fit) -> Oriented:
    """The PAG, or else the CPDAG with the arrows that knowledge and experiments add."""
    if fit.pag is not None:
        return orient_pag(fit, fit.pag)
    known, shown = fit.plan.constraints, shown_by_experiments(fit)
    found = Orientation(fit, _forbidding_the_reverse(shown, fit) if shown else known)
    edges = [(a, b, "->") for a, b in found.graph.arrows()] + [(a, b, "--") for a, b in found.graph.lines()]
    overruled, imposed = [], []
    if known is not None and not fit.plan.resample:
        overruled = overruled_arrows(fit, known)
        imposed = imposed_colliders(fit, Orientation(fit, known) if shown else found)
    causeless = always_set(fit)
    return Oriented(
        edges,
        reasons=found.reasons,
        remarks={arrow: (fact,) for arrow, fact in shown.items()},
        settled={(a, b) for a, b in shown if a in causeless},
        refused=found.refused,
        dropped=found.dropped,
        overruled=overruled,
        imposed=imposed,
    )


def _forbidding_the_reverse(arrows: Iterable[IndexPair], fit: Fit) -> Structure:
    structure = copy(Structure.of(fit.plan.constraints, len(fit.design.source.names)))
    structure.allowed = structure.allowed.copy()
    for a, b in arrows:
        structure.allowed[b, a] = False
    return structure
