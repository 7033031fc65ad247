"""Indices become names here: from a finished run to what the user gets back."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sepset.audit.account import sentences_of
from sepset.audit.claims import Claim
from sepset.audit.firmness import claims_of, edge_shares
from sepset.audit.prior.earliness import Prior
from sepset.audit.remarks import remarks_of
from sepset.data.timeline import Step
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

    shown = [edge for edge in oriented.edges if names[edge[0]] in nodes and names[edge[1]] in nodes]
    if study.found_time:  # the user asked for a plain graph
        shown = [(a, b, kind) for a, b, kind in shown if not lags[a] and not lags[b]]
    claims = claims_of(fit, replace(oriented, edges=shown), run.refits, exact=study.check is None)
    graph = Graph(
        nodes,
        edges=[(names[a], names[b], kind) for a, b, kind in shown if not lags[a] and not lags[b]],
        lagged=[(claim.cause, claim.effect, claim.lag) for claim in claims if claim.lag],
        pag=oriented.pag,
    )
    overruled = [(a, b) for a, b in (*fit.unexplained, *oriented.dropped) if not lags[a] and not lags[b]]
    shares = edge_shares(oriented, run.refits) if run.refits else {}
    return Result(
        **_shared_fields(run.account, plan, names),
        **_live_fields(run),
        graph=graph,
        _given_claims=_in_order(claims, graph),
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
        _resisted=frozenset(
            (names[a], names[b]) for a, b in oriented.overruled if not lags[a] and not lags[b]
        ),
        _background=sorted(set(oriented.edges) - set(shown)),
    )


def _in_order(claims: list[Claim], graph: Graph) -> tuple[Claim, ...]:
    """That of the graph's edges and lagged arrows, so that it does not follow the search's order."""
    by_ends = {(claim.cause, claim.effect, claim.lag): claim for claim in claims}
    ordered = []
    for a, b, kind in graph.edges:
        claim = by_ends.get((a, b, 0)) or by_ends[b, a, 0]
        has_lean = claim.kind == "o->" or kind in ("->", "o->")
        ordered.append(claim if has_lean else claim._replace(cause=a, effect=b))
    return (*ordered, *(by_ends[arc] for arc in graph.lagged))


def _live_fields(run: GraphRun) -> dict[str, Any]:
    """The rows, kept apart from the user's own, which may change later."""
    study, searched = run.account.study, run.fit.design.source
    if study.check is None:
        return {}
    table = searched.detached()
    whole = table if study.whole is searched else study.whole.detached()
    labels = study.source.labels if study.source else {}
    return {
        "_table": table,
        "_whole": whole,
        "_prior": Prior(whole, labels) if run.account.options.presume else None,
        "_step": whole.roles.timeline.step if whole.roles.timeline else Step(),
    }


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
