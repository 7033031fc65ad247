"""Small pieces of HTML. Users' text enters a page only through `text` and `embedded_json`."""

import html
import json
from collections.abc import Iterable, Mapping, Sequence
from importlib import resources
from typing import Any

from sepset._errors import format_p, printable
from sepset.report.scene import Key
from sepset.report.style import BOXES, LINKS

_ROWS_WORTH_A_FILTER = 15
_MOST_ROWS_UNFOLDED, _ROWS_WHEN_FOLDED = 60, 20


def asset(name: str) -> str:
    return resources.files("sepset.report").joinpath("assets", name).read_text(encoding="utf-8")


def text(value: object) -> str:
    return html.escape(printable(str(value)))


def embedded_json(data: Any) -> str:
    encoded = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return encoded.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")


def cell(value: object, kind: str = "") -> str:
    return f'<td class="{kind}">{text(value)}</td>' if kind else f"<td>{text(value)}</td>"


def number(shown: str, value: float) -> str:
    """A cell that sorts by `value`."""
    return f'<td class="number" data-value="{value:.6g}">{text(shown)}</td>'


def p_cell(p: float | None) -> str:
    return number("untested", 2) if p is None else number(format_p(p), p)


def table_section(name: str, heading: str, note: str, headers: Sequence[str], rows: Sequence[str]) -> str:
    """A sortable table. A header that starts with # stands over `number` cells."""
    search = (
        '<input type="search" class="needs-script" placeholder="Filter by name" aria-label="Filter by name">'
    )
    heads = "".join(
        f'<th class="{"number" if header[0] == "#" else "words"}"><button>{header.lstrip("#")}</button></th>'
        for header in headers
    )
    limit = len(rows) if len(rows) <= _MOST_ROWS_UNFOLDED else _ROWS_WHEN_FOLDED
    body = "\n".join([*rows[:limit], *(row.replace("<tr", "<tr hidden", 1) for row in rows[limit:])])
    table = (
        f'<div class="frame"><table data-limit="{limit}"><thead><tr>{heads}</tr></thead><tbody>{body}</tbody>'
        '</table></div><p class="more quiet needs-script"><span></span> <button>Show all</button></p>'
    )
    bar = f'<div class="bar"><h2>{heading}</h2>{search * (len(rows) > _ROWS_WORTH_A_FILTER)}</div>'
    return f'<section id="{name}">{bar}<p class="quiet">{note}</p>{table * bool(rows)}</section>'


def facts(values: Mapping[str, object]) -> str:
    rows = "".join(f"<tr><th>{text(name)}</th>{cell(value, 'name')}</tr>" for name, value in values.items())
    return f'<table class="facts">{rows}</table>'


def legend(lines: Iterable[Iterable[Key]]) -> str:
    return "".join(
        f"<div>{''.join(f'<span>{_sample(key)}{text(key.text)}</span>' for key in keys)}</div>"
        for keys in lines
    )


def _sample(key: Key) -> str:
    if key.sample in LINKS:
        look, shape = LINKS[key.sample], f'<path d="M0,6H26" stroke-width="{key.width}"'
        paint = f'stroke="{look["color"]}" fill="{look["color"]}"'
        head = '<path d="M29,6l-8,-3v6z"/>' * (key.sample == "arrow")
    elif key.sample:
        look, shape = BOXES[key.sample], '<rect x="1" y="1" width="26" height="10" rx="4"'
        paint, head = f'stroke="{look["color"]}" fill="{look["fillcolor"]}"', ""
    else:
        return ""
    dashes = ' stroke-dasharray="5,2"' * ("dashed" in look.get("style", ""))
    return f'<svg width="30" height="12" {paint}>{shape}{dashes}/>{head}</svg>'
