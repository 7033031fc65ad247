"""A result as the plain records that `report` draws."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sepset.ci.cost import Cost
from sepset.graph.graph import Pair
from sepset.report.page import Run
from sepset.report.scene import P_KEYS, Key, Scene, graph_scene, share_keys, width_of_p, width_of_share

_MOST_LISTED = 200
_SET_SIZES = ("nothing", "1 variable", "2 variables", "3 variables", "4 or more")


def result_scene(result: Any) -> Scene:
    widths, keys = _confidence(result)
    scene = graph_scene(result.graph, widths)
    tiers = enumerate(result.knowledge.tiers if result.knowledge else (), 1)
    rows = tuple((f"Tier {number}", tier) for number, tier in tiers)
    return replace(scene, legend=scene.legend + [keys] * bool(widths), rows=rows)


def _confidence(result: Any) -> tuple[dict[Pair, float], list[Key]]:
    if result.frequencies is not None:
        edges = [*result.graph.directed, *result.graph.undirected]
        widths = {edge: width_of_share(result.frequency(*edge).edge) for edge in edges}
        return widths, share_keys("an edge", result.settings["bootstrap"])
    widths = {edge: width_of_p(p) for edge, p in weakest_p_values(result).items()}
    return widths, [Key("", "Width is the edge's weakest test, not the size of the effect:"), *P_KEYS]


def weakest_p_values(result: Any) -> dict[Pair, float | None]:
    """For each edge; None where nothing could test it. An oracle has no p-values."""
    edges = [*result.graph.directed, *result.graph.undirected]
    if result.test == "oracle" or not edges:
        return {}
    x, y = np.array([(result._index[a], result._index[b]) for a, b in edges]).T
    log_p = result._evidence.log_p(x, y).tolist()
    return {edge: None if math.isnan(value) else math.exp(value) for edge, value in zip(edges, log_p)}


def run_of(result: Any, *origin: str | None) -> Run:
    told = result._saved_by["sepset_version"], result.reason, result.warnings, result.check
    return Run(*told, _settings(result), _cost(result.cost), *origin)


def _settings(result: Any) -> dict[str, str]:
    settings = {name: getattr(result, name, None) for name in ("target", "method", "test", "screen", "alpha")}
    settings |= result.settings
    if knowledge := getattr(result, "knowledge", None):
        settings |= {f"tier {i}": tier for i, tier in enumerate(knowledge.tiers, 1)}
        settings |= {"forbidden": [f"{a} → {b}" for a, b in knowledge.forbidden]}
        settings |= {"required": [f"{a} → {b}" for a, b in knowledge.required]}
    return {name: _spelled(value) for name, value in settings.items() if value not in (None, {}, [], ())}


def _spelled(value: Any) -> str:
    if isinstance(value, Mapping):
        value = [f"{name} = {item}" for name, item in value.items()]
    if isinstance(value, list | tuple):
        more = f" and {len(value) - _MOST_LISTED:,} more" if len(value) > _MOST_LISTED else ""
        return ", ".join(map(str, value[:_MOST_LISTED])) + more
    return ("no", "yes")[value] if isinstance(value, bool) else str(value)


def _cost(cost: Cost) -> dict[str, str]:
    sizes: Counter[str] = Counter()
    for size, count in cost.by_size.items():
        sizes[_SET_SIZES[min(size, len(_SET_SIZES) - 1)]] += count
    counts = {
        "passes over the data": cost.data_passes,
        "tests": cost.tests,
        **{f"… given {size}": count for size, count in sizes.items()},
        **{f"… in phase {name}": count for name, count in cost.by_phase.items() if count < cost.tests},
        **{f"… by {name}": count for name, count in cost.by_test.items() if count < cost.tests},
        **({"untestable questions": cost.untestable} if cost.untestable else {}),
    }
    return {"time": f"{cost.seconds:,.2f} s"} | {name: f"{count:,}" for name, count in counts.items()}
