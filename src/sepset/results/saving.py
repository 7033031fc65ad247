"""The saved form of results and blankets, in the newest format. `opening` reads every format."""

import json
import math
from typing import Any

from sepset._saved import envelope
from sepset._saved_notices import notices_to_dict
from sepset.effects.record import Ranking
from sepset.results.blanket_record import BlanketRecord
from sepset.results.graph_record import GraphRecord
from sepset.results.packed_evidence import saved_columns, saved_pairs

_MOST_ROWS_FOR_DRIVERS = 50_000  # past this, ranking them could take far longer than the search
PLAIN_FIELDS = ("method", "test", "alpha", "reason", "settings")  # saved as they are
CLAIM_FIELDS = ("cause", "effect", "kind", "basis", "recurs", "lag")
BLANKET_NAMES = ("members", "neighbors", "spouses", "undecided", "variables")


def saved_form(found: GraphRecord | BlanketRecord) -> dict[str, Any]:
    return {
        **envelope("graph" if isinstance(found, GraphRecord) else "blanket"),
        "sepset_version": found._version,
        **{name: getattr(found, name) for name in PLAIN_FIELDS},
        **notices_to_dict(found.warnings),
        "cost": found.cost.to_dict(),
        "check": found.check and found.check.to_dict(),
        "knowledge": found.knowledge.to_dict() if found.knowledge else None,
        **(_saved_graph(found) if isinstance(found, GraphRecord) else _saved_blanket(found)),
    }


def to_json(found: GraphRecord | BlanketRecord) -> str:
    """One top-level key per line: short enough to read, and without a line per number."""
    lines = [
        f"{json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in saved_form(found).items()
    ]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _saved_graph(result: GraphRecord) -> dict[str, Any]:
    names, lags, shares = result._variables, result._lags, result._shares

    is_long = result._table is not None and result._table.rows > _MOST_ROWS_FOR_DRIVERS

    def same_time(*variables: int) -> bool:
        return not any(lags[v] for v in variables)

    reasons = [(*arrow, rule, witness) for arrow, (rule, witness) in result._reasons.items()]
    return {
        "graph": result.graph._to_dict(),
        "firm": result.firm and result.firm._to_dict(),
        "claims": [{name: getattr(claim, name) for name in CLAIM_FIELDS} for claim in result._claims],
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
        "resisted": sorted(result._resisted),
        "step": result._step,
        "drivers": [] if is_long else list(map(_saved_ranking, result._rankings.values())),
        "evidence": {"variables": names, **saved_pairs(result._evidence)},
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


def _saved_ranking(ranking: Ranking) -> dict[str, Any]:
    """An interval with no end has a text in its place, such as "inf", since JSON has no such number."""
    drivers = [
        {
            name: str(v) if isinstance(v, float) and not math.isfinite(v) else v
            for name, v in driver._asdict().items()
        }
        for driver in ranking.drivers
    ]
    return vars(ranking) | {"drivers": drivers, **notices_to_dict(ranking.warnings)}


def _saved_blanket(blanket: BlanketRecord) -> dict[str, Any]:
    return {
        "target": blanket.target,
        **{name: getattr(blanket, name) for name in BLANKET_NAMES},
        "shared_children": blanket.shared_children,
        "strengths": {name: s if math.isfinite(s) else None for name, s in blanket.strengths.items()},
        "frequencies": blanket.frequencies,
        "evidence": {
            "variables": blanket._variables,
            "remarks": [[y, *remark] for y, remark in sorted(blanket._remarks.items())],
            **saved_columns(blanket._evidence),
        },
    }
