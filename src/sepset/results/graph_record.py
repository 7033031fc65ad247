"""The record of a search for a graph."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sepset._errors import InputError, whole_number
from sepset.audit.claims import Basis, Claim, claimed_graph, firm_graph, with_presumptions
from sepset.audit.prior.earliness import Prior
from sepset.audit.weak_links import weak_pairs
from sepset.data.table import Table
from sepset.data.timeline import Step
from sepset.effects.record import Ranking
from sepset.effects.strength import Strength
from sepset.graph.graph import Graph, Pair
from sepset.results.pairs import MIRRORED, EdgeFrequency, EdgeRecord, RefusedArrow, WeakLink, at_lag
from sepset.results.record import RunRecord
from sepset.search.evidence import Evidence, pair_keys

IndexPair = tuple[int, int]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GraphRecord(RunRecord):
    graph: Graph
    screen: str | None
    alpha: float | None
    min_effect: float
    screened: tuple[Pair, ...]
    refused: tuple[RefusedArrow, ...]
    _step: Step = field(default_factory=Step)  # of a series
    _lags: tuple[int, ...]  # of each of `_variables`
    _shares: Mapping[IndexPair, EdgeFrequency] | None
    _evidence: Evidence
    _reasons: Mapping[IndexPair, tuple[str, tuple[int, ...]]]  # the rule behind an arrow, and its witnesses
    _remarks: Mapping[IndexPair, str]  # what to say of a pair, in place of a reason
    _overruled: frozenset[Pair]  # each way round: pairs that the data would join, and the knowledge does not
    _resisted: frozenset[Pair] = frozenset()  # arrows that the data would draw, and the knowledge turns
    _given_claims: tuple[Claim, ...]  # before `_prior` acts on them, in the order of `_edge_records`
    # A live result has its rows, and works out the rest when first wanted. A saved one has only the rest.
    _table: Table | None = None  # as it was searched, with its lags
    _whole: Table | None = None  # as it was read, with any odd rows
    _background: Sequence[tuple[int, int, str]] = ()  # the search's edges that end at no node
    _prior: Prior | None = None
    _saved_firm: Graph | None = None
    _saved_strengths: tuple[Strength, ...] = ()
    _saved_weak_links: tuple[WeakLink, ...] | None = None
    _saved_rankings: Mapping[str, Ranking] = field(default_factory=dict)

    @cached_property
    def claimed(self) -> Graph:
        """The same edges as `graph`, directed only where the direction is known, firm or presumed."""
        return claimed_graph(self.graph, self._claims)

    @cached_property
    def firm(self) -> Graph | None:
        """The same edges, directed only where known or firm and the link recurs. None without refits."""
        if self._saved_firm is not None or self._shares is None or self._table is None:
            return self._saved_firm
        return firm_graph(self.graph, self._claims)

    @cached_property
    def frequencies(self) -> dict[Pair, EdgeFrequency] | None:
        """For every same-time pair that some refit joined, or the graph does; None without refits."""
        if self._shares is None:
            return None
        names, nodes = self._variables, {self._index[name] for name in self.graph.nodes}
        return {(names[a], names[b]): share for (a, b), share in self._shares.items() if {a, b} <= nodes}

    def frequency(self, a: object, b: object, lag: int = 0) -> EdgeFrequency:
        """How often the refits joined `a`, taken `lag` steps earlier, and `b`, and in which direction."""
        if self._shares is None:
            raise InputError("This result has no frequencies. Run the search with bootstrap=100.")
        x, y = self._pair(str(a), str(b), lag) if lag else (self._position(str(a)), self._position(str(b)))
        return self._shares.get((x, y)) or self._shares.get((y, x), EdgeFrequency()).reversed()

    @cached_property
    def weak_links(self) -> tuple[WeakLink, ...]:
        """The pairs without an edge that are still dependent, strongest first."""
        if self._saved_weak_links is not None:
            return self._saved_weak_links
        if self.check is None:
            return ()
        names, lags, index, place = self._variables, self._lags, self._index, self.graph._index
        closed = [*self._marks, *((index[a], index[b]) for a, b in self._overruled)]
        keys = pair_keys(len(names), *np.array(closed, np.int64).reshape(-1, 2).T)
        outcomes = [index[name] for name in self._knowledge_by_name.outcomes if name in index]
        links = []
        for x, y, log_p, strength in weak_pairs(self._evidence, keys, np.array(lags) == 0, outcomes):
            if (lags[x] or lags[y]) and not self.settings.get("time"):  # a dated table shows no delays
                continue
            if names[x] in place and names[y] in place:
                x, y = sorted((x, y), key=lambda v: (-lags[v], place[names[v]]))
                links.append(WeakLink((names[x], names[y]), math.exp(log_p), strength, lags[x]))
        return tuple(links)

    @cached_property
    def _claims(self) -> tuple[Claim, ...]:
        if self._prior is None:
            return self._given_claims
        return with_presumptions(self._given_claims, self._prior.lead, self.graph.is_pag)

    @cached_property
    def _bases(self) -> dict[Pair, Basis]:
        """Of each same-time edge, under both orders of its ends."""
        same_time = [claim for claim in self._claims if not claim.lag]
        return {ends: claim.basis for claim in same_time for ends in (claim[:2], claim[1::-1])}

    @cached_property
    def _strengths(self) -> tuple[Strength, ...]:
        if self._table is None:
            return self._saved_strengths
        from sepset.effects.strengths import edge_strengths  # a saved result need not load the regressions

        edges = []
        for claim in self._claims:
            pair = self._pair(claim.cause, claim.effect, claim.lag)
            # A size follows the claim. A tentative arrow has one too, the way that the data lean.
            edges.append((*pair, self._marks[pair] if claim.basis == "tentative" else claim.kind))
        return edge_strengths(self._table, [*edges, *self._background])[: len(edges)]

    @cached_property
    def _edge_records(self) -> tuple[EdgeRecord, ...]:
        """In the order of the graph's edges, and then of its lagged arrows."""
        strengths = {(s.effect, s.cause, 0): s for s in self._strengths if not s.lag}
        strengths |= {(s.cause, s.effect, s.lag): s for s in self._strengths}
        pairs = [self._pair(claim.cause, claim.effect, claim.lag) for claim in self._claims]
        log_ps = self._evidence.log_p(*np.array(pairs, np.int64).reshape(-1, 2).T).tolist()
        records = []
        for (cause, effect, kind, basis, recurs, lag, _), pair, log_p in zip(self._claims, pairs, log_ps):
            lean, found, as_drawn = self._marks[pair], None, None
            if self._shares is not None and (lag or (cause, effect) not in self._required):
                share = self.frequency(cause, effect, lag)
                found = share.edge
                if not self.graph.is_pag:  # whose shares count -> with o->, and <-> with o-o
                    as_drawn = share.forward if "->" in (kind, lean) else share.undirected
            p_value = None if math.isnan(log_p) or self.check is None else math.exp(log_p)
            strength = strengths.get((cause, effect, lag))
            records.append(
                EdgeRecord(cause, effect, lag, kind, lean, basis, recurs, strength, found, as_drawn, p_value)
            )
        return tuple(records)

    @property
    def _rankings(self) -> Mapping[str, Ranking]:
        """The drivers of the first outcomes, for a report."""
        return self._saved_rankings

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
        """The kind of each of the graph's edges, read from either end."""
        index = self._lagged_index
        edges = [(index[a, 0], index[b, 0], kind) for a, b, kind in self.graph.edges]
        edges += [(index[a, lag], index[b, 0], "->") for a, b, lag in self.graph.lagged]
        forward = {(a, b): kind for a, b, kind in edges}
        return forward | {(b, a): MIRRORED.get(kind, kind) for a, b, kind in edges}

    @cached_property
    def _required(self) -> frozenset[Pair]:
        return frozenset(self._knowledge_by_name.required)

    @cached_property
    def _claim_of(self) -> dict[IndexPair, Claim]:
        pairs = ((self._pair(claim.cause, claim.effect, claim.lag), claim) for claim in self._claims)
        return {ends: claim for pair, claim in pairs for ends in (pair, pair[::-1])}

    @cached_property
    def _weak(self) -> dict[IndexPair, WeakLink]:
        pairs = ((self._pair(*link.pair, link.lag), link) for link in self.weak_links)
        return {ends: link for pair, link in pairs for ends in (pair, pair[::-1])}

    @cached_property
    def _screened(self) -> frozenset[IndexPair]:
        pairs = ((self._index[a], self._index[b]) for a, b in self.screened)
        return frozenset(ends for pair in pairs for ends in (pair, pair[::-1]))
