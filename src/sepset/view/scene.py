"""What a picture shows, before anything has a place: variables, links, rows and the legend."""

import numbers
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sepset._errors import InputError, quoted, unknown, whole_number
from sepset.data.timeline import Step
from sepset.graph.graph import Graph
from sepset.view.style import SIGNS, shortened
from sepset.view.wording import WORDINGS

PLAIN_WIDTH, WEAK_WIDTH, _THINNEST = 1.4, 1.0, 0.6
# With neither strengths nor resamples: an edge gets the first width whose p-value its test is below.
_WIDTHS_BY_P = ((1e-10, 2.4, "p < 1e-10"), (1e-4, 1.4, "p < 0.0001"), (1, _THINNEST, "weaker, or untested"))
_MOST_WEAK_DRAWN = 5
_SIGN_KEYS = {"+": "up together", "-": "one up, one down", "curved": "curved"}
_CPDAG_STYLES = {"->": "arrow", "--": "undecided"}
_PAG_STYLES = {"->": "ancestor", "o->": "not-caused", "<->": "hidden", "o-o": "related"}
# A plain graph does not say how well its arrows are supported, so its legend claims no more than marks do.
_MARK_KEYS = {"arrow": "directed edge", "ancestor": "directed, perhaps indirectly"}


class Link(NamedTuple):
    """An edge or a weak link, with all that is known of it."""

    start: str
    end: str
    style: str  # a key of style.LINKS and of wording.WORDINGS
    width: float = PLAIN_WIDTH
    lag: int = 0
    sign: str = ""  # a key of style.SIGNS
    strength: float | None = None  # the size of the partial correlation
    size: str = ""  # the direct effect in the table's units, as a sentence
    found: float | None = None  # the share of refits that joined the pair
    as_drawn: float | None = None  # and that gave it this same edge
    p_value: float | None = None
    basis: str = ""  # as in `strengths()`
    reason: str = ""  # why it has this style, where the style's own words do not say it all
    step: Step = Step()

    @property
    def delay(self) -> str:
        return self.step.span(self.lag) if self.lag else ""

    @property
    def label(self) -> str:
        """A sign before a delay would read as arithmetic, so it comes after."""
        sign = SIGNS[self.sign][0]
        return f"{self.delay} ({sign})" if self.lag and sign else self.delay or sign

    @property
    def is_edge(self) -> bool:
        return self.style not in ("weak", "ruled-out")


class Key(NamedTuple):
    """One entry of the legend. `sample` is a style of link or of box, or "" for words alone."""

    sample: str
    text: str
    width: float = PLAIN_WIDTH
    sign: str = ""


P_KEYS = [Key("plain-line", text, width) for _, width, text in _WIDTHS_BY_P]


@dataclass(frozen=True)
class Scene:
    boxes: dict[str, str]  # each variable's style, a key of style.BOXES
    links: list[Link]  # the strongest weak links come first among them
    keys: list[list[Key]] = field(default_factory=list)  # the legend's lines, after those on the links
    rows: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each row's heading and variables
    renamed: dict[str, str] = field(default_factory=dict)  # the legend's words for a style, if not its own
    labels: dict[str, str] = field(default_factory=dict)  # kept by a part, to differ from those left out
    is_pag: bool = False
    narrow: bool = False  # it is to fit in one column of a page

    def __post_init__(self) -> None:
        self.labels.update({} if self.labels else shortened(self.boxes))

    @property
    def drawn(self) -> list[Link]:
        """A column's own past is left out, as are pairs that were ruled out, and all but a few weak links."""
        links = [link for link in self.links if link.start != link.end]
        weak = [link for link in links if link.style == "weak"]
        return [link for link in links if link.is_edge] + weak[:_MOST_WEAK_DRAWN]

    @property
    def legend(self) -> list[list[Key]]:
        used, (first, *later) = {link.sign for link in self.drawn}, self.keys or [[]]
        signs = [Key("", text, sign=sign) for sign, text in _SIGN_KEYS.items() if sign in used]
        return [keys for keys in (list(self._link_keys()), signs + first, *later) if keys]

    def _link_keys(self) -> Iterator[Key]:
        styles = {link.style for link in self.drawn}
        weak = sum(link.style == "weak" for link in self.links)
        words = {style: wording.key for style, wording in WORDINGS.items()} | self.renamed
        if weak > _MOST_WEAK_DRAWN:
            words["weak"] += f" ({_MOST_WEAK_DRAWN} of {weak:,} drawn)"
        for style in WORDINGS:
            if style in styles and style != "plain-line":
                yield Key(style, words[style], WEAK_WIDTH if style == "weak" else PLAIN_WIDTH)


def graph_scene(graph: Graph, unmeasured: Collection[str] = ()) -> Scene:
    """`unmeasured` nodes are drawn like the graph's own latent ones."""
    styles = _PAG_STYLES if graph.is_pag else _CPDAG_STYLES
    links = [Link(a, b, styles[kind]) for a, b, kind in graph.edges]
    links += [Link(a, b, "lagged", lag=lag) for a, b, lag in graph.lagged]
    keys = [] if links else [[Key("", "No edges.")]]
    latent = [*graph.latent, *unmeasured]
    if latent:
        keys.append([Key("latent", "not measured")])
    boxes = dict.fromkeys(graph.nodes, "plain") | dict.fromkeys(latent, "latent")
    return Scene(boxes, links, keys, renamed=_MARK_KEYS, is_pag=graph.is_pag)


def width_of_strength(strength: float | None) -> float:
    return round(0.7 + 2.3 * (strength or 0), 2)


def width_of_p(p: float | None) -> float:
    return next((width for below, width, _ in _WIDTHS_BY_P if p is not None and p < below), _THINNEST)


def width_of_share(share: float) -> float:
    return round(0.4 + 2.4 * share**2, 2)  # squared, since most findings lie above a half


def share_keys(finding: str, resamples: int) -> list[Key]:
    samples = [Key("plain-line", f"{share:.0%}", width_of_share(share)) for share in (1, 0.75, 0.5, 0.25)]
    return [Key("", f"Width is how often {finding} was found in {resamples:,} resamples:"), *samples]


def busiest(scene: Scene) -> str:
    """The variable with the most links."""
    counts = Counter(name for link in scene.drawn for name in link[:2])
    return max(scene.boxes, key=counts.__getitem__)


def names_in(given: object) -> list[str]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(dict.fromkeys(map(str, given)))
    return [str(given)]


def check_strength(option: str, least: object) -> None:
    if isinstance(least, bool) or not isinstance(least, numbers.Real) or not 0 <= float(least) <= 1:
        raise InputError(f"{option} is a partial correlation from 0 to 1, such as 0.2, not {least!r}.")


def at_least(scene: Scene, least: float) -> Scene:
    """The scene without the links that are weaker than `least`. One of unknown strength stays."""
    edges = [link for link in scene.links if link.is_edge]
    if edges and all(link.strength is None for link in edges):
        raise InputError("These edges have no strengths, so none can be hidden as weak. Draw them all.")
    kept = replace(scene, links=[x for x in scene.links if x.strength is None or x.strength >= least])
    hidden = sum(link.start != link.end and (link.strength or least) < least for link in edges)
    return replace(kept, keys=[*scene.keys, [Key("", f"Hidden: {hidden:,} weaker than {least:g}.")]])


def around(scene: Scene, centres: object, steps: int) -> Scene:
    """The part within `steps` edges of the variables `centres`."""
    chosen = names_in(centres)
    if not chosen:
        raise InputError("around names no variable. Give a name, or leave it out to draw everything.")
    for name in chosen:
        if name not in scene.boxes:
            raise unknown("variable to draw around", name, scene.boxes)
    kept, edges = set(chosen), [link[:2] for link in scene.links if link.is_edge]
    for _ in range(whole_number("steps", steps, 1)):
        reached = {name for a, b in edges if a in kept or b in kept for name in (a, b)}
        if reached <= kept:
            break
        kept |= reached
    reach = "1 edge" if steps == 1 else f"{steps} edges"
    shown = f"{len(kept):,} of {len(scene.boxes):,} variables"
    caption = f"{shown}, within {reach} of {quoted(shortened(chosen, 40).values(), 3)}"
    return part_of(scene, kept, chosen, caption)


def part_of(
    scene: Scene,
    kept: Collection[str],
    centres: Collection[str],
    caption: str,
    only: Collection[Link] | None = None,
) -> Scene:
    """The variables `kept`, with the links among them, or `only` some of those."""

    def is_shown(link: Link) -> bool:
        return link.start in kept and link.end in kept and (only is None or link in only)

    cut = {name for link in scene.links if link.is_edge and not is_shown(link) for name in link[:2]}
    styles = dict.fromkeys(cut, "cut") | dict.fromkeys(centres, "centre")
    boxes = {name: styles.get(name, style) for name, style in scene.boxes.items() if name in kept}
    keys = [Key("centre", caption)]
    if "cut" in boxes.values():
        keys.append(Key("cut", "has more edges than shown"))
    links = list(filter(is_shown, scene.links))
    return replace(scene, boxes=boxes, links=links, keys=[*scene.keys, keys])
