"""A result's edges and weak links, as the scene that `report` draws and describes."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from sepset.effects.strength import Strength
from sepset.effects.wording import figure, setting
from sepset.graph.knowledge import REST
from sepset.results.shown import knowledge_by_name, refits_of
from sepset.view.scene import (
    P_KEYS,
    WEAK_WIDTH,
    Key,
    Link,
    Scene,
    graph_scene,
    share_keys,
    width_of_p,
    width_of_share,
    width_of_strength,
)
from sepset.view.style import LINKS

if TYPE_CHECKING:
    from sepset.results.result import Result

EdgeKey = tuple[str, str] | tuple[str, str, int]
_PAG_CLAIMS = ("ancestor", "not-caused", "hidden")


def result_scene(result: "Result") -> Scene:
    scene = graph_scene(result.graph)
    links, keys = _with_widths(_measured(result, scene), refits_of(result), result.check is not None)
    known = knowledge_by_name(result)
    weak = [
        Link(*link.pair, "weak", WEAK_WIDTH, link.lag, strength=link.strength, p_value=link.p_value)
        for link in result.weak_links
    ]
    weak.sort(key=lambda link: not {*link[:2]} & {*known.outcomes})
    # The "*" tier is most of the graph, which one row would flatten.
    tiers = enumerate(zip(result.knowledge.tiers if result.knowledge else (), known.tiers), 1)
    rows = tuple((f"Tier {number}", tuple(tier)) for number, (given, tier) in tiers if REST not in given)
    return replace(scene, links=links + weak, keys=scene.keys or [keys], rows=rows, renamed={})


def edge_values(result: "Result") -> dict[EdgeKey, dict[str, float | bool | str | None]]:
    """What a graph file says of each edge."""
    strengths, values = _strengths(result), {}
    for link in _measured(result, graph_scene(result.graph)):
        own: dict[str, float | bool | str | None] = {} if result.check is None else {"p_value": link.p_value}
        if result.frequencies is not None:
            own |= {"frequency": link.found, "frequency_as_drawn": link.as_drawn}
            own["firm"] = link.style in ("firm", *_PAG_CLAIMS, "lagged")
        if strength := strengths.get((link.start, link.end, link.lag)):
            own |= {
                name: getattr(strength, name)
                for name in ("sign", "size", "standardised", "partial_correlation")
            }
        values[(*link[:2], link.lag) if link.lag else link[:2]] = own
    return values


def _strengths(result: "Result") -> dict[tuple[str, str, int], Strength]:
    strengths = result._strengths
    either_way = {(s.effect, s.cause, 0): s for s in strengths if not s.lag}
    return either_way | {(s.cause, s.effect, s.lag): s for s in strengths}


def _measured(result: "Result", scene: Scene) -> list[Link]:
    """The graph's own links, with how sure and how strong each is."""
    if result.check is None:  # an oracle is exact, and has no figures
        return scene.links
    strengths, links = _strengths(result), []
    firm = result.firm
    firm_links = set(graph_scene(firm).links) if firm else set()
    for link, p_value in zip(scene.links, _p_values(result, scene.links)):
        is_firm = link in firm_links
        if link.style == "arrow":
            link = link._replace(style="firm" if is_firm else "tentative" if firm else "unchecked")
        elif link.style in _PAG_CLAIMS and not is_firm:
            link = link._replace(style=f"unsure-{link.style}")
        if result.frequencies is not None:
            share = result.frequency(link.start, link.end, link.lag)
            drawn = share.undirected if LINKS[link.style].head == LINKS[link.style].tail else share.forward
            # A PAG's shares count -> with o->, and <-> with o-o.
            link = link._replace(found=share.edge, as_drawn=None if result.graph.is_pag else drawn)
        strength = strengths.get((link.start, link.end, link.lag))
        if strength and strength.partial_correlation is not None:
            size = _size(strength, scene.labels)
            link = link._replace(sign=strength.sign, strength=abs(strength.partial_correlation), size=size)
        links.append(link._replace(p_value=p_value))
    return links


def _p_values(result: "Result", links: list[Link]) -> list[float | None]:
    pairs = np.array([result._pair(link.start, link.end, link.lag) for link in links], np.int64)
    log_p = result._evidence.log_p(*pairs.reshape(-1, 2).T).tolist()
    return [None if math.isnan(value) else math.exp(value) for value in log_p]


def _size(strength: Strength, labels: dict[str, str]) -> str:
    """It compares rows and names no cause, so it is as true of a tentative arrow as of a firm one."""
    if strength.size is None or strength.low is None or strength.high is None:
        return ""
    if strength.level is not None and abs(strength.size) > 1:  # a line through shares can overshoot
        return ""
    cause = "log " * (strength.logged in ("cause", "both")) + labels[strength.cause]
    effect = "log " * (strength.logged in ("effect", "both")) + labels[strength.effect]
    amount = figure(abs(strength.size))
    if strength.level is not None:
        effect, amount = (
            f"the share of {effect} = {strength.level}",
            f"{figure(100 * abs(strength.size))} points",
        )
    values = f"{setting(strength.high, strength.low)} rather than {setting(strength.low, strength.high)}"
    return (
        f"Where {cause} {'was' if strength.lag else 'is'} {values}, "
        f"{effect} is {amount} {'lower' if strength.size < 0 else 'higher'}."
    )


def _with_widths(links: list[Link], refits: int, tested: bool) -> tuple[list[Link], list[Key]]:
    """By strength. A result that was saved without strengths falls back on how sure each edge is."""
    if not tested:
        return links, []
    if any(link.strength is not None for link in links):
        widths = [width_of_strength(link.strength) for link in links]
        keys = [Key("", "A thicker line is a stronger link.")]
    elif refits:
        widths, keys = [width_of_share(link.found or 0) for link in links], share_keys("an edge", refits)
    else:
        widths = [width_of_p(link.p_value) for link in links]
        keys = [Key("", "Width is the edge's p-value, not the size of the effect:"), *P_KEYS]
    return [link._replace(width=width) for link, width in zip(links, widths)], keys
