"""The saved form of results and blankets. Only this module knows it, and it owns the migrations."""

import base64
import json
import math
from typing import Any

import numpy as np

from sepset._errors import InputError
from sepset._files import FilePath
from sepset._saved import envelope, read_saved
from sepset.ci.cost import Cost
from sepset.ci.requests import Sets
from sepset.data.check.record import DataCheck
from sepset.graph.graph import Graph
from sepset.graph.knowledge import Knowledge
from sepset.results.blanket import Blanket
from sepset.results.explanation import ARROW_REASONS, EdgeFrequency, RefusedArrow, WeakLink
from sepset.results.membership import REMARKS
from sepset.results.result import Result
from sepset.search.blanket.evidence import Evidence as ColumnEvidence
from sepset.search.blanket.evidence import joined
from sepset.search.evidence import MOST_VARIABLES_SAVED_IN_FULL, PARENTS, STEPS, Evidence, Records, Unrecorded

_FIELDS = ("method", "test", "alpha", "reason", "settings", "warnings")
_NAME_LISTS = ("members", "neighbors", "spouses", "undecided", "variables")
# The migration: what version 2 added, as a version 1 file is taken to have it.
_ADDED_IN_2: dict[str, Any] = {
    "firm": None,
    "strengths": [],
    "weak_links": None,
    "min_effect": 0,
    "remarks": [],
    "lagged_evidence": None,
}
_PAIR_ARRAYS = {
    "keys": "<i8",
    "log_p": "<f8",
    "rows": "<u4",
    "steps": "u1",
    "starts": "<u4",
    "members": "<u4",
}
_COLUMN_ARRAYS = {"log_p": "<f8", "rows": "<i4", "set": "<i4", "set_starts": "<i4", "set_members": "<i4"}


def load(path: FilePath) -> Any:
    """The Result or Blanket that `save` wrote to this JSON file."""
    saved = read_saved(path)
    try:
        return restore(saved)
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(
            f"{str(path)!r} is damaged or incomplete ({type(error).__name__}: {error}). Run the search again."
        ) from None


def restore(saved: dict[str, Any]) -> Any:
    if saved["format_version"] == 1:
        saved = _ADDED_IN_2 | saved
    shared = {name: saved[name] for name in _FIELDS} | {
        "cost": Cost.from_dict(saved["cost"]),
        "check": saved["check"] and DataCheck.from_dict(saved["check"]),
        "knowledge": saved["knowledge"] and Knowledge.from_dict(saved["knowledge"]),
        "_saved_by": {key: saved[key] for key in envelope("")},
    }
    return (_restored_blanket if saved["kind"] == "blanket" else _restored_result)(saved, shared)


def saved_form(subject: Any) -> dict[str, Any]:
    """What was opened from an older version is saved in that version again."""
    saved = {
        **subject._saved_by,
        **{name: getattr(subject, name) for name in _FIELDS},
        "cost": subject.cost.to_dict(),
        "check": subject.check and subject.check.to_dict(),
        "knowledge": subject.knowledge.to_dict() if subject.knowledge else None,
        **(_saved_blanket(subject) if isinstance(subject, Blanket) else _saved_result(subject)),
    }
    if saved["format_version"] > 1:
        return saved
    saved["knowledge"] = saved["knowledge"] and {
        key: getattr(subject.knowledge, key) for key in ("tiers", "forbidden", "required")
    }
    return {
        key: value
        for key, value in saved.items()
        if key not in _ADDED_IN_2 or (key, saved["kind"]) == ("strengths", "blanket")
    }


def to_json(subject: Any) -> str:
    """One top-level key per line: short enough to read, and without a line per number."""
    lines = [
        f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}"
        for key, value in saved_form(subject).items()
    ]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _saved_result(result: Result) -> dict[str, Any]:
    names, lags, shares = result._variables, result._lags, result._shares

    def same_time(*variables: int) -> bool:
        return not any(lags[v] for v in variables)

    reasons = [(*arrow, rule, witness) for arrow, (rule, witness) in result._reasons.items()]
    return {
        "graph": result.graph._to_dict(),
        "firm": result.firm and result.firm._to_dict(),
        "strengths": [strength._asdict() for strength in result._strengths],
        "weak_links": [link._asdict() for link in result.weak_links],
        "min_effect": result.min_effect,
        "screen": result.screen,
        "screened": result.screened,
        "refused": [refusal._asdict() for refusal in result.refused],
        "frequencies": None
        if shares is None
        else [
            {"pair": (names[a], names[b]), **s._asdict()} for (a, b), s in shares.items() if same_time(a, b)
        ],
        "arrows": [
            [names[a], names[b], rule, [names[v] for v in witness]]
            for a, b, rule, witness in reasons
            if same_time(a, b, *witness)
        ],
        "overruled": sorted(result._overruled),
        "evidence": {"variables": names, **_saved_pairs(result._evidence)},
        "remarks": [[*pair, remark] for pair, remark in result._remarks.items()],
        "lagged_evidence": {
            "lags": lags,
            "arrows": [reason for reason in reasons if not same_time(*reason[:2], *reason[3])],
            "frequencies": [
                [*pair, *share] for pair, share in (shares or {}).items() if not same_time(*pair)
            ],
        }
        if any(lags)
        else None,
    }


def _restored_result(saved: dict[str, Any], shared: dict[str, Any]) -> Result:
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
    known: dict[str, Any] = {"strengths": saved["strengths"] and _restored_strengths(saved["strengths"])}
    if saved["weak_links"] is not None:
        known["weak_links"] = [WeakLink(**row | {"pair": tuple(row["pair"])}) for row in saved["weak_links"]]
    result = Result(
        **shared,
        graph=graph,
        firm=saved["firm"] and Graph._from_dict(saved["firm"]),
        min_effect=float(saved["min_effect"]),
        screen=saved["screen"],
        screened=tuple((a, b) for a, b in saved["screened"]),
        refused=tuple(RefusedArrow(**row | {"witness": tuple(row["witness"])}) for row in saved["refused"]),
        _variables=names,
        _lags=tuple(past["lags"]),
        _shares=shares,
        _evidence=_restored_pairs(saved["evidence"], len(names)),
        _reasons=reasons,
        _remarks={(a, b): str(remark) for a, b, remark in saved["remarks"]},
        _overruled=frozenset((a, b) for a, b in saved["overruled"]),
        _known=known,
    )
    explained = {*reasons, *result._remarks}
    if (
        not index.keys() >= set(graph.nodes)
        or not all(rule in ARROW_REASONS for rule, _ in reasons.values())
        or not (
            graph.is_pag
            or all(
                pair in explained or result._lags[pair[0]]
                for pair, kind in result._marks.items()
                if kind == "->"
            )
        )
    ):
        raise ValueError("its evidence is not for its graph")
    return result


def _restored_strengths(rows: list[dict[str, Any]]) -> list[Any]:
    from sepset.effects.strength import Strength

    return [Strength(**{name: _tuples(value) for name, value in row.items()}) for row in rows]


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def _saved_blanket(blanket: Blanket) -> dict[str, Any]:
    return {
        "target": blanket.target,
        **{name: getattr(blanket, name) for name in _NAME_LISTS},
        "shared_children": blanket.shared_children,
        "strengths": {name: s if math.isfinite(s) else None for name, s in blanket.strengths.items()},
        "frequencies": blanket.frequencies,
        "evidence": {
            "variables": blanket._variables,
            "remarks": [[y, *remark] for y, remark in sorted(blanket._remarks.items())],
            **_saved_columns(blanket._evidence),
        },
    }


def _restored_blanket(saved: dict[str, Any], shared: dict[str, Any]) -> Blanket:
    order = tuple(saved["evidence"]["variables"])
    lists: dict[str, Any] = {k: None if saved[k] is None else tuple(saved[k]) for k in _NAME_LISTS}
    remarks = {y: (why, list(witness)) for y, why, witness in saved["evidence"]["remarks"]}
    if (
        sorted(order) != sorted(lists["variables"])
        or not {saved["target"], *lists["members"], *lists["undecided"]} <= set(order)
        or not all(why in REMARKS and all(0 <= x < len(order) for x in xs) for why, xs in remarks.values())
        or (saved["frequencies"] is not None and not set(lists["members"]) <= set(saved["frequencies"]))
        or not 0 < saved["alpha"] < 1
    ):
        raise ValueError("its evidence is not for its members")
    return Blanket(
        **shared,
        _variables=order,
        target=saved["target"],
        **lists,
        shared_children={name: tuple(children) for name, children in saved["shared_children"].items()},
        frequencies=saved["frequencies"],
        _evidence=_restored_columns(saved["evidence"], len(order)),
        _remarks=remarks,
    )


def _saved_pairs(evidence: Evidence) -> dict[str, Any]:
    records, others = evidence.records, evidence.unrecorded
    rest: dict[str, Any] = {"given": others.given, "log_p": None, "rows": None}
    if others.parents is not None and others.rank is not None:
        rest |= {
            "parents": list(map(others.parents.at, range(others.variables))),
            "rank": others.rank.tolist(),
        }
    if others.variables <= MOST_VARIABLES_SAVED_IN_FULL:
        log_p, rows = others.values(*np.triu_indices(others.variables, 1)).T
        rest |= {
            "log_p": _pack(log_p, "<f8"),
            "rows": _pack(rows[:1] if (rows == rows[:1]).all() else rows, "<u4"),
        }
    return {"records": _packed(_PAIR_ARRAYS, *records[:4], *records.sets), "rest": rest}


def _restored_pairs(saved: dict[str, Any], variables: int) -> Evidence:
    keys, log_p, rows, steps, *sets = (_unpack(saved["records"][name], t) for name, t in _PAIR_ARRAYS.items())
    starts, members = (field.astype(np.int64) for field in sets)
    fits = len(keys) == len(log_p) == len(rows) == len(steps) == len(starts) - 1
    if not fits or (members >= variables).any() or (steps >= len(STEPS)).any():
        raise ValueError("its evidence does not fit together")
    rest, stored = saved["rest"], None
    if rest["log_p"] is not None:
        stored = np.empty((variables * (variables - 1) // 2, 2))
        stored[:, 0], stored[:, 1] = _unpack(rest["log_p"], "<f8"), _unpack(rest["rows"], "<u4")
    dag = (Sets.of(rest["parents"]), np.array(rest["rank"])) if rest["given"] == PARENTS else (None, None)
    unrecorded = Unrecorded(rest["given"], variables, stored, None, *dag)
    return Evidence(Records(keys, log_p, rows, steps, Sets(starts, members)), unrecorded)


def _saved_columns(evidence: ColumnEvidence) -> dict[str, Any]:
    log_p, rows, which = evidence.log_p.copy(), evidence.rows.copy(), evidence.which.copy()
    for number, (y, tested) in enumerate(evidence.later.items(), len(evidence.sets.starts) - 1):
        log_p[y], rows[y], which[y] = tested.log_p, tested.rows, number
    used = np.union1d(which, [0])
    sets = joined([evidence.sets, Sets.of([tested.given for tested in evidence.later.values()])]).take(used)
    return _packed(_COLUMN_ARRAYS, log_p, rows, np.searchsorted(used, which), *sets)


def _restored_columns(saved: dict[str, Any], variables: int) -> ColumnEvidence:
    log_p, rows, which, starts, members = (_unpack(saved[name], t) for name, t in _COLUMN_ARRAYS.items())
    if not (
        len(log_p) == len(rows) == len(which) == variables
        and not (log_p > 0).any()
        and np.all((which >= 0) & (which < len(starts) - 1))
        and np.all((members >= 0) & (members < variables))
        and np.all(np.diff(starts, prepend=0) >= 0)
        and starts[-1] == len(members)
    ):
        raise ValueError("its evidence is not for its variables")
    return ColumnEvidence(log_p, rows, which, Sets(starts, members))


def _packed(dtypes: dict[str, str], *arrays: np.ndarray) -> dict[str, str]:
    return {name: _pack(values, dtype) for (name, dtype), values in zip(dtypes.items(), arrays)}


def _pack(values: np.ndarray, dtype: str) -> str:
    """Base64 of the values as `dtype`. Unlike JSON's numbers it is compact and holds NaN and -inf."""
    return base64.b64encode(np.ascontiguousarray(values, dtype).tobytes()).decode()


def _unpack(text: str, dtype: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text, validate=True), dtype)
