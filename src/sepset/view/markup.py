"""Small pieces of HTML. Users' text enters a page only through `text` and `embedded_json`."""

import html
import json
from collections.abc import Iterable, Mapping, Sequence
from importlib import resources

from sepset._errors import format_p, printable
from sepset.view.scene import Key
from sepset.view.style import BOXES, LINKS, SIGNS, colour, has_hidden_cause

_ROWS_WORTH_A_FILTER = 10
_MOST_ROWS_UNFOLDED, _ROWS_WHEN_FOLDED = 25, 12
_LONGEST_WORD_KEPT_WHOLE = 28
_DASHES = {"solid": "none", "dashed": "5,3", "dotted": "1.5,2.5"}
# Each at the right end of a line 56 long, with the room that it takes.
_MARKS = {
    "none": ("", 0),
    "normal": ('<path d="M55,8l-10,-4.5v9z" fill="currentColor"/>', 10),
    "empty": ('<path d="M55,8l-10,-4.5v9z"/>', 11),
    "vee": ('<path d="M55,8l-10,-4.5l4,4.5l-4,4.5z" fill="currentColor"/>', 6),
    "box": ('<path d="M48,4.5h7v7h-7z" fill="currentColor"/>', 8),
    "tee": ('<path d="M54,3v10" stroke-width="2"/>', 3),
    "diamond": ('<path d="M55,8l-5,-3.5l-5,3.5l5,3.5z" fill="currentColor"/>', 10),
    "odot": ('<circle cx="51.5" cy="8" r="3.5"/>', 8),
}
_QUESTION = (
    '<circle cx="28" cy="8" r="7" fill="#e2e6eb" stroke="#a5b1be" stroke-width="1"/>'
    '<text x="28" y="11.7" font-size="10" text-anchor="middle" fill="#5b6876" stroke="none">?</text>'
)


def asset(name: str) -> str:
    return resources.files("sepset.view").joinpath("assets", name).read_text(encoding="utf-8")


def text(value: object) -> str:
    return html.escape(printable(str(value)))


def embedded_json(data: object) -> str:
    encoded = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return encoded.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")


def items(entries: Iterable[str], kind: str = "") -> str:
    """A list of pieces of HTML, or nothing."""
    listed = "".join(f"<li>{entry}</li>" for entry in entries)
    return listed and f'<ul class="{kind}">{listed}</ul>'


def counted(count: int, things: str) -> str:
    return f"{count:,} {things.removesuffix('s') if count == 1 else things}"


def cell(value: object, kind: str = "") -> str:
    return f'<td class="{kind}">{text(value)}</td>' if kind else f"<td>{text(value)}</td>"


def name_cell(name: str) -> str:
    """A word is never broken, unless it would not fit on a page."""
    longest = max(map(len, name.split()), default=0)
    return cell(name, "name" if longest <= _LONGEST_WORD_KEPT_WHOLE else "name breakable")


def number(value: float | None, form: str, kind: str = "") -> str:
    """A cell that sorts by `value`."""
    shown = "" if value is None else format(value, form)
    return f'<td class="number {kind}" data-value="{value or 0:.6g}">{shown}</td>'


def p_cell(p: float | None) -> str:
    shown = "untested" if p is None else text(format_p(p))
    return f'<td class="number detail" data-value="{2 if p is None else p:.6g}">{shown}</td>'


def table_section(
    name: str, heading: str, note: str, headers: Mapping[str, str], rows: Sequence[str], details: str = ""
) -> str:
    """A sortable table. `headers` have their cells' classes; `details` explains the "detail" columns."""
    controls = ""
    if len(rows) > _ROWS_WORTH_A_FILTER:
        controls += '<input type="search" placeholder="Filter by name" aria-label="Filter by name">'
    if details and rows:
        controls += '<button class="reveal" aria-pressed="false">Details</button>'
    return (
        f'<section id="{name}"><div class="bar"><h2>{heading}</h2><span class="needs-script">{controls}'
        f'</span></div><p class="quiet">{note} <span class="detail">{details}</span></p>'
        f"{_table(headers, rows) if rows else ''}</section>"
    )


def _table(headers: Mapping[str, str], rows: Sequence[str]) -> str:
    heads = "".join(f'<th class="{kind}"><button>{words}</button></th>' for words, kind in headers.items())
    captions = "".join(f"--c{i}:'{words}';" for i, words in enumerate(headers, 1))  # for a narrow screen
    limit = len(rows) if len(rows) <= _MOST_ROWS_UNFOLDED else _ROWS_WHEN_FOLDED
    body = "\n".join([*rows[:limit], *(row.replace("<tr", "<tr data-folded", 1) for row in rows[limit:])])
    return (
        f'<div class="frame"><table data-limit="{limit}" style="{captions}"><thead><tr>{heads}</tr></thead>'
        f'<tbody>{body}</tbody></table></div><p class="more needs-script"><span role="status"></span>'
        '<span class="in-print"></span> <button>Show all</button></p>'
    )


def facts(values: Mapping[str, object]) -> str:
    rows = "".join(f"<tr><th>{text(name)}</th>{cell(value, 'name')}</tr>" for name, value in values.items())
    return f'<table class="facts">{rows}</table>'


def legend(lines: Iterable[Iterable[Key]]) -> str:
    return "".join(
        f"<div>{''.join(f'<span>{_sample(key)}{text(key.text)}</span>' for key in keys)}</div>"
        for keys in lines
    )


def symbols() -> str:
    """Each style of link, drawn once for `mark` and for the scripts."""
    drawn = "".join(f'<g id="mark-{style}">{_shape(style)}</g>' for style in LINKS)
    return f'<svg class="symbols" aria-hidden="true"><defs>{drawn}</defs></svg>'


def mark(style: str, width: float, sign: str = "") -> str:
    """For a page that has the `symbols`."""
    paint = f'color="{colour(style, sign)}" stroke-width="{width}"'
    return f'<svg class="mark" viewBox="0 0 56 16" {paint}><use href="#mark-{style}"/></svg>'


def mark_picture(style: str, sign: str) -> str:
    """A mark that needs no `symbols`, as in a notebook."""
    paint = f'color="{colour(style, sign)}" stroke-width="2"'
    return f'<svg class="mark" viewBox="0 0 56 16" {paint} aria-hidden="true">{_shape(style)}</svg>'


def _shape(style: str) -> str:
    line, head, tail = LINKS[style]
    (right, after), (left, before) = _MARKS[head], _MARKS[tail]
    return (
        f'<g fill="none" stroke="currentColor"><path d="M{before},8H{56 - after}" '
        f'stroke-dasharray="{_DASHES[line]}"/><g stroke-width="1.3">{right}'
        f'<g transform="rotate(180 28 8)">{left}</g></g>{_QUESTION if has_hidden_cause(style) else ""}</g>'
    )


def _sample(key: Key) -> str:
    if key.sample in LINKS:
        return mark(key.sample, key.width)
    if key.sample:
        look = BOXES[key.sample]
        border = f"1px {'dashed' if 'dashed' in look.get('style', '') else 'solid'} {look['color']}"
        return f'<i class="swatch" style="background:{look["fillcolor"]};border:{border}"></i>'
    sign, ink = SIGNS[key.sign]
    return sign and f'<b class="sign" style="color:{ink}">{sign}</b>'
