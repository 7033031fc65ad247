"""Effects and rankings as JSON."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass

from sepset.effects.record import Answer, Case, Ranking

_NUMBERS = ("estimate", "interval", "per_unit")
_PARTS = (
    "means",
    "risk_ratio",
    "odds_ratio",
    "by",
    "by_p_value",
    "direct",
    "indirect",
    "robustness_value",
    "e_value",
)


def answer_json(answer: Answer, text: str) -> str:
    """The numbers at the top are null where there are several, which each case's `contrasts` holds."""
    single = answer.leading is None or len(answer.leading.contrasts) == 1
    found = {name: getattr(answer, name) for name in ("cause", "outcome", "status", "adjustment")}
    found |= {name: getattr(answer, name) if single else None for name in (*_NUMBERS, *_PARTS)}
    found |= {"by_column": answer.by_column, "through": answer.through, "over_time": answer.course}
    found |= {
        "cases": list(map(_case, answer.cases)),
        "if_missed": answer.if_missed and _case(answer.if_missed),
    }
    return json.dumps(_plain(found | _warnings(answer) | {"text": text}), allow_nan=False)


def ranking_json(ranking: Ranking, text: str) -> str:
    found = {name: getattr(ranking, name) for name in ("outcome", "level", "rows", "drivers")}
    return json.dumps(_plain(found | _warnings(ranking) | {"text": text}), allow_nan=False)


def _warnings(record: Answer | Ranking) -> dict[str, object]:
    return {"warnings": record.warnings, "warning_codes": [notice.code for notice in record.warnings]}


def _case(case: Case) -> dict[str, object]:
    single = len(case.contrasts) == 1
    return vars(case) | {name: getattr(case, name) if single else None for name in _NUMBERS}


def _plain(value: object) -> object:
    """JSON has no infinity, so an interval's open end is null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, frozenset):
        return sorted(value)
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
