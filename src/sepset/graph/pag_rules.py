"""Zhang's (2008) rules, which turn a PAG's circles into arrowheads and tails.

Rules 5 to 7 serve only selection bias, and are left out. A star is any mark.
"""

from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import combinations

from sepset.graph.mag import Marks
from sepset.graph.marks import ARROWHEAD, CIRCLE, TAIL
from sepset.graph.walk import walk

Pairs = Collection[tuple[int, int]]
Witness = tuple[int, ...]
# By (a, b), for the mark at b: the rule that drew it, and the variables that show it.
Reasons = dict[tuple[int, int], tuple[str, Witness]]


class Rules:
    """Only circles ever change. `is_collider(s, b, c)` judges b on a discriminating path from s to c.

    The `unsure` pairs, each sorted, lack an edge but were not shown independent, so nothing rests on them.
    """

    def __init__(self, marks: Marks, is_collider: Callable[[int, int, int], bool], unsure: Pairs) -> None:
        self.marks, self.is_collider, self.unsure = marks, is_collider, unsure
        self.reasons: Reasons = {}

    def apart(self, a: int, b: int) -> bool:
        return b not in self.marks[a] and ((a, b) if a < b else (b, a)) not in self.unsure

    def draw(self, a: int, b: int, mark: str, rule: str, *witness: int) -> None:
        """Put the mark at b. Without selection bias, a tail has an arrowhead opposite."""
        if self.marks[a][b] == CIRCLE:
            self.marks[a][b], self.reasons[a, b] = mark, (rule, witness)
            if mark == TAIL:
                self.draw(b, a, ARROWHEAD, "opposite")

    def complete(self) -> None:
        while True:
            self._exhaust(self._rules_1_to_4)
            self._route_ends = cache(self._find_route_ends)  # new tails close no route
            if not self._exhaust(self._rules_8_to_10):
                return

    def _exhaust(self, rules: Callable[[int, int], None]) -> bool:
        """Try the rules on every circle until none changes. Return whether any did."""
        marks, at_first, before = self.marks, len(self.reasons), -1
        while before < len(self.reasons):
            before = len(self.reasons)
            for b, ends in enumerate(marks):
                for c in ends:
                    if marks[c][b] == CIRCLE:
                        rules(b, c)
        return before > at_first

    def _causes(self, a: int, b: int) -> bool:
        return self.marks[b].get(a) == TAIL

    def _rules_1_to_4(self, b: int, c: int) -> None:
        """For the circle of b o-* c."""
        marks = self.marks
        into = [a for a in marks[b] if marks[a][b] == ARROWHEAD]
        for a in into:
            if self.apart(a, c):
                return self.draw(c, b, TAIL, "rule 1", a)
        for a in into:
            if marks[c].get(a) == ARROWHEAD and (self._causes(c, a) or self._causes(a, b)):
                return self.draw(c, b, ARROWHEAD, "rule 2", a)
        for a, d in combinations([a for a in into if marks[a].get(c) == CIRCLE], 2):
            if self.apart(a, d):
                return self.draw(c, b, ARROWHEAD, "rule 3", a, d)
        for start in self._discriminating_starts(b, c):
            self.draw(c, b, ARROWHEAD if self.is_collider(start, b, c) else TAIL, "rule 4", start)
            return self.draw(b, c, ARROWHEAD, "rule 4 beyond", start)
        return None

    def _discriminating_starts(self, b: int, c: int) -> Iterator[int]:
        """Each s of a path s *-> a <-> ... <-* b whose inner nodes cause c, where s and c are apart."""
        marks = self.marks
        inner = [a for a, mark in marks[b].items() if mark == ARROWHEAD and self._causes(a, c)]
        for a in inner:
            for d in marks[a]:
                if marks[d][a] == ARROWHEAD and d not in (b, c):
                    if self.apart(d, c):
                        yield d
                    elif marks[a][d] == ARROWHEAD and self._causes(d, c) and d not in inner:
                        inner.append(d)

    def _rules_8_to_10(self, a: int, c: int) -> None:
        """For the circle of a o-> c."""
        marks = self.marks
        if marks[a][c] != ARROWHEAD:
            return None
        causes = {b for b in marks[c] if self._causes(b, c)}
        for b in sorted(causes):
            if self._causes(a, b):
                return self.draw(c, a, TAIL, "rule 8", b)
        firsts = [b for b in marks[a] if b != c and marks[b][a] != ARROWHEAD]
        for b in firsts:
            if self.apart(b, c) and c in self._route_ends(a, b):
                return self.draw(c, a, TAIL, "rule 9", b)
        for b, d in combinations(firsts if len(causes) > 1 else (), 2):
            if self.apart(b, d):
                one, other = self._route_ends(a, b) & causes, self._route_ends(a, d) & causes
                if one and other and len(one | other) > 1:
                    return self.draw(c, a, TAIL, "rule 10", b, d)
        return None

    def _find_route_ends(self, a: int, first: int) -> set[int]:
        """Where the uncovered routes that begin a, first can lead, with no arrowhead against them.

        The search is over steps: listing paths is exponential, and marking nodes as visited loses routes.
        """
        marks = self.marks

        def steps(last: tuple[int, int]) -> list[tuple[int, int]]:
            u, v = last
            return [(v, w) for w in marks[v] if w != u and marks[w][v] != ARROWHEAD and self.apart(u, w)]

        return {v for _, v in walk([(a, first)], steps)}
