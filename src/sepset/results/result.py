"""What `discover` returns."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from sepset._errors import InputError, whole_number
from sepset._notice import emit
from sepset.audit.firmness import FIRM_SHARE
from sepset.audit.weak_links import weak_pairs
from sepset.data.table import Table
from sepset.graph.graph import Graph, Pair
from sepset.graph.knowledge import Knowledge
from sepset.results import summary
from sepset.results.explanation import (
    EdgeFrequency,
    Explanation,
    RefusedArrow,
    WeakLink,
    arrow_reason,
    at_lag,
    pag_meaning,
)
from sepset.results.finding import Finding
from sepset.search.evidence import Evidence, pair_keys
from sepset.search.plan import IndexPair, Reason

if TYPE_CHECKING:
    import pandas

    from sepset.effects.effect import Effect
    from sepset.view.picture import Picture

_REJECTED = 0.05  # a score has no alpha, and a pair with a p-value under this is not called separated
_MIRRORED = {"->": "<-", "o->": "<-o"}


@dataclass(frozen=True, eq=False, repr=False)
class Result(Finding):
    """A graph, with how it was found, how far to trust it, and the evidence for every pair."""

    graph: Graph
    firm: Graph | None  # the same edges, with only the firm arrows directed; None without refits
    screen: str | None
    alpha: float | None  # None for `refine`, which weighs a score
    min_effect: float  # the floor on strength that applied; 0 for none
    screened: tuple[Pair, ...]  # the pairs that P3PC's screen removed, and the re-check left out
    refused: tuple[RefusedArrow, ...]
    _lags: tuple[int, ...]  # of each of `_variables`
    _shares: dict[IndexPair, EdgeFrequency] | None
    _evidence: Evidence
    _reasons: dict[IndexPair, Reason]
    _remarks: dict[IndexPair, str]
    _overruled: frozenset[Pair]  # each way round: pairs that the data would join, and the knowledge does not
    # A live result works these out when they are first wanted, from its rows. A saved one has them.
    _table: Table | None = None
    _edges: list[tuple[int, int, str]] = field(default_factory=list)
    _known: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def frequencies(self) -> dict[Pair, EdgeFrequency] | None:
        """For every same-time pair that some refit joined, or the graph does."""
        if self._shares is None:
            return None
        names, nodes = self._variables, {self._index[name] for name in self.graph.nodes}
        return {(names[a], names[b]): share for (a, b), share in self._shares.items() if {a, b} <= nodes}

    @property
    def weak_links(self) -> tuple[WeakLink, ...]:
        """The pairs without an edge that are still dependent, strongest first."""
        if "weak_links" not in self._known:
            self._known["weak_links"] = self._find_weak_links() if self.check else ()
        return tuple(self._known["weak_links"])

    def _find_weak_links(self) -> tuple[WeakLink, ...]:
        names, lags, index, nodes = self._variables, self._lags, self._index, set(self.graph.nodes)
        closed = [*self._marks, *((index[a], index[b]) for a, b in self._overruled)]
        keys = pair_keys(len(names), *np.array(closed, np.int64).reshape(-1, 2).T)
        outcomes = [index[name] for name in self._spelt_out.outcomes if name in index]
        links = []
        for x, y, log_p, strength in weak_pairs(self._evidence, keys, np.array(lags) == 0, outcomes):
            if {names[x], names[y]} <= nodes:
                x, y = sorted((x, y), key=lambda v: (-lags[v], self.graph._index[names[v]]))
                links.append(WeakLink((names[x], names[y]), math.exp(log_p), strength, lags[x]))
        return tuple(links)

    @property
    def notes(self) -> list[str]:
        """A few sentences on how far to trust the graph."""
        return summary.notes(self)

    @property
    def _strengths(self) -> tuple[Any, ...]:
        if "strengths" not in self._known and self._table is not None:
            from sepset.effects.strengths import edge_strengths

            nodes = set(self.graph.nodes)
            found = edge_strengths(self._table, self._edges)
            self._known["strengths"] = [each for each in found if {each.cause, each.effect} <= nodes]
        return tuple(self._known.get("strengths") or ())

    def strengths(self) -> "pandas.DataFrame":
        """Each edge's sign and size, as a direct effect: a frame with a row for each."""
        from sepset.effects.strength import strengths_frame

        if not self._strengths and (self.graph.edges or self.graph.lagged):
            source = "an oracle has no rows" if self.check is None else "it was saved without them"
            raise InputError(f"This result has no strengths, since {source}. Run the search on the table.")
        return strengths_frame(self._strengths)

    def effect(
        self,
        cause: Any,
        outcome: Any,
        *,
        values: Any = None,
        level: Any = None,
        adjust: Any = None,
        learner: Any = None,
        data: Any = None,
    ) -> "Effect":
        """What happens to `outcome` if `cause` is changed, and what to adjust for.

        values: the cause's two values. level: the outcome's level. adjust: the columns to adjust for, in
        place of the graph's choice. learner: a scikit-learn model. data: the table, for a saved result.
        """
        from sepset.results.effect import effect_of

        options = {"values": values, "level": level, "adjust": adjust, "learner": learner, "data": data}
        found = effect_of(self, cause, outcome, **options)
        emit(found.warnings)
        return found

    def explain(self, a: Any, b: Any, lag: int = 0) -> Explanation:
        """Why a, taken `lag` steps earlier, and b are joined or not, and why an edge points as it does."""
        a, b = str(a), str(b)
        x, y = self._pair(a, b, lag)
        tested, edge = self._evidence.test_of(x, y), self._marks.get((x, y))
        given = tuple(map(self._label, sorted(tested.given, key=self._rank.__getitem__)))
        p_value = None if math.isnan(tested.log_p) else math.exp(tested.log_p)
        rows = None if math.isnan(tested.rows) or self.check is None else int(tested.rows)
        test = self.screen if tested.step == "screen" and self.screen else self.test
        untestable, overruled = p_value is None and rows is not None, not lag and (a, b) in self._overruled
        separating_set = None if edge or untestable or overruled else given
        weak = not edge and p_value is not None and p_value < _REJECTED and (x, y) in self._weak
        dependent = weak or (
            separating_set is not None and self.alpha is None and p_value is not None and p_value < _REJECTED
        )
        remarks = self._edge_remarks(x, y, edge, p_value) if edge else []
        if overruled:
            remarks.append("The data would join them, but the knowledge rules that out.")
        elif weak:
            remarks.append("This is a weak link: the two are dependent, but too weakly to earn an edge.")
        elif dependent:
            remarks.append("Any dependence left is too weak to pay for an edge in the score.")
        elif not edge and (x, y) in self._screened:
            remarks.append("The large-set screen removed the pair.")
        if not edge and (own := self._remarks.get((x, y)) or self._remarks.get((y, x))):
            remarks.append(own)
        remarks += [f"{refusal}." for refusal in self.refused if {*refusal[:2]} == {a, b} and not lag]
        frequency = None if self._shares is None else self.frequency(a, b, lag)
        fields = separating_set, given, p_value, rows, test, tuple(remarks), frequency
        return Explanation(a, b, edge, *fields, lag, dependent, self.graph.is_pag)

    def _edge_remarks(self, x: int, y: int, edge: str, p_value: float | None) -> list[str]:
        kind = next((kind for kind, mirrored in _MIRRORED.items() if mirrored == edge), edge)
        arrow = x, y = (x, y) if kind == edge else (y, x)
        cause, effect = self._label(x), self._label(y)
        if (cause, effect) in self._spelt_out.required:
            return ["The knowledge requires this arrow."]
        remarks = ["The edge stays only because nothing could test it."] if p_value is None else []
        standing = self._standing(cause, effect, kind)
        if self.graph.is_pag:
            remarks.append(pag_meaning(cause, effect, kind, self.check is None or standing == "firm"))
        if own := self._remarks.get(arrow) or self._remarks.get((y, x)):
            remarks.append(own)
        elif self._lags[x]:
            remarks.append("It points this way because causes come before their effects.")
        elif kind == "--":
            remarks.append("The direction is undecided: no collider, rule or knowledge settles it.")
        elif arrow in self._reasons:
            rule, witness = self._reasons[arrow]
            reason = arrow_reason(cause, effect, rule, [*map(self._label, witness)])
            remarks.append(f"It points this way because {reason}.")
        if not self._lags[x] and standing == "tentative":
            remarks.append(
                f"This is {standing}: under {FIRM_SHARE:.0%} of the refits agree, so do not rely on it."
            )
        return remarks

    def _standing(self, a: str, b: str, kind: str) -> str | None:
        """For a same-time edge with an arrowhead, after refits: "firm" or "tentative"."""
        if self.firm is None or not kind.endswith(">"):
            return None
        return "firm" if (a, b, kind) in self._firm_edges else "tentative"

    def frequency(self, a: Any, b: Any, lag: int = 0) -> EdgeFrequency:
        """How often the refits joined a and b, and in which direction."""
        if self._shares is None:
            raise InputError("This result has no frequencies. Run the search with bootstrap=100.")
        x, y = self._pair(str(a), str(b), lag) if lag else (self._position(str(a)), self._position(str(b)))
        return self._shares.get((x, y)) or self._shares.get((y, x), EdgeFrequency()).reversed()

    def _pair(self, a: str, b: str, lag: int) -> IndexPair:
        x, y = self._position(a), self._position(b)
        if whole_number("lag", lag, 0):
            if (a, lag) not in self._lagged_index:
                most = max(self._lags)
                remedy = f"Its largest lag is {most}." if most else "Run the search with time=."
                raise InputError(f"This result has no lag {lag} of {a!r}. {remedy}")
            x = self._lagged_index[a, lag]
        if x == y:
            raise InputError(f"explain takes two different variables, not {a!r} twice.")
        return x, y

    def _label(self, variable: int) -> str:
        return at_lag(self._variables[variable], self._lags[variable])

    @cached_property
    def _lagged_index(self) -> dict[tuple[str, int], int]:
        return {key: i for i, key in enumerate(zip(self._variables, self._lags))}

    @cached_property
    def _index(self) -> dict[str, int]:
        return {name: i for (name, lag), i in self._lagged_index.items() if not lag}

    @cached_property
    def _rank(self) -> list[tuple[int, int]]:
        """The order in which variables are listed."""
        return [(lag, self.graph._index.get(name, -1)) for name, lag in zip(self._variables, self._lags)]

    @cached_property
    def _marks(self) -> dict[IndexPair, str]:
        index = self._lagged_index
        edges = [(index[a, 0], index[b, 0], kind) for a, b, kind in self.graph.edges]
        edges += [(index[a, lag], index[b, 0], "->") for a, b, lag in self.graph.lagged]
        return {(a, b): kind for a, b, kind in edges} | {
            (b, a): _MIRRORED.get(kind, kind) for a, b, kind in edges
        }

    @cached_property
    def _firm_edges(self) -> frozenset[tuple[str, str, str]]:
        edges = self.firm.edges if self.firm else ()
        return frozenset([*edges, *((b, a, kind) for a, b, kind in edges if kind not in _MIRRORED)])

    @cached_property
    def _spelt_out(self) -> Knowledge:
        """The knowledge, without wildcards."""
        return (self.knowledge or Knowledge())._resolved(self.graph.nodes)

    @cached_property
    def _weak(self) -> frozenset[IndexPair]:
        pairs = (self._pair(*link.pair, link.lag) for link in self.weak_links)
        return frozenset(ends for pair in pairs for ends in (pair, pair[::-1]))

    @cached_property
    def _screened(self) -> frozenset[IndexPair]:
        pairs = ((self._index[a], self._index[b]) for a, b in self.screened)
        return frozenset(ends for pair in pairs for ends in (pair, pair[::-1]))

    def draw(self, around: Any = None, steps: int = 1, *, min_strength: float = 0) -> "Picture":
        """The graph, or its part within `steps` edges of the variables `around`, to show or to `save`.

        Edges with a partial correlation under `min_strength` are left out.
        """
        from sepset.results.outputs import draw

        return draw(self, around, steps, min_strength)

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the saved form, since live evidence may hold the table and a user's function.
        from sepset.results.saved import restore, saved_form

        return restore, (saved_form(self),)

    def __repr__(self) -> str:
        edges = len(self.graph.edges) + len(self.graph.lagged)
        return f"<Result of {self.method}: {len(self.graph.nodes):,} variables, {edges:,} edges>"

    def __str__(self) -> str:
        return summary.text(self)
