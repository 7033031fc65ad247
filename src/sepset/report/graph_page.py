"""The report of a graph."""

from typing import Any

from sepset._errors import printable
from sepset.report.layout import MOST_LAYERED_BOXES, MOST_LAYERED_LINKS
from sepset.report.markup import asset, cell, number, p_cell, table_section, text
from sepset.report.page import Content, Run, page, why
from sepset.report.scene import Scene, busiest
from sepset.report.style import BOXES, LINKS

_VIEWS = (
    '<label class="needs-script" data-view="near">Around <select id="centre"></select></label>'
    '<button class="needs-script" data-show="near">One variable</button>'
    '<button class="needs-script" data-show="whole">{}</button>'
)
_PICKERS = (
    '<select id="first" aria-label="First variable"></select> and '
    '<select id="second" aria-label="Second variable"></select>'
)


def graph_page(run: Run, whole: Scene, part: Scene | None, edges: list[Any], pairs: dict[str, Any]) -> str:
    """`part` is what to draw, if not the whole graph. The tables and explanations are always whole."""
    arrows = sum(link.style == "arrow" for link in whole.links)
    hint = "Choose any two, or click variables or an edge in the picture."
    parts = {
        "kind": "Causal discovery report",
        "title": text(f"Causal graph of {run.table or f'{len(whole.boxes):,} variables'}"),
        "picture_heading": "The graph",
        "views": _VIEWS.format("Chosen part" if part else "Whole graph"),
        "why": why("Why are they joined, or not?", _PICKERS, hint) if len(whole.boxes) > 1 else "",
        "meaning": asset("graph.html"),
        "findings": _edges(run, edges),
    }
    figures = {"variables": len(whole.boxes), "arrows": arrows, "undecided edges": len(edges) - arrows}
    data = _picture_data(whole, part) | {"pairs": pairs}
    return page(run, Content(part or whole, figures, parts, data))


def _picture_data(whole: Scene, part: Scene | None) -> dict[str, Any]:
    drawn = part or whole
    position = {name: i for i, name in enumerate(whole.boxes)}
    link_position = {link: i for i, link in enumerate(whole.links)}
    centre = busiest(drawn)
    at_centre = sorted((link for link in drawn.links if centre in link[:2]), key=lambda link: -link.width)
    picked = at_centre[0][:2] if at_centre else list(whole.boxes)[:2]
    crowded = len(drawn.boxes) > MOST_LAYERED_BOXES or len(drawn.links) > MOST_LAYERED_LINKS
    return {
        "names": list(map(printable, whole.boxes)),
        "links": [[position[a], position[b], style, width] for a, b, style, width in whole.links],
        "drawn": {
            "variables": [position[name] for name in drawn.boxes],
            "links": [link_position[link] for link in drawn.links],
        },
        "styles": {"boxes": BOXES, "links": LINKS},
        "view": "near" if crowded and not part else "whole",
        "centre": position[centre],
        "picked": [position[name] for name in picked],
    }


def _edges(run: Run, edges: list[Any]) -> str:
    headers, notes = ["From", "Edge", "To"], []
    if any(edge.frequency for edge in edges):
        headers += ["#Found in", "#As drawn"]
        notes.append(
            f"The search was repeated on {int(run.settings['bootstrap']):,} random halves of the rows. "
            "“Found in” is the share that joined the pair, and “As drawn” the share with this same edge."
        )
    if tested := run.check is not None:
        headers.append("#Weakest test")
        notes.append("The weakest test is the one that came nearest to separating the pair.")
    rows = []
    for i, edge in sorted(enumerate(edges), key=lambda item: _doubt(item[1])):
        mark = cell("→") if edge.edge == "->" else cell("— undecided", "undecided")
        cells = [cell(edge.a, "name"), mark, cell(edge.b, "name")]
        if share := edge.frequency:
            drawn = share.forward if edge.edge == "->" else share.undirected
            cells += [number(f"{value:.0%}", value) for value in (share.edge, drawn)]
        if tested:
            cells.append(p_cell(edge.p_value))
        rows.append(f'<tr data-link="{i}">{"".join(cells)}</tr>')
    return table_section("edges", "Edges", " ".join(notes) if edges else "None was found.", headers, rows)


def _doubt(edge: Any) -> tuple[float, float]:
    return -edge.frequency.edge if edge.frequency else 0, 2 if edge.p_value is None else edge.p_value
