"""The PAG of a DAG with hidden nodes, as marks. It shares no code with sepset, which it judges."""

from graphlib import TopologicalSorter
from itertools import combinations

import numpy as np

NONE, CIRCLE, ARROW, TAIL = range(4)


def ancestry(arcs, seen):
    """Each variable's parents, and its ancestors with itself."""
    parents = {node: set() for node in [*seen, *(node for arc in arcs for node in arc)]}
    for cause, effect in arcs:
        parents[effect].add(cause)
    above = {}
    for node in TopologicalSorter(parents).static_order():
        above[node] = {node}.union(*(above[parent] for parent in parents[node]))
    return parents, above


def mag_of(arcs, seen):
    """The marks of the MAG over `seen`: a pair is joined unless its seen ancestors separate it."""
    parents, above = ancestry(arcs, seen)
    children = {node: {effect for cause, effect in arcs if cause == node} for node in parents}
    marks, unseen = np.zeros((len(seen), len(seen)), int), parents.keys() - set(seen)
    for (i, a), (j, b) in combinations(enumerate(seen), 2):
        inside, reached, stack = above[a] | above[b], {a}, [a]
        while stack:  # through hidden variables only, in the moral graph of the pair's ancestors
            node = stack.pop()
            near = parents[node].union(*(parents[c] | {c} for c in children[node] & inside)) - reached
            reached |= near
            stack += near & unseen
        if b in reached:
            marks[i, j] = TAIL if b in above[a] else ARROW
            marks[j, i] = TAIL if a in above[b] else ARROW
    return marks


def pag_of(mag):
    """The marks that all MAGs equivalent to this one share."""
    marks = np.where(mag != NONE, CIRCLE, NONE)
    for b in range(len(mag)):
        for a, c in combinations(np.flatnonzero(mag[:, b] == ARROW), 2):
            if not mag[a, c]:
                marks[a, b] = marks[c, b] = ARROW
    rules = _Rules(marks, mag)
    rules.exhaust(rules.heads)
    rules.exhaust(rules.tails)
    return np.array(rules.marks)


class _Rules:
    """Zhang's (2008) rules 1 to 4 and 8 to 10. The MAG judges the colliders on discriminating paths."""

    def __init__(self, marks, mag):
        self.marks, self.mag = marks.tolist(), mag
        self.near = [np.flatnonzero(row).tolist() for row in marks]

    def exhaust(self, rule):
        before, circles = None, self._circles()
        while circles != before:
            for b, c in circles:
                if self.marks[c][b] == CIRCLE:
                    rule(b, c)
            before, circles = circles, self._circles()

    def heads(self, b, c):
        """Rules 1 to 4, for the circle at b on its edge to c."""
        m = self.marks
        into = [a for a in self.near[b] if m[a][b] == ARROW]
        closes_cycle = any(m[c][a] == ARROW and TAIL in (m[a][c], m[b][a]) for a in into)
        under_collider = any(not m[a][d] and m[a][c] == m[d][c] == CIRCLE for a, d in combinations(into, 2))
        if any(not m[a][c] for a in into):
            m[c][b], m[b][c] = TAIL, ARROW
        elif closes_cycle or under_collider:
            m[c][b] = ARROW
        elif self._is_discriminated(b, c):
            m[c][b], m[b][c] = self.mag[c, b], ARROW

    def tails(self, a, c):
        """Rules 8 to 10, for a o-> c."""
        m = self.marks
        if m[a][c] != ARROW:
            return
        causes = {b for b in self.near[c] if self._causes(b, c)}
        ends = {b: self._onward(a, b) for b in self.near[a] if b != c and self._may_lead(a, b)}
        through_a_cause = any(self._causes(a, b) for b in causes)
        by_a_detour = any(c in ends[b] and not m[b][c] for b in ends)
        by_two_causes = any(
            not m[b][d] and any(u != v for u in ends[b] & causes for v in ends[d] & causes)
            for b, d in combinations(ends, 2)
        )
        if through_a_cause or by_a_detour or by_two_causes:
            m[c][a] = TAIL

    def _circles(self):
        return [(b, c) for b, near in enumerate(self.near) for c in near if self.marks[c][b] == CIRCLE]

    def _causes(self, a, b):
        return self.marks[a][b] == ARROW and self.marks[b][a] == TAIL

    def _may_lead(self, a, b):
        return self.marks[b][a] != ARROW and self.marks[a][b] != TAIL

    def _is_discriminated(self, b, c):
        m = self.marks
        stack = [a for a in self.near[b] if m[b][a] == ARROW and self._causes(a, c)]
        reached = {b, c, *stack}
        while stack:
            a = stack.pop()
            for d in self.near[a]:
                if d in reached or m[d][a] != ARROW:
                    continue
                if not m[d][c]:
                    return True
                if m[a][d] == ARROW and self._causes(d, c):
                    reached.add(d)
                    stack.append(d)
        return False

    def _onward(self, a, first):
        """The ends of uncovered, possibly directed walks that begin a, first."""
        steps, stack = {(a, first)}, [(a, first)]
        while stack:
            u, v = stack.pop()
            uncovered = (w for w in self.near[v] if w != u and not self.marks[u][w])
            fresh = {(v, w) for w in uncovered if self._may_lead(v, w)} - steps
            steps |= fresh
            stack += fresh
        return {v for _, v in steps}
