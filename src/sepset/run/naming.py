"""Indices become names here: from a finished run to what the user gets back."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from sepset._saved import envelope
from sepset.audit.account import sentences_of
from sepset.audit.firmness import edge_shares, firm_edges
from sepset.audit.remarks import remarks_of
from sepset.graph.graph import Graph
from sepset.results.pairs import EdgeFrequency, RefusedArrow
from sepset.run.blanket import Blanket
from sepset.run.pipeline import Account, BlanketRun, GraphRun
from sepset.run.result import Result
from sepset.search.blanket.findings import Findings, Scored
from sepset.search.blanket.recheck import closing_alpha
from sepset.search.plan import Plan


def result_of(run: GraphRun) -> Result:
    fit, oriented, plan, study = run.fit, run.oriented, run.fit.plan, run.account.study
    table = fit.testers[0].table
    names, lags = table.names, (0,) * len(table.names) if table.lags is None else tuple(table.lags.tolist())
    nodes = {name: None for name in study.names if name in table.index}

    def graph_of(edges: list[tuple[int, int, str]]) -> Graph:
        edges = [(a, b, kind) for a, b, kind in edges if names[a] in nodes and names[b] in nodes]
        present = [(names[a], names[b], kind) for a, b, kind in edges if not lags[a] and not lags[b]]
        past = [sorted((a, b), key=lags.__getitem__) for a, b, _ in edges if lags[a] or lags[b]]
        lagged = [(names[cause], names[effect], lags[cause]) for effect, cause in past]
        return Graph(nodes, edges=present, lagged=lagged, pag=oriented.pag)

    overruled = [*fit.unexplained, *oriented.dropped]
    shares = edge_shares(oriented, run.refits) if run.refits else {}
    return Result(
        **_shared_fields(run.account, plan, names),
        _saved_by=envelope("graph"),
        graph=graph_of(oriented.edges),
        firm=graph_of(firm_edges(oriented, run.refits, plan.constraints, table)) if run.refits else None,
        screen=plan.screen.name if plan.screen else None,
        alpha=None if plan.method.weighs_score else plan.alpha,
        min_effect=plan.min_effect,
        cost=fit.ledger.cost(run.account.seconds, fit.distinct_tests),
        warnings=list(run.notices),
        screened=tuple(zip(*np.array(names, object)[fit.screened].tolist())),
        refused=tuple(
            RefusedArrow(names[a], names[b], rule, tuple(names[v] for v in witness), obstacle)
            for (a, b), ((rule, witness), obstacle) in oriented.refused.items()
            if not lags[a] and not lags[b]
        ),
        _lags=lags,
        _shares={pair: EdgeFrequency(*share) for pair, share in shares.items()} if run.refits else None,
        _evidence=fit.evidence,
        _reasons=dict(oriented.reasons),
        _remarks=remarks_of(oriented, names),
        _overruled=frozenset((names[a], names[b]) for pair in overruled for a, b in (pair, pair[::-1])),
        _table=fit.design.source.detached() if study.check else None,
        _edges=oriented.edges,
    )


def blankets_of(run: BlanketRun) -> dict[str, Blanket]:
    plan, runs, variables = run.blankets.plan, run.blankets.runs, run.account.study.names
    names, blankets = run.blankets.tester.table.names, {}
    shared = _shared_fields(run.account, plan, names)
    rank = {name: i for i, name in enumerate(variables)}
    for row, (target, (found, ledger, distinct, scored)) in enumerate(zip(plan.targets, runs)):
        members = _strongest_first(found)
        resampled = [each[row] for each in run.refits]
        blankets[names[target]] = Blanket(
            target=names[target],
            **_roles(members, found, names),
            undecided=tuple(sorted([names[y] for y in found.undecided], key=rank.__getitem__)),
            variables=variables,
            **(shared if scored is None else _local_fields(shared, scored, names)),
            _saved_by=envelope("blanket"),
            alpha=closing_alpha(plan.alpha, len(names)) if plan.method.weighs_score else plan.alpha,
            cost=ledger.cost(run.account.seconds / len(runs), distinct),
            warnings=run.notices[row],
            frequencies=_frequencies(members, resampled, names) if resampled else None,
            _evidence=found.evidence,
            _remarks=found.remarks,
        )
    return blankets


def _shared_fields(account: Account, plan: Plan, names: Sequence[str]) -> dict[str, Any]:
    return {
        "method": plan.method.name,
        "test": plan.test.name,
        "reason": account.reason,
        "settings": dict(account.settings),
        "check": account.check,
        "knowledge": account.options.knowledge or None,
        "_variables": names,
    }


def _local_fields(shared: dict[str, Any], scored: Scored, names: Sequence[str]) -> dict[str, Any]:
    """In a wide table, each target has its own part of the columns, and a score that suits that part."""
    settings = {
        "test_settings": scored.test._describe(),
        "selection_test": shared["test"],
        "scored_columns": sorted(names[v] for v in scored.columns),
    }
    reason = " ".join([shared["reason"], *sentences_of(scored.facts)])
    return shared | {"test": scored.test.name, "reason": reason, "settings": shared["settings"] | settings}


def _strongest_first(found: Findings) -> list[int]:
    log_p = {y: found.evidence.log_p_of(y) for y in found.members}
    return sorted(log_p, key=lambda y: (math.inf if math.isnan(log_p[y]) else log_p[y], y))


def _roles(members: list[int], found: Findings, names: Sequence[str]) -> dict[str, Any]:
    children, told = found.shared_children, found.tells_spouses
    spouses = {
        names[y]: tuple([names[x] for x in members if x in children[y]]) for y in members if y in children
    }
    return {
        "members": tuple([names[y] for y in members]),
        "neighbors": tuple([names[y] for y in members if y not in children]) if told else None,
        "spouses": tuple(spouses) if told else None,
        "shared_children": spouses,
    }


def _frequencies(members: list[int], resampled: list[list[int]], names: Sequence[str]) -> dict[str, float]:
    counts = Counter(y for chosen in resampled for y in chosen)
    others = sorted(counts.keys() - set(members), key=lambda y: (-counts[y], y))
    return {names[y]: counts[y] / len(resampled) for y in [*members, *others]}
