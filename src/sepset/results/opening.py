"""From the saved form, in any format, back to a record. Only this module knows the older formats."""

from dataclasses import replace
from typing import Any, TypeVar, get_args

from sepset._saved_notices import notices_from_dict
from sepset.audit.claims import Basis, Claim
from sepset.ci.cost import Cost
from sepset.data.check.record import DataCheck
from sepset.data.timeline import Step
from sepset.effects.record import Driver, Ranking
from sepset.effects.strength import Strength
from sepset.graph.graph import MARKS, Graph
from sepset.graph.knowledge import Knowledge
from sepset.results.blanket_record import BlanketRecord
from sepset.results.graph_record import GraphRecord
from sepset.results.older_claims import older_claims
from sepset.results.packed_evidence import restored_columns, restored_pairs
from sepset.results.pairs import EdgeFrequency, RefusedArrow, WeakLink
from sepset.results.saving import BLANKET_NAMES, CLAIM_FIELDS, PLAIN_FIELDS

Saved = dict[str, Any]
G = TypeVar("G", bound=GraphRecord)
B = TypeVar("B", bound=BlanketRecord)

# What each format added, as a file in an earlier one is taken to have it.
_ADDED: dict[int, Saved] = {
    2: {
        "firm": None,
        "strengths": [],
        "weak_links": None,
        "min_effect": 0,
        "remarks": [],
        "lagged_evidence": None,
    },
    3: {"claims": None, "resisted": [], "step": [], "drivers": []},
}


def _completed(saved: Saved) -> Saved:
    for version, added in _ADDED.items():
        if saved["format_version"] < version:
            saved = added | saved
    return saved


def _shared_fields(saved: Saved) -> dict[str, Any]:
    return {name: saved[name] for name in PLAIN_FIELDS} | {
        "warnings": list(notices_from_dict(saved)),
        "cost": Cost.from_dict(saved["cost"]),
        "check": saved["check"] and DataCheck.from_dict(saved["check"]),
        "knowledge": saved["knowledge"] and Knowledge.from_dict(saved["knowledge"]),
        "_version": str(saved["sepset_version"]),
    }


def restored_graph(record: type[G], saved: Saved) -> G:
    saved = _completed(saved)
    graph, names = Graph._from_dict(saved["graph"]), tuple(saved["evidence"]["variables"])
    past = saved["lagged_evidence"] or {"lags": [0] * len(names), "arrows": [], "frequencies": []}
    index = {name: i for i, (name, lag) in enumerate(zip(names, past["lags"], strict=True)) if not lag}
    reasons = {
        (index[a], index[b]): (rule, tuple(index[v] for v in witness))
        for a, b, rule, witness in saved["arrows"]
    }
    reasons |= {(a, b): (rule, tuple(witness)) for a, b, rule, witness in past["arrows"]}
    shares = None
    if saved["frequencies"] is not None:
        shares = {
            (index[row["pair"][0]], index[row["pair"][1]]): EdgeFrequency(
                *(row[f] for f in EdgeFrequency._fields)
            )
            for row in saved["frequencies"]
        }
        shares |= {(a, b): EdgeFrequency(*share) for a, b, *share in past["frequencies"]}
    weak_links = None
    if saved["weak_links"] is not None:
        weak_links = tuple(WeakLink(**row | {"pair": tuple(row["pair"])}) for row in saved["weak_links"])
    result = record(
        **_shared_fields(saved),
        graph=graph,
        _saved_firm=saved["firm"] and Graph._from_dict(saved["firm"]),
        min_effect=float(saved["min_effect"]),
        screen=saved["screen"],
        screened=tuple((a, b) for a, b in saved["screened"]),
        refused=tuple(RefusedArrow(**row | {"witness": tuple(row["witness"])}) for row in saved["refused"]),
        _variables=names,
        _lags=tuple(past["lags"]),
        _shares=shares,
        _evidence=restored_pairs(saved["evidence"], len(names)),
        _reasons=reasons,
        _remarks={(a, b): str(remark) for a, b, remark in saved["remarks"]},
        _overruled=frozenset((a, b) for a, b in saved["overruled"]),
        _saved_strengths=tuple(Strength(**row) for row in saved["strengths"]),
        _saved_weak_links=weak_links,
        _saved_rankings={row["outcome"]: _restored_ranking(row) for row in saved["drivers"]},
        _step=Step(*saved["step"]),
        _resisted=frozenset((a, b) for a, b in saved["resisted"]),
        _given_claims=tuple(Claim(*(row[name] for name in CLAIM_FIELDS)) for row in saved["claims"] or ()),
    )
    if saved["claims"] is None:
        result = replace(result, _given_claims=older_claims(result))
    _check_graph(result)
    return result


def _restored_ranking(saved: Saved) -> Ranking:
    drivers = []
    for row in saved["drivers"]:
        numbers = {name: float(row[name]) for name in ("estimate", "low", "high") if row[name] is not None}
        drivers.append(Driver(**row | numbers))
    fields = {name: value for name, value in saved.items() if name != "notices"}
    fields |= {"drivers": tuple(drivers), "warnings": notices_from_dict(saved)}
    return Ranking(**fields)


def _check_graph(result: GraphRecord) -> None:
    graph, claims = result.graph, result._claims
    arrows = [pair for pair, kind in result._marks.items() if kind == "->" and not result._lags[pair[0]]]
    if not result._index.keys() >= set(graph.nodes) or not (
        graph.is_pag or set(arrows) <= {*result._reasons, *result._remarks}
    ):
        raise ValueError("its evidence is not for its graph")
    drawn = [({a, b}, 0) for a, b, _ in graph.edges] + [({a, b}, lag) for a, b, lag in graph.lagged]
    if [({claim.cause, claim.effect}, claim.lag) for claim in claims] != drawn or not all(
        claim.basis in get_args(Basis) and claim.kind in MARKS for claim in claims
    ):
        raise ValueError("its claims are not for its graph")


def restored_blanket(record: type[B], saved: Saved) -> B:
    order = tuple(saved["evidence"]["variables"])
    lists: dict[str, Any] = {k: None if saved[k] is None else tuple(saved[k]) for k in BLANKET_NAMES}
    remarks = {y: (why, list(witness)) for y, why, witness in saved["evidence"]["remarks"]}
    if (
        not set(lists["variables"]) <= set(order)  # which may end in variables of the background
        or not {saved["target"], *lists["members"], *lists["undecided"]} <= set(order)
        or not all(0 <= x < len(order) for _, witness in remarks.values() for x in witness)
        or (saved["frequencies"] is not None and not set(lists["members"]) <= set(saved["frequencies"]))
        or not 0 < saved["alpha"] < 1
    ):
        raise ValueError("its evidence is not for its members")
    return record(
        **_shared_fields(saved),
        _variables=order,
        target=saved["target"],
        **lists,
        shared_children={name: tuple(children) for name, children in saved["shared_children"].items()},
        frequencies=saved["frequencies"],
        _evidence=restored_columns(saved["evidence"], len(order)),
        _remarks=remarks,
    )
