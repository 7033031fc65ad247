"""A scene drawn as SVG, PNG or PDF."""

import html
import math
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePath

from sepset._errors import InputError, printable
from sepset._files import FilePath
from sepset.view.drawing import Drawing
from sepset.view.graphviz import has_fonts, label, run, statement
from sepset.view.layout import Layout, Point, label_font, label_place, lay_out, marks
from sepset.view.scene import Key, Link, Scene
from sepset.view.style import (
    BOXES,
    FONT_SIZE,
    GREY,
    LINKS,
    SIGNS,
    SMALL_FONT,
    box_size,
    colour,
    has_hidden_cause,
    is_arrowhead,
    label_lines,
    text_width,
)

_DOTS_PER_INCH = 192
_MOST_PIXELS, _MOST_PIXELS_A_SIDE = 20e6, 30_000
_MOST_PAGE_INCHES = 200  # what PDF readers accept
_KEY_HEIGHT, _SAMPLE, _TWO_ENDED_SAMPLE, _SIGN_SAMPLE = 19, 34, 48, 8


class Picture(Drawing):
    """A drawing of a graph or a blanket. A notebook shows it, and `save` writes it."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def save(self, path: FilePath) -> None:
        """Write by extension: .svg, .png or .pdf."""
        check_fonts(path)
        super().save(path)

    def __repr__(self) -> str:
        return f"<Picture: {len(self._scene.boxes):,} variables, {len(self._scene.drawn):,} edges>"

    @cached_property
    def _layout(self) -> Layout:
        return lay_out(self._scene)

    def _render(self, extension: str) -> bytes:
        if extension == ".svg":
            return self._svg().encode()
        width, height = max(self._layout.width, 600) / 72 + 1, self._layout.height / 72 + 2
        if extension == ".pdf":
            setting = statement("graph", size=_MOST_PAGE_INCHES)
        else:
            most = min(math.sqrt(_MOST_PIXELS / width / height), _MOST_PIXELS_A_SIDE / max(width, height))
            setting = statement("graph", dpi=f"{min(_DOTS_PER_INCH, most):.1f}")
        # No renderer is named, since the wheels have Quartz on macOS and Cairo elsewhere.
        return run([setting, *self._statements(legend=True)], "nop2", extension[1:])

    def _svg(self, legend: bool = True) -> str:
        """Variable i is the group with id v{i}, drawn link i is e{i}, and its "?" is q{i}."""
        svg = run(self._statements(legend), "nop2", "svg").decode()
        svg = re.sub(r"<!--.*?-->\n|<title>.*?</title>\n", "", svg[svg.index("<svg") :])
        svg = svg.replace('stroke-dasharray="1,5"', 'stroke-dasharray="1.5,2.5"')  # or dots all but vanish
        titles = {f"v{i}": name for i, name in enumerate(self._scene.boxes)}
        titles |= {f"e{i}": _tooltip(link) for i, link in enumerate(self._scene.drawn)}
        return re.sub(
            r'<g id="([ve]\d+)"[^>]*>',
            lambda group: f"{group[0]}<title>{html.escape(printable(titles[group[1]]))}</title>",
            svg,
        )

    def _statements(self, legend: bool) -> Iterator[str]:
        scene, layout = self._scene, self._layout
        yield statement("graph", bgcolor="white", pad=0.2, outputorder="edgesfirst", splines="line")
        yield statement("node", shape="box", style="filled,rounded", fixedsize="true", margin=0)
        yield statement("node", fontname="Helvetica", fontsize=FONT_SIZE)
        yield statement("edge", fontname="Helvetica-Bold")
        ids = {name: f"v{i}" for i, name in enumerate(scene.boxes)}
        for name, style in scene.boxes.items():
            place = _placed(layout.boxes[name], *box_size(scene.labels[name]))
            words = label(label_lines(scene.labels[name]))
            yield statement(ids[name], id=ids[name], label=words, **place, **BOXES[style])
        for i, link in enumerate(scene.drawn):
            line = _line(link.style, link.width, link.sign)
            if link.label:
                line["label"] = label([printable(link.label)])
                line |= {"fontsize": label_font(link), "fontcolor": SIGNS[link.sign][1]}
            if link in layout.crowded:
                line["color"] = f"{line['color']}58"  # translucent, so that names stand out
            if curve := layout.curves.get(link):
                tips = [f"{end},{_at(curve.places[end])}" for end in "se" if end in curve.places]
                line["pos"] = " ".join([*tips, *map(_at, curve.points)])
                if link.label:
                    line["lp"] = _at(label_place(link, curve))
                if has_hidden_cause(link.style):
                    yield _hidden_cause(f"q{i}", curve.middle())
            yield statement(f"{ids[link.start]} -> {ids[link.end]}", id=f"e{i}", **line)
        for i, (text, point) in enumerate(layout.headings):
            yield _words(f"heading{i}", text, point, FONT_SIZE)
        if legend:
            hint = [[Key("", "For a readable part, draw around a few variables.")]] if layout.crowded else []
            yield from _legend(scene.legend + hint, max(layout.width, 520))


def _tooltip(link: Link) -> str:
    mark = "→" if is_arrowhead(LINKS[link.style].head) else "—"
    joined = f"{link.start} {'← ? →' if has_hidden_cause(link.style) else mark} {link.end}"
    return f"{joined} ({link.delay} later)" if link.lag else joined


def check_fonts(path: FilePath) -> None:
    """PNG and PDF are lettered here. SVG and HTML use the fonts of whoever reads them."""
    if PurePath(path).suffix.lower() in (".png", ".pdf") and not has_fonts():
        raise InputError(
            f"Cannot write {str(path)!r}: this machine has no fonts, so the names would not show. "
            "Install one (on Debian, fonts-dejavu-core), or write .svg or .html."
        )


def _legend(lines: list[list[Key]], width: float) -> Iterator[str]:
    """Below the picture, whose lowest point is at 0."""
    y = -12.0
    for i, keys in enumerate(lines):
        x, y = 0.0, y - _KEY_HEIGHT
        for j, key in enumerate(keys):
            room = _room_for(key)
            needed = room + text_width(key.text, SMALL_FONT) + (20 if room else 4)
            if x and x + needed > width:
                x, y = 0, y - _KEY_HEIGHT
            yield from _sample(f"sample{i}_{j}", key, x, y, room)
            yield _words(f"key{i}_{j}", key.text, (x + room + 6 if room else x, y), SMALL_FONT)
            x += needed


def _room_for(key: Key) -> float:
    if key.sample in LINKS and LINKS[key.sample].tail != "none":
        return _TWO_ENDED_SAMPLE
    if key.sample:
        return _SAMPLE
    return _SIGN_SAMPLE if key.sign else 0


def _sample(name: str, key: Key, x: float, y: float, room: float) -> Iterator[str]:
    middle = x + room / 2, y
    if key.sample in LINKS:
        for end, left in (("a", x), ("b", x + room)):
            yield statement(name + end, shape="point", style="invis", **_placed((left, y), 1, 1))
        yield statement(f"{name}a -> {name}b", **_line(key.sample, key.width))
        if has_hidden_cause(key.sample):
            yield _hidden_cause(name, middle)
    elif key.sample:
        yield statement(name, label="", **_placed(middle, room, 12), **BOXES[key.sample])
    elif key.sign:
        sign, ink = SIGNS[key.sign]
        look = {"shape": "none", "style": "", "fontname": "Helvetica-Bold", "fontcolor": ink}
        yield statement(name, label=sign, **look, **_placed(middle, 16, 16))


def _hidden_cause(name: str, centre: Point) -> str:
    look = {"shape": "circle", "fillcolor": "#e2e6eb", "color": "#a5b1be", "fontcolor": GREY}
    return statement(name, id=name, label="?", fontsize=SMALL_FONT, **look, **_placed(centre, 15, 15))


def _words(name: str, text: str, start: Point, size: float) -> str:
    # Graphviz centres text that it thinks too wide for its box, and without fonts it thinks so of all.
    width = text_width(text, size) if has_fonts() else 1.1 * size * len(text)
    place = _placed((start[0] + width / 2, start[1]), width, size + 4)
    shown = label([text], ending="\\l")
    return statement(name, shape="none", style="", label=shown, fontsize=size, fontcolor=GREY, **place)


def _line(style: str, width: float, sign: str = "") -> dict[str, object]:
    return {
        "penwidth": width,
        "style": LINKS[style].line,
        "color": colour(style, sign),
        **marks(style, width),
    }


def _placed(centre: Point, width: float, height: float) -> dict[str, str]:
    return {"pos": _at(centre), "width": f"{width / 72:.3f}", "height": f"{height / 72:.3f}"}


def _at(point: Point) -> str:
    return f"{point[0]:.1f},{point[1]:.1f}"
