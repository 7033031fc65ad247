"""Where everything goes. Each connected part is laid out alone, and the parts are packed, largest first.

Lengths are points, and y grows upwards, as in Graphviz.
"""

import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sepset.view import graphviz
from sepset.view.scene import Link, Scene
from sepset.view.style import FONT_SIZE, LINKS, SMALL_FONT, box_size, has_hidden_cause, text_width

# Past these, layers are too wide to read and slow to find, so a part is laid out by springs.
MOST_LAYERED_BOXES, MOST_LAYERED_LINKS = 100, 250
_PAGE_WIDTH, _COLUMN_WIDTH = 1000, 460
_GAP = 26
_SPREAD = 7  # a spring layout's area, over that of its boxes

Point = tuple[float, float]
Rows = list[tuple[str, list[str]]]
Sizes = dict[str, Point]  # each box's width and height, in the scene's order


class Curve(NamedTuple):
    points: list[Point]  # of its Bézier pieces
    places: dict[str, Point]  # where it has them: the tips of its marks, "s" and "e", and its "label"

    def reversed(self) -> "Curve":
        swapped = {"s": "e", "e": "s"}
        return Curve(self.points[::-1], {swapped.get(key, key): at for key, at in self.places.items()})

    def middle(self, aside: float = 0) -> Point:
        """Halfway along it, and so far to its right, or above it where it runs level."""
        points = np.array([complex(*point) for point in self.points])
        t = np.linspace(0, 1, 17)[1:, None]
        weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
        line = np.concatenate(
            [points[:1], *(weights @ points[i : i + 4] for i in range(0, len(points) - 1, 3))]
        )
        steps = np.diff(line)
        along = np.cumsum(abs(steps))
        i = np.searchsorted(along, along[-1] / 2)
        across = np.exp(1j * np.angle(steps[i])) * 1j
        across *= 1 if across.real + across.imag > 0 else -1
        return line[i + 1].real + across.real * aside, line[i + 1].imag + across.imag * min(aside, 9)


@dataclass
class Layout:
    width: float = 0
    height: float = 0
    boxes: dict[str, Point] = field(default_factory=dict)
    curves: dict[Link, Curve] = field(default_factory=dict)
    headings: list[tuple[str, Point]] = field(default_factory=list)  # placed by their left ends
    crowded: set[Link] = field(default_factory=set)  # the links of parts too large for layers

    def add(self, part: "Layout", left: float, bottom: float) -> None:
        def moved(point: Point) -> Point:
            return point[0] + left, point[1] + bottom

        self.boxes |= {name: moved(point) for name, point in part.boxes.items()}
        for link, (points, places) in part.curves.items():
            self.curves[link] = Curve(list(map(moved, points)), {k: moved(at) for k, at in places.items()})
        self.headings += [(text, moved(point)) for text, point in part.headings]
        self.crowded |= part.crowded


def lay_out(scene: Scene) -> Layout:
    rows = [(heading, [name for name in names if name in scene.boxes]) for heading, names in scene.rows]
    rows = [row for row in rows if row[1]]
    parts, alone = [], []
    for names, links in _parts(scene, [name for row in rows for name in row[1]]):
        sizes = {name: box_size(scene.labels[name]) for name in names}
        own_rows = [row for row in rows if row[1][0] in sizes]
        if not links and not own_rows:
            width, height = sizes[names[0]]
            alone.append(Layout(width, height, {names[0]: (width / 2, height / 2)}))
        elif len(names) <= MOST_LAYERED_BOXES and len(links) <= MOST_LAYERED_LINKS:
            parts.append(_in_layers(sizes, links, own_rows, scene.narrow))
        else:
            parts.append(_sprung(sizes, links, own_rows))
    area = sum((part.width + _GAP) * (part.height + _GAP) for part in parts[1:] + alone)
    width = max(520, 1.6 * math.sqrt(area), *(part.width for part in parts))
    return _packed([*parts, _packed(alone, width, 10)] if alone else parts, width, _GAP)


def _parts(scene: Scene, in_rows: list[str]) -> Iterator[tuple[list[str], list[Link]]]:
    """The connected parts. Variables in rows count as connected, so that a row is never split."""
    from scipy.cluster.hierarchy import DisjointSet

    sets, links = DisjointSet(scene.boxes), scene.drawn
    for a, b in [*(link[:2] for link in links), *itertools.pairwise(in_rows)]:
        sets.merge(a, b)
    parts: dict[str, tuple[list[str], list[Link]]] = {}
    for name in scene.boxes:
        parts.setdefault(sets[name], ([], []))[0].append(name)
    for link in links:
        parts[sets[link.start]][1].append(link)
    yield from sorted(parts.values(), key=lambda part: -len(part[0]))


def _packed(parts: list[Layout], width: float, gap: float) -> Layout:
    """Left to right, in shelves from the top."""
    whole, places = Layout(), []
    left = top = 0.0
    for part in parts:
        if left and left + part.width > width:
            left, top = 0, whole.height + gap
        places.append((part, left, top + part.height))
        whole.width, whole.height = max(whole.width, left + part.width), max(whole.height, top + part.height)
        left += part.width + gap
    for part, left, depth in places:
        whole.add(part, left, whole.height - depth)
    return whole


def _in_layers(sizes: Sizes, links: list[Link], rows: Rows, narrow: bool) -> Layout:
    """Causes above their effects; or to their left, where that would make a wide strip."""
    downward = _layered(sizes, links, rows, "TB")
    widest = _COLUMN_WIDTH if narrow else max(_PAGE_WIDTH, 2.5 * downward.height)
    if rows or downward.width <= widest:
        return downward
    return min(downward, _layered(sizes, links, rows, "LR"), key=lambda layout: layout.width)


def _turned(links: list[Link]) -> set[Link]:
    """The links without a direction that must be laid out backwards, or they would push an arrow uphill."""
    import networkx

    lines = [link for link in links if LINKS[link.style].head == LINKS[link.style].tail]
    order, turned = networkx.DiGraph(), set()
    order.add_nodes_from(name for link in links for name in link[:2])
    order.add_edges_from(link[:2] for link in links if link not in lines)
    for link in lines:
        if networkx.has_path(order, link.end, link.start):
            turned.add(link)
            order.add_edge(link.end, link.start)
        else:
            order.add_edge(link.start, link.end)
    return turned


def _layered(sizes: Sizes, links: list[Link], rows: Rows, flow: str) -> Layout:
    number = {name: i for i, name in enumerate(sizes)}
    row_of = {name: i for i, (_, members) in enumerate(rows) for name in members}
    # Links within a row need some length to be seen, and those between tall columns need room to fan out.
    if rows:
        within, between = 0.45, 0.7
    elif flow == "TB":
        within, between = 0.22, 0.5
    else:
        within, between = 0.14, min(0.15 + 0.022 * len(sizes), 1.3)
    if not rows and any(link.label for link in links):  # labels bring their own room
        between *= 0.85
    lines = [
        graphviz.statement("graph", rankdir=flow, nodesep=within, ranksep=between, nslimit=20),
        graphviz.statement("node", shape="box", fixedsize="true", label=""),
    ]
    for name, (width, height) in sizes.items():
        lines.append(graphviz.statement(str(number[name]), width=width / 72, height=height / 72))
    turned = _turned(links)
    for i, link in enumerate(links):
        first, second = (link.end, link.start) if link in turned else (link.start, link.end)
        ends = f"{number[first]} -> {number[second]}"
        look = marks(link.style, link.width)
        # Graphviz can crash on a labelled link within a row, where a violation may lie too.
        if link.label and not rows and link.style != "violation":
            look["label"] = _room_for(link)
        if has_hidden_cause(link.style):
            look["minlen"] = 2  # room for its "?"
        if link.style == "violation":  # which must not move the graph that it is drawn over
            look["constraint"] = "false"
        if link.style == "weak":
            look["weight"] = 0
        lines.append(graphviz.statement(ends, id=i, **look))
    for i, (_, members) in enumerate(rows):
        lines.append(f"{{rank=same; row{i} [width=0 height=0]; {' '.join(str(number[m]) for m in members)}}}")
        if i:
            lines.append(f"row{i - 1} -> row{i} [style=invis]")
    found = json.loads(graphviz.run(lines, "dot", "json0"))
    places = {item["name"]: _point(item["pos"]) for item in found["objects"] if "pos" in item}
    layout = Layout(*_point(found["bb"].split(",", 2)[2]))
    layout.boxes = {name: places[str(i)] for name, i in number.items()}
    for edge in found.get("edges", ()):
        if edge.get("id") and "pos" in edge:
            words = edge["pos"].split()
            tips = {word[0]: _point(word[2:]) for word in words if word[0] in "se"}
            points = list(map(_point, words[len(tips) :]))
            label = {"label": _point(edge["lp"])} if edge.get("lp") else {}
            link, curve = links[int(edge["id"])], Curve(points, tips | label)
            layout.curves[link] = curve.reversed() if link in turned else curve
    heights = {row: layout.boxes[name][1] for name, row in row_of.items()}
    return _with_headings(layout, [(heading, heights[i]) for i, (heading, _) in enumerate(rows)])


def marks(style: str, width: float) -> dict[str, object]:
    _, head, tail = LINKS[style]
    return {"dir": "both", "arrowhead": head, "arrowtail": tail, "arrowsize": _arrow_size(style, width)}


def _arrow_size(style: str, width: float) -> float:
    """Graphviz outlines a mark with the line's own pen, which swells a full one and fills a hollow one."""
    is_full = not {LINKS[style].head, LINKS[style].tail} & {"empty", "odot"}
    return round(0.85 - 0.04 * width if is_full else 0.7 + 0.2 * width, 2)


def label_font(link: Link) -> int:
    return SMALL_FONT if link.lag else FONT_SIZE + 2


def label_place(link: Link, curve: Curve) -> Point:
    return curve.places.get("label") or curve.middle(_label_width(link) / 2)


def _label_width(link: Link) -> int:
    return round(text_width(link.label, label_font(link))) + (26 if has_hidden_cause(link.style) else 8)


def _room_for(link: Link) -> graphviz.Markup:
    """An empty label of the right size, so that the layout does not depend on this machine's fonts."""
    width = _label_width(link)
    table = f'<table border="0" fixedsize="true" width="{width}" height="12"><tr><td></td></tr></table>'
    return graphviz.Markup(table)


def _point(text: str) -> Point:
    x, y = text.split(",")
    return float(x), float(y)


def _with_headings(part: Layout, headings: list[tuple[str, float]]) -> Layout:
    margin = max((text_width(text) + 16 for text, _ in headings), default=0)
    whole = Layout(part.width + margin, part.height, headings=[(text, (0, y)) for text, y in headings])
    whole.add(part, margin, 0)
    return whole


def _sprung(sizes: Sizes, links: list[Link], rows: Rows) -> Layout:
    """Joined variables near each other, then set in lines like text, so that no name covers another.

    A row of the scene becomes a band of such lines. Graphviz's own overlap removal takes minutes.
    """
    from scipy.optimize import isotonic_regression

    names = list(sizes)
    number = {name: i for i, name in enumerate(names)}
    lines = ["graph [overlap=true] node [shape=point]", *map(str, number.values())]
    lines += [f"{number[link.start]} -> {number[link.end]}" for link in links]
    found = json.loads(graphviz.run(lines, "sfdp", "json0"))["objects"]
    places = np.array([_point(item["pos"]) for item in found])
    widths, heights = np.array(list(sizes.values())).T
    width, pitch = 1.2 * math.sqrt(_SPREAD * widths @ heights), heights.max() + 22
    # By rank rather than by distance, since springs crowd the middle and fling out a few.
    places = (places.argsort(axis=0).argsort(axis=0) + 0.5) / len(names)

    in_rows = {name for _, members in rows for name in members}
    bands = [*rows, ("No tier" if rows else "", [name for name in names if name not in in_rows])]
    x, depth, headings, top = np.zeros(len(names)), np.zeros(len(names)), [], pitch / 2
    for heading, members in bands:
        band = np.array(sorted((number[name] for name in members), key=lambda i: places[i, 1]), int)
        if not len(band):
            continue
        if heading:
            headings.append((heading, top))
        count = math.ceil(_SPREAD * widths[band] @ heights[band] / width / pitch)
        for line in np.array_split(band, min(count, len(band))):
            line = line[places[line, 0].argsort()]
            packed = np.cumsum(widths[line] + _GAP) - (widths[line] + _GAP) / 2
            x[line] = isotonic_regression(places[line, 0] * width - packed).x + packed
            depth[line] = top
            top += pitch
        top += 2 * pitch
    x -= (x - widths / 2).min()
    height = depth.max() + pitch / 2
    layout = Layout((x + widths / 2).max(), height, dict(zip(names, zip(x, height - depth))))
    layout.curves = {link: _bowed(link, layout.boxes, sizes) for link in links}
    layout.crowded = set(links)
    return _with_headings(layout, [(heading, height - y) for heading, y in headings])


def _bowed(link: Link, boxes: dict[str, Point], sizes: Sizes) -> Curve:
    """A slight arc, since a straight link along a line would seem to join each box that it crosses."""
    a, b = complex(*boxes[link.start]), complex(*boxes[link.end])
    aside = (b - a) / abs(b - a) * 1j
    middle = (a + b) / 2 + aside * (min(0.2 * abs(b - a), 70) + 16 * link.lag)
    ends, places = [], {}
    for key, name, mark in (
        ("s", link.start, LINKS[link.style].tail),
        ("e", link.end, LINKS[link.style].head),
    ):
        (width, height), centre = sizes[name], complex(*boxes[name])
        way = middle - centre
        ends.append(centre + way / max(2 * abs(way.real) / width, 2 * abs(way.imag) / height, 1.01))
        if mark != "none":
            places[key] = ends[-1]
            ends[-1] += way / abs(way) * (10 * _arrow_size(link.style, link.width) + link.width)
    start, end = ends
    points = start, (start + 2 * middle) / 3, (end + 2 * middle) / 3, end
    return Curve([(z.real, z.imag) for z in points], {key: (z.real, z.imag) for key, z in places.items()})
