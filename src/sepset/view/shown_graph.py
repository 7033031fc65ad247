"""A result's edges and weak links, as the scene that `report` draws and describes."""

from dataclasses import replace

from sepset.graph.knowledge import REST
from sepset.results.graph_record import GraphRecord
from sepset.results.pairs import EdgeRecord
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
from sepset.view.sizes import size_sentence

_PAG_STYLES = {"->": "ancestor", "o->": "not-caused", "<->": "hidden", "o-o": "related"}


def result_scene(result: GraphRecord) -> Scene:
    scene = graph_scene(result.graph)
    links = (
        scene.links
        if result.check is None
        else [_link(result, edge, scene.labels) for edge in result._edge_records]
    )
    links, keys = _with_widths(links, result._refits, result.check is not None)
    known = result._knowledge_by_name
    weak = [
        Link(*link.pair, "weak", WEAK_WIDTH, link.lag, strength=link.strength, p_value=link.p_value)
        for link in result.weak_links
    ]
    weak.sort(key=lambda link: not {*link[:2]} & {*known.outcomes})
    # The "*" tier is most of the graph, which one row would flatten.
    tiers = enumerate(zip(result.knowledge.tiers if result.knowledge else (), known.tiers), 1)
    rows = tuple((f"Tier {number}", tuple(tier)) for number, (given, tier) in tiers if REST not in given)
    return replace(scene, links=links + weak, keys=scene.keys or [keys], rows=rows, renamed={})


def _link(result: GraphRecord, edge: EdgeRecord, labels: dict[str, str]) -> Link:
    link = Link(
        edge.cause,
        edge.effect,
        _style(edge, result.graph.is_pag),
        lag=edge.lag,
        found=edge.found,
        as_drawn=edge.as_drawn,
        p_value=edge.p_value,
    )
    if edge.strength is None or edge.strength.partial_correlation is None:
        return link
    size = size_sentence(edge.strength, result._step, labels)
    return link._replace(sign=edge.strength.sign, strength=abs(edge.strength.partial_correlation), size=size)


def _style(edge: EdgeRecord, is_pag: bool) -> str:
    sure = edge.basis in ("known", "firm")
    if edge.lag:
        return "lagged"
    if edge.basis == "undecided":
        return "related" if is_pag else "undecided"
    if is_pag:
        kind = edge.lean if edge.kind == "o-o" else edge.kind
        return _PAG_STYLES[kind] if sure else f"unsure-{_PAG_STYLES[kind]}"
    if sure:
        return "firm"
    return "unchecked" if edge.basis == "unchecked" else "tentative"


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
