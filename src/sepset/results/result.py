"""What `discover` returns."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sepset._errors import InputError, listed, printable
from sepset.graph.graph import Graph, Pair
from sepset.results.explanation import EdgeFrequency, Explanation, RefusedArrow, arrow_reason
from sepset.results.finding import Finding
from sepset.search.evidence import Evidence

if TYPE_CHECKING:
    from sepset.report.picture import Picture


@dataclass(frozen=True, eq=False, repr=False)
class Result(Finding):
    """A graph, with how it was found and the evidence for every pair."""

    graph: Graph
    screen: str | None
    alpha: float | None  # None for `refine`, which weighs a score
    screened: tuple[Pair, ...]  # the pairs that P3PC's screen removed, and the re-check left out
    refused: tuple[RefusedArrow, ...]
    frequencies: dict[Pair, EdgeFrequency] | None  # every pair that some resample joined, or the graph does
    _evidence: Evidence
    _arrow_reasons: dict[Pair, tuple[str, tuple[str, ...]]]
    _overruled: frozenset[Pair]  # each way round: pairs that the data would join, and the knowledge does not

    def explain(self, a: Any, b: Any) -> Explanation:
        """Why two variables are joined or not, and why an edge points as it does."""
        a, b = str(a), str(b)
        x, y = self._position(a), self._position(b)
        if x == y:
            raise InputError(f"explain takes two different variables, not {a!r} twice.")
        tested, edge = self._evidence.test_of(x, y), self._marks.get((a, b))
        names = {self._variables[v] for v in tested.given}
        given = tuple(name for name in self.graph.nodes if name in names)
        p_value = None if math.isnan(tested.log_p) else math.exp(tested.log_p)
        rows = None if math.isnan(tested.rows) or self.test == "oracle" else int(tested.rows)
        test = self.screen if tested.step == "screen" and self.screen else self.test
        untestable = p_value is None and rows is not None
        separating_set = None if edge or untestable or (a, b) in self._overruled else given
        remarks = self._edge_remarks(a, b, edge, p_value) if edge else self._gap_remarks(a, b, p_value)
        remarks += [f"{refusal}." for refusal in self.refused if {refusal.cause, refusal.effect} == {a, b}]
        frequency = self.frequency(a, b) if self.frequencies is not None else None
        return Explanation(a, b, edge, separating_set, given, p_value, rows, test, tuple(remarks), frequency)

    def _edge_remarks(self, a: str, b: str, edge: str, p_value: float | None) -> list[str]:
        cause, effect = (b, a) if edge == "<-" else (a, b)
        remarks = ["The edge stays only because nothing could test it."] if p_value is None else []
        if self.knowledge and (cause, effect) in self.knowledge.required:
            return ["The knowledge requires this arrow."]
        if edge == "--":
            return [*remarks, "The direction is undecided: no collider, rule or knowledge settles it."]
        reason = arrow_reason(cause, effect, *self._arrow_reasons[cause, effect])
        return [*remarks, f"It points this way because {reason}."]

    def _gap_remarks(self, a: str, b: str, p_value: float | None) -> list[str]:
        if (a, b) in self._overruled:
            return ["The data would join them, but the knowledge rules that out."]
        if self.alpha is None and p_value is not None and p_value < 0.05:
            return ["Any dependence left is too weak to pay for an edge in the score."]
        if (a, b) in self.screened or (b, a) in self.screened:
            return ["The large-set screen removed the pair."]
        return []

    def frequency(self, a: Any, b: Any) -> EdgeFrequency:
        """How often the resamples joined a and b, and in which direction."""
        if self.frequencies is None:
            raise InputError("This result has no frequencies. Run the search with bootstrap=100.")
        a, b = (self._variables[self._position(str(name))] for name in (a, b))
        return self.frequencies.get((a, b)) or self.frequencies.get((b, a), EdgeFrequency()).reversed()

    @cached_property
    def _marks(self) -> dict[Pair, str]:
        marks = {pair: "--" for a, b in self.graph.undirected for pair in ((a, b), (b, a))}
        return marks | {
            pair: mark for a, b in self.graph.directed for pair, mark in (((a, b), "->"), ((b, a), "<-"))
        }

    def draw(self, around: Any = None, steps: int = 1) -> "Picture":
        """The graph, or its part within `steps` edges of the variables `around`, to show or to `save`."""
        from sepset.results.outputs import draw

        return draw(self, around, steps)

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the saved form, since live evidence may hold the table and a user's function.
        from sepset.results.saved import restore, saved_form

        return restore, (saved_form(self),)

    def __repr__(self) -> str:
        edges = len(self.graph.directed) + len(self.graph.undirected)
        return f"<Result of {self.method}: {len(self.graph.nodes):,} variables, {edges:,} edges>"

    def __str__(self) -> str:
        graph = self.graph
        edges = [*graph.directed, *graph.undirected]
        lines = str(graph).split("\n")
        if self.frequencies is not None and edges:
            width = max(map(len, lines))
            for i, (a, b) in enumerate(edges):
                share = self.frequency(a, b)
                drawn = share.forward if i < len(graph.directed) else share.undirected
                lines[i] = f"{lines[i]:<{width}}   joined {share.edge:.2f}, as drawn {drawn:.2f}"
        lines.append("")
        joined = {name for edge in edges for name in edge}
        if edges and (alone := [name for name in graph.nodes if name not in joined]):
            lines.append(printable(f"Not joined to any other: {listed(alone)}."))
        lines.append(
            f"Variables: {len(graph.nodes):,}. Arrows (->): {len(graph.directed):,}. "
            f"Edges of undecided direction (--): {len(graph.undirected):,}."
        )
        return "\n".join([*lines, printable(self.reason), f"Cost: {self.cost}."])
