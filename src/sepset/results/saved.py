"""The saved form of results and blankets. Only this module knows it, and it owns the migrations."""

import base64
import json
import math
from dataclasses import asdict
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
from sepset.results.explanation import EdgeFrequency, RefusedArrow
from sepset.results.membership import REMARKS
from sepset.results.result import Result
from sepset.search.blanket.evidence import Evidence as ColumnEvidence
from sepset.search.blanket.evidence import joined
from sepset.search.evidence import MOST_VARIABLES_SAVED_IN_FULL, PARENTS, STEPS, Evidence, Records, Unrecorded

_FIELDS = ("method", "test", "alpha", "reason", "settings", "warnings")
_NAME_LISTS = ("members", "neighbors", "spouses", "undecided", "variables")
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
    shared = {name: saved[name] for name in _FIELDS} | {
        "cost": Cost.from_dict(saved["cost"]),
        "check": saved["check"] and DataCheck.from_dict(saved["check"]),
        "knowledge": saved["knowledge"] and Knowledge(**saved["knowledge"]),
        "_saved_by": {key: saved[key] for key in envelope("")},
    }
    return (_restored_blanket if saved["kind"] == "blanket" else _restored_result)(saved, shared)


def saved_form(subject: Any) -> dict[str, Any]:
    return {
        **subject._saved_by,
        **{name: getattr(subject, name) for name in _FIELDS},
        "cost": subject.cost.to_dict(),
        "check": subject.check and subject.check.to_dict(),
        "knowledge": asdict(subject.knowledge) if subject.knowledge else None,
        **(_saved_blanket(subject) if isinstance(subject, Blanket) else _saved_result(subject)),
    }


def to_json(subject: Any) -> str:
    """One top-level key per line: short enough to read, and without a line per number."""
    lines = [
        f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}"
        for key, value in saved_form(subject).items()
    ]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _saved_result(result: Result) -> dict[str, Any]:
    graph, frequencies = result.graph, result.frequencies
    return {
        "graph": {"nodes": graph.nodes, "directed": graph.directed, "undirected": graph.undirected},
        "screen": result.screen,
        "screened": result.screened,
        "refused": [refusal._asdict() for refusal in result.refused],
        "frequencies": None
        if frequencies is None
        else [{"pair": pair, **share._asdict()} for pair, share in frequencies.items()],
        "arrows": [[*arrow, *reason] for arrow, reason in result._arrow_reasons.items()],
        "overruled": sorted(result._overruled),
        "evidence": {"variables": result._variables, **_saved_pairs(result._evidence)},
    }


def _restored_result(saved: dict[str, Any], shared: dict[str, Any]) -> Result:
    graph, variables = Graph(**saved["graph"]), tuple(saved["evidence"]["variables"])
    reasons = {(a, b): (rule, tuple(witness)) for a, b, rule, witness in saved["arrows"]}
    if sorted(variables) != sorted(graph.nodes) or reasons.keys() != set(graph.directed):
        raise ValueError("its evidence is not for its graph")
    frequencies = saved["frequencies"]
    if frequencies is not None:
        fields = EdgeFrequency._fields
        frequencies = {tuple(row["pair"]): EdgeFrequency(*(row[f] for f in fields)) for row in frequencies}
    return Result(
        **shared,
        graph=graph,
        screen=saved["screen"],
        screened=tuple((a, b) for a, b in saved["screened"]),
        refused=tuple(RefusedArrow(**row | {"witness": tuple(row["witness"])}) for row in saved["refused"]),
        frequencies=frequencies,
        _variables=variables,
        _evidence=_restored_pairs(saved["evidence"], len(variables)),
        _arrow_reasons=reasons,
        _overruled=frozenset((a, b) for a, b in saved["overruled"]),
    )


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
