"""How boxes and links look, in Graphviz's words, and how much room a name needs."""

import itertools
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sepset._errors import printable

INK, GREY = "#1c2733", "#5b6876"
FONT_SIZE, SMALL_FONT = 12, 10

BOXES = {
    "plain": {"fillcolor": "#eef3f9", "color": "#8ea3bb", "fontcolor": INK},
    "centre": {"fillcolor": "#24405f", "color": "#24405f", "fontcolor": "#ffffff"},
    "cut": {"fillcolor": "#ffffff", "color": "#8ea3bb", "fontcolor": INK, "style": "filled,rounded,dashed"},
    "latent": {"fillcolor": "#e2e6eb", "color": "#a5b1be", "fontcolor": GREY, "style": "filled,dashed"},
    "spouse": {"fillcolor": "#e6f4ea", "color": "#5fa374", "fontcolor": INK},
}


class Look(NamedTuple):
    """A link's kind is told by its shape alone, so that a grey print keeps the meaning."""

    line: str  # "solid", "dashed" or "dotted"
    head: str = "none"  # "normal" is filled, "empty" is hollow, "odot" is a ring and "box" is a square
    tail: str = "none"


# A square tail is the user's word, a dashed line is presumed, and a dotted one may be no link at all.
LINKS = {
    "arrow": Look("solid", "normal"),
    "known": Look("solid", "normal", "box"),
    "firm": Look("solid", "normal"),
    "presumed": Look("dashed", "empty"),
    "unchecked": Look("solid", "empty"),
    "lagged": Look("solid", "vee"),
    "undecided": Look("solid"),
    "plain-line": Look("solid"),
    "shaky": Look("dotted", "empty"),
    "required": Look("dotted", "empty", "box"),
    "ruled-out": Look("dotted", "tee", "tee"),
    "weak": Look("dotted"),
    "ancestor": Look("solid", "normal"),
    "not-caused": Look("solid", "normal", "odot"),
    "presumed-not-caused": Look("dashed", "empty", "odot"),
    "unchecked-not-caused": Look("solid", "empty", "odot"),
    "hidden": Look("solid", "normal", "normal"),
    "unchecked-hidden": Look("solid", "empty", "empty"),
    "related": Look("solid", "odot", "odot"),
    "unsupported": Look("dotted", "empty"),
    "violation": Look("dashed", "diamond", "diamond"),
}
# Colour only repeats the sign, which is also written beside the link.
SIGNS = {"+": ("+", "#1f5fa8"), "-": ("−", "#c2410c"), "curved": ("~", "#566577"), "": ("", "#566577")}

_ALARMS = {"violation": "#c81e4a", "unsupported": "#9a4f00"}
_PALER = 0.35
_LINE_LENGTH = 30


def colour(style: str, sign: str) -> str:
    """A link that claims no direction is paler, so that the arrows stand out."""
    full = _ALARMS.get(style, SIGNS[sign][1])
    if style not in ("undecided", "related"):
        return full
    return "#" + bytes(round(part + _PALER * (255 - part)) for part in bytes.fromhex(full[1:])).hex()


def has_hidden_cause(style: str) -> bool:
    """Such a link carries a "?" at its middle."""
    return is_arrowhead(LINKS[style].tail)


def is_arrowhead(mark: str) -> bool:
    return mark in ("normal", "empty", "vee")


def shortened(names: Iterable[str], most: int = 3 * _LINE_LENGTH) -> dict[str, str]:
    """Printable labels of about `most` characters. A cut keeps the place where a name parts from its like."""
    labels = {name: printable(name) for name in names}
    shared = dict.fromkeys(labels, 0)
    for pair in itertools.pairwise(sorted(labels, key=labels.__getitem__)):
        first, second = (labels[name] for name in pair)
        alike = next((i for i, (a, b) in enumerate(zip(first, second)) if a != b), len(first))
        shared |= {name: max(shared[name], alike) for name in pair}
    for name, text in labels.items():
        if len(text) > most and shared[name] < most - 4:
            labels[name] = f"{text[:most]}…"
        elif len(text) > most:
            half = min(most // 2, _LINE_LENGTH - 2)
            start = min(shared[name] - half // 2, len(text) - half)
            end = start + half
            labels[name] = f"{text[:half]}…{text[start:end]}{'…' if end < len(text) else ''}"
    uses = Counter(labels.values())
    numbered = enumerate(labels.items(), 1)
    return {name: f"{text} ({i})" if uses[text] > 1 else text for i, (name, text) in numbered}


def label_lines(label: str) -> list[str]:
    return [label] if len(label) <= _LINE_LENGTH else textwrap.wrap(label, _LINE_LENGTH) or [""]


def box_size(label: str) -> tuple[float, float]:
    lines = label_lines(label)
    return max(36, round(max(map(text_width, lines)) + 18)), 12 + 14 * len(lines)


def text_width(text: str, font_size: float = FONT_SIZE) -> float:
    """Enough for the common sans-serif fonts. Not measured, since an SVG is read with the reader's fonts."""
    return font_size * sum(map(_ems, text))


def _ems(character: str) -> float:
    if character in "mwMW@%" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    if character in "fijlrtI.,:;'|!()[]/ ":
        return 0.35
    return 0.72 if character.isupper() else 0.6
