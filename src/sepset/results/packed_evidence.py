"""A result's evidence as it is saved: arrays in base64."""

import base64
from typing import Any

import numpy as np

from sepset.ci.requests import Sets
from sepset.search.blanket.evidence import Evidence as ColumnEvidence
from sepset.search.blanket.evidence import joined
from sepset.search.evidence import MOST_VARIABLES_SAVED_IN_FULL, PARENTS, STEPS, Evidence, Records, Unrecorded

_PAIR_ARRAYS = {
    "keys": "<i8",
    "log_p": "<f8",
    "rows": "<u4",
    "steps": "u1",
    "starts": "<u4",
    "members": "<u4",
}
_COLUMN_ARRAYS = {"log_p": "<f8", "rows": "<i4", "set": "<i4", "set_starts": "<i4", "set_members": "<i4"}


def saved_pairs(evidence: Evidence) -> dict[str, Any]:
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


def restored_pairs(saved: dict[str, Any], variables: int) -> Evidence:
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


def saved_columns(evidence: ColumnEvidence) -> dict[str, Any]:
    log_p, rows, which = evidence.log_p.copy(), evidence.rows.copy(), evidence.which.copy()
    for number, (y, tested) in enumerate(evidence.later.items(), len(evidence.sets.starts) - 1):
        log_p[y], rows[y], which[y] = tested.log_p, tested.rows, number
    used = np.union1d(which, [0])
    sets = joined([evidence.sets, Sets.of([tested.given for tested in evidence.later.values()])]).take(used)
    return _packed(_COLUMN_ARRAYS, log_p, rows, np.searchsorted(used, which), *sets)


def restored_columns(saved: dict[str, Any], variables: int) -> ColumnEvidence:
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
