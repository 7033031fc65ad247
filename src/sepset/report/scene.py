"""What a picture shows, before anything has a place: variables, links, rows and the legend."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from sepset._errors import InputError, quoted, unknown, whole_number
from sepset.graph.graph import Graph, Pair

PLAIN_WIDTH, _THINNEST = 1.4, 0.6
# Without resamples: an edge gets the first width whose p-value its weakest test is below.
_WIDTHS_BY_P = ((1e-10, 2.4, "p < 1e-10"), (1e-4, 1.4, "p < 0.0001"), (1, _THINNEST, "weaker, or untested"))


class Link(NamedTuple):
    start: str
    end: str
    style: str  # a key of style.LINKS
    width: float = PLAIN_WIDTH


class Key(NamedTuple):
    """One entry of the legend. `sample` is a style of link or of box, or "" for words alone."""

    sample: str
    text: str
    width: float = PLAIN_WIDTH


P_KEYS = [Key("plain-line", text, width) for _, width, text in _WIDTHS_BY_P]


@dataclass(frozen=True)
class Scene:
    boxes: dict[str, str]  # each variable's style, a key of style.BOXES
    links: list[Link]
    legend: list[list[Key]]  # line by line
    rows: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each row's heading and variables


def graph_scene(graph: Graph, widths: dict[Pair, float] | None = None) -> Scene:
    links = [
        Link(a, b, style, (widths or {}).get((a, b), PLAIN_WIDTH))
        for pairs, style in ((graph.directed, "arrow"), (graph.undirected, "undecided"))
        for a, b in pairs
    ]
    keys = [Key("arrow", "direct cause"), Key("undecided", "direct link, direction undecided")]
    return Scene(dict.fromkeys(graph.nodes, "plain"), links, [keys if links else [Key("", "No edges.")]])


def width_of_p(p: float | None) -> float:
    return next((width for below, width, _ in _WIDTHS_BY_P if p is not None and p < below), _THINNEST)


def width_of_share(share: float) -> float:
    return round(0.4 + 2.4 * share**2, 2)  # squared, since most findings lie above a half


def share_keys(finding: str, resamples: int) -> list[Key]:
    samples = [Key("plain-line", f"{share:.0%}", width_of_share(share)) for share in (1, 0.75, 0.5, 0.25)]
    return [Key("", f"Width is how often {finding} was found in {resamples:,} resamples:"), *samples]


def busiest(scene: Scene) -> str:
    """The variable with the most links."""
    counts = Counter(name for link in scene.links for name in link[:2])
    return max(scene.boxes, key=counts.__getitem__)


def names_in(given: Any) -> list[str]:
    several = hasattr(given, "__iter__") and not isinstance(given, str)
    return list(dict.fromkeys(map(str, given if several else [given])))


def around(scene: Scene, centres: Any, steps: int) -> Scene:
    """The part within `steps` links of the variables `centres`."""
    chosen = names_in(centres)
    if not chosen:
        raise InputError("around names no variable. Give a name, or leave it out to draw everything.")
    for name in chosen:
        if name not in scene.boxes:
            raise unknown("variable to draw around", name, scene.boxes)
    kept = set(chosen)
    for _ in range(whole_number("steps", steps, 1)):
        reached = {name for a, b, *_ in scene.links if a in kept or b in kept for name in (a, b)}
        if reached <= kept:
            break
        kept |= reached
    cut = {name for a, b, *_ in scene.links if (a in kept) != (b in kept) for name in (a, b)}
    styles = dict.fromkeys(cut, "cut") | dict.fromkeys(chosen, "centre")
    reach = "1 edge" if steps == 1 else f"{steps} edges"
    shown = f"{len(kept):,} of {len(scene.boxes):,} variables"
    keys = [Key("centre", f"{shown}, within {reach} of {quoted((name[:40] for name in chosen), 3)}")]
    return Scene(
        {name: styles.get(name, style) for name, style in scene.boxes.items() if name in kept},
        [link for link in scene.links if link.start in kept and link.end in kept],
        [*scene.legend, keys + [Key("cut", "has more edges than shown")] * bool(cut)],
        scene.rows,
    )
