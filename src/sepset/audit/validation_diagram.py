"""A user's graph laid over a table's variables, and the independences that it implies for them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sepset.ci.tests.flexible.inquiry import Question
from sepset.design.design import Design
from sepset.graph.equivalence import Parents
from sepset.graph.graph import Graph
from sepset.graph.mag import LinkedDag
from sepset.graph.separation import Member

Arrow = tuple[int, int]


class Node(NamedTuple):
    name: str
    lag: int

    def __str__(self) -> str:
        return f"{self.name} (lag {self.lag})" if self.lag else self.name


def held_fixed(design: Design) -> set[str]:
    """The columns that every test is given, since rows are compared within their values."""
    named = design.table.roles.named
    return {named[role] for role in ("environment", "unit", "time") if role in named}


@dataclass(frozen=True, eq=False)
class Diagram:
    """A DAG whose first variables are `nodes`, which the table has. The others are hidden."""

    nodes: tuple[Node, ...]
    columns: tuple[int, ...]  # each node's variable in the table
    parents: Parents
    drawn: frozenset[Arrow]  # the arrows between nodes whose direction the user gave, within one step of time

    @classmethod
    def of(cls, graph: Graph, design: Design) -> "Diagram":
        """Every graph of a class implies the same, so an undecided edge takes its direction from any one."""
        table, member = design.table, Member(graph)
        lags = [0] * len(table.names) if table.lags is None else table.lags.tolist()
        measured = set(graph.nodes).difference(graph.latent)
        columns = [v for v, name in enumerate(table.names) if name in measured and v not in design.helpers]
        nodes = [Node(table.names[v], lags[v]) for v in columns]
        number = {node: at for at, node in enumerate(nodes)}
        for lag in range(max(lags) + 1):
            for name in sorted(graph.nodes):
                number.setdefault(Node(name, lag), len(number))
        distant_past, fixed = len(number), held_fixed(design)
        parents: Parents = [set() for _ in range(distant_past + 1)]
        for (name, lag), v in number.items():
            parents[v].update(number[Node(cause, lag)] for cause in member.parents[name] - fixed)
        for a, b, kind in graph.edges:
            for lag in range(max(lags) + 1) if kind == "<->" else ():
                for name in (a, b):
                    parents[number[Node(name, lag)]].add(len(parents))
                parents.append(set())
        for cause, effect, delay in graph.lagged:
            for lag in range(max(lags) + 1):
                parents[number[Node(effect, lag)]].add(number.get(Node(cause, lag + delay), distant_past))
        arrows = ((number[Node(a, 0)], number[Node(b, 0)]) for a, b in graph.directed)
        return cls(tuple(nodes), tuple(columns), parents, frozenset(a for a in arrows if max(a) < len(nodes)))

    @cached_property
    def _seen(self) -> LinkedDag:
        return LinkedDag.hiding(self.parents, range(len(self.nodes)))

    def _around(self, a: int, b: int) -> set[int]:
        """What separates b from the other ancestors of the pair."""
        seen = self._seen
        return seen.blanket(b, seen.ancestry[a] | seen.ancestry[b]) if seen.links[b] else seen.parents[b]

    def _question(self, a: int, b: int) -> Question:
        given = frozenset(self.columns[v] for v in self._around(a, b) - {a})
        return Question(self.columns[a], self.columns[b], given)

    def independences(self) -> Iterator[tuple[Arrow, Question]]:
        """One for each pair that some columns separate. Between them they imply all others (Pearl 1988)."""
        order = sorted(self._seen.order, key=lambda v: -self.nodes[v].lag)
        for at, b in enumerate(order):
            for a in () if self.nodes[b].lag else order[:at]:
                if a not in self._around(a, b):
                    yield (a, b), self._question(a, b)

    def arrows(self) -> Iterator[tuple[Arrow, Question]]:
        """Each arrow between columns, with the independence that would hold without it."""
        for b, node in enumerate(self.nodes):
            for a in () if node.lag else sorted(self.parents[b]):
                if a < len(self.nodes):
                    yield (a, b), self._question(a, b)

    def with_arrow(self, a: int, b: int) -> "Diagram | None":
        """In place of any from b to a. None if that would close a cycle, or point back in time."""
        parents = [set(causes) for causes in self.parents]
        parents[a].discard(b)
        if self.nodes[b].lag or LinkedDag(parents).ancestry[a] >> b & 1:
            return None
        parents[b].add(a)
        return replace(self, parents=parents, drawn=self.drawn - {(b, a)})

    def arrows_between(self, a: int, b: int) -> list[Arrow]:
        """The drawn arrows that join a and b through one other node."""
        near_a, near_b = ({v for arrow in self.drawn if end in arrow for v in arrow} for end in (a, b))
        between = (near_a & near_b) - {a, b}
        return sorted(arrow for arrow in self.drawn if between.intersection(arrow) and {a, b} & set(arrow))
