"""A result's edges and weak links, as the scene that is drawn and described."""

from dataclasses import replace

from sepset.graph.knowledge import REST
from sepset.results.graph_record import GraphRecord
from sepset.results.pairs import EdgeRecord
from sepset.view.explanation import explain
from sepset.view.reasons import weak_reason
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

# By the kind of edge that is claimed, and then by its basis.
_STYLES = {
    "->": {"known": "known", "firm": "firm", "presumed": "presumed", "unchecked": "unchecked"},
    "o->": {
        "known": "not-caused",
        "firm": "not-caused",
        "presumed": "presumed-not-caused",
        "unchecked": "unchecked-not-caused",
    },
    "<->": {"known": "hidden", "firm": "hidden", "unchecked": "unchecked-hidden"},
}
_OPEN_STYLES = {"--": "undecided", "o-o": "related"}
_LEANS = {
    "->": "{a} → {b}",
    "<-": "{b} → {a}",
    "o->": "{a} coming first",
    "<-o": "{b} coming first",
    "<->": "something unmeasured driving both",
}


def result_scene(result: GraphRecord) -> Scene:
    """The edges as they are claimed, and then the pairs with no edge that deserve a word."""
    scene = graph_scene(result.graph)
    links = scene.links
    keys: list[Key] = []
    if result.check is not None:  # an oracle's edges are exact, and have no figures
        links = [_link(result, edge, scene.labels) for edge in result._edge_records]
        links, keys = _with_widths(links, result._refits)
    known = result._knowledge_by_name
    # The "*" tier is most of the graph, which one row would flatten.
    tiers = enumerate(zip(result.knowledge.tiers if result.knowledge else (), known.tiers), 1)
    rows = tuple((f"Tier {number}", tuple(tier)) for number, (given, tier) in tiers if REST not in given)
    links = [*links, *_weak_links(result), *_ruled_out(result)]
    return replace(scene, links=links, keys=scene.keys or [keys], rows=rows, renamed={})


def _link(result: GraphRecord, edge: EdgeRecord, labels: dict[str, str]) -> Link:
    style = _style(edge, result.graph.is_pag)
    link = Link(edge.cause, edge.effect, style, lag=edge.lag, basis=edge.basis, step=result._step)
    if style == "required":  # figures would pass it off as a finding
        return link._replace(p_value=edge.p_value)
    reason = _reason(edge, labels, resisted=(edge.effect, edge.cause) in result._resisted)
    link = link._replace(found=edge.found, as_drawn=edge.as_drawn, p_value=edge.p_value, reason=reason)
    if edge.strength is None or edge.strength.partial_correlation is None:
        return link
    size = size_sentence(edge.strength, result._step, labels)
    return link._replace(sign=edge.strength.sign, strength=abs(edge.strength.partial_correlation), size=size)


def _style(edge: EdgeRecord, is_pag: bool) -> str:
    if edge.basis == "required":
        return "required"
    if edge.kind in _OPEN_STYLES:
        return _OPEN_STYLES[edge.kind]
    if not edge.recurs:
        return "shaky"
    if edge.lag:
        return "lagged"
    style = _STYLES[edge.kind][edge.basis]
    return "ancestor" if is_pag and style == "firm" else style


def _reason(edge: EdgeRecord, labels: dict[str, str], resisted: bool) -> str:
    """What the style does not tell: the way that the data lean, where the picture does not follow them."""
    lean = _LEANS.get(edge.lean, "").format(a=labels[edge.cause], b=labels[edge.effect])
    if resisted and not edge.lag:
        return f"The data alone would put {labels[edge.effect]} first."
    if edge.basis == "tentative" and lean:
        return f"The data lean towards {lean}, but that did not hold up in the repeats."
    if edge.basis == "disputed" and lean:
        return f"Disputed: the data point to {lean}, and the columns' names point the other way."
    if edge.basis == "presumed" and edge.lean.startswith("<"):
        return f"The data lean towards {lean}, but not firmly."
    if edge.basis == "presumed" and not edge.recurs:
        return "Its direction rests on the columns' names, and not on the data."
    return ""


def _weak_links(result: GraphRecord) -> list[Link]:
    """Those at an outcome come first, so that they are among the few that are drawn."""
    links = []
    for weak in result.weak_links:
        link = Link(*weak.pair, "weak", WEAK_WIDTH, weak.lag, step=result._step)
        links.append(
            link._replace(strength=weak.strength, p_value=weak.p_value, reason=weak_reason(result, weak))
        )
    outcomes = set(result._knowledge_by_name.outcomes)
    return sorted(links, key=lambda link: not outcomes.intersection(link[:2]))


def _ruled_out(result: GraphRecord) -> list[Link]:
    nodes = result.graph._index
    pairs = sorted((a, b) for a, b in result._overruled if a in nodes and b in nodes and nodes[a] < nodes[b])
    return [Link(a, b, "ruled-out", WEAK_WIDTH, p_value=explain(result, a, b).p_value) for a, b in pairs]


def _with_widths(links: list[Link], refits: int) -> tuple[list[Link], list[Key]]:
    """By strength. A result that was saved without strengths falls back on how sure each edge is."""
    if any(link.strength is not None for link in links):
        widths = [width_of_strength(link.strength) for link in links]
        keys = [Key("", "A thicker line is a stronger link.")]
    elif refits:
        widths, keys = [width_of_share(link.found or 0) for link in links], share_keys("an edge", refits)
    else:
        widths = [width_of_p(link.p_value) for link in links]
        keys = [Key("", "Width is the edge's p-value, not the size of the effect:"), *P_KEYS]
    return [link._replace(width=width) for link, width in zip(links, widths)], keys
