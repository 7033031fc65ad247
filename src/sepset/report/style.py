"""How boxes and links look, in Graphviz's words, and how much room a name needs."""

import textwrap
import unicodedata

from sepset._errors import printable

INK, GREY = "#1c2733", "#5b6876"
FONT_SIZE = 12

BOXES = {
    "plain": {"fillcolor": "#eef3f9", "color": "#8ea3bb", "fontcolor": INK},
    "centre": {"fillcolor": "#1f5fa8", "color": "#1f5fa8", "fontcolor": "#ffffff"},
    "cut": {"fillcolor": "#ffffff", "color": "#8ea3bb", "fontcolor": INK, "style": "filled,rounded,dashed"},
    "spouse": {"fillcolor": "#e6f4ea", "color": "#5fa374", "fontcolor": INK},
}
# They differ in shape as well as in colour, so that a grey print keeps the meaning.
LINKS = {
    "arrow": {"color": "#3d5168"},
    "undecided": {"color": "#c76a00", "style": "dashed", "dir": "none"},
    "plain-line": {"color": "#3d5168", "dir": "none"},
}

_LINE_LENGTH, _MOST_LINES = 30, 4


def label_lines(name: str) -> list[str]:
    """A long name is wrapped, and a very long one is cut short."""
    text = printable(name[: _LINE_LENGTH * (_MOST_LINES + 1)])
    if len(text) <= _LINE_LENGTH:
        return [text]
    lines = textwrap.wrap(text, _LINE_LENGTH) or [""]
    return lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 1], f"{lines[_MOST_LINES - 1]}…"]


def box_size(name: str) -> tuple[float, float]:
    lines = label_lines(name)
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
