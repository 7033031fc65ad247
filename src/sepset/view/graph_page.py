"""The report of a graph."""

from collections import Counter
from typing import Any

from sepset.view.findings import CAUSAL, by_rank, graph_findings
from sepset.view.layout import MOST_LAYERED_BOXES, MOST_LAYERED_LINKS
from sepset.view.markup import cell, counted, mark, number, p_cell, table_section, text
from sepset.view.page import Content, page
from sepset.view.records import Run
from sepset.view.scene import Link, Scene, busiest
from sepset.view.wording import CLAIMS

_VIEWS = (
    '<span class="switch"><button data-show="whole">{}</button>'
    '<button data-show="near">One variable</button></span>'
)
_CAPTIONS = {  # by badge
    "cause": "arrows",
    "firm": "firm arrows",
    "likely cause": "likely causes",
    "over time": "lagged arrows",
    "cause or hidden": "possible causes",
    "hidden cause": "hidden links",
    "tentative": "tentative arrows",
    "unchecked": "unchecked arrows",
    "undecided": "undecided edges",
    "related": "related pairs",
    "weak": "weak links",
}
_DIRECT = (
    "Sizes are <b>direct effects</b>: the other arrows into a column are held fixed. The whole effect of a "
    "change, along every route, can differ, even in sign."
)
_ASSOCIATIONS = "Sizes hold a column's other arrows fixed. Something unmeasured may account for part of each."


def graph_page(run: Run, whole: Scene, part: Scene | None, explained: dict[str, Any]) -> str:
    """`part` is what to draw, if not the whole graph. The sentences and tables are always whole."""
    drawn = part or whole
    links = sorted((link for link in whole.links if link.start != link.end), key=by_rank)
    figures = {"variables": len(whole.boxes), **Counter(_CAPTIONS[CLAIMS[x.style].badge] for x in links)}
    place = f"in {run.table}" if run.table else f"among {counted(len(whole.boxes), 'variables')}"
    parts = {
        "kind": "Causal discovery report",
        "title": text(f"What drives what {place}"),
        "findings": findings(run, whole),
        "views": _VIEWS.format("Chosen part" if part else "Whole graph"),
        "second": '<select id="second" aria-label="Second variable"></select>',
        "table": _edges(run, whole),
    }
    crowded = len(drawn.boxes) > MOST_LAYERED_BOXES or len(drawn.drawn) > MOST_LAYERED_LINKS
    centre = next((name for name in run.outcomes if name in drawn.boxes), None) or busiest(drawn)
    data = {"view": "near" if crowded and not part else "whole", "centre": list(whole.boxes).index(centre)}
    data["sizes"] = f"Sizes {'' if whole.is_pag else 'are direct: they '}hold the other arrows fixed."
    advice = _doubts(run, whole), _steps(run, whole)
    return page(run, Content(whole, drawn, figures, *advice, parts, data | explained))


def findings(run: Run, scene: Scene) -> str:
    outcomes = [name for name in run.outcomes if name in scene.boxes]
    sizes = (_ASSOCIATIONS if scene.is_pag else _DIRECT) * any(link.size for link in scene.links)
    notes = (f'<p class="quiet">{note}</p>' for note in (text(run.timing), sizes) if note)
    return graph_findings(scene, outcomes) + "".join(notes)


def _doubts(run: Run, scene: Scene) -> list[str]:
    if run.check is None:
        return ["This was read from a known graph and not from rows, so chance plays no part."]
    hidden = (
        "Most hidden causes leave no trace, so a pair without a “?” may still share one."
        if scene.is_pag
        else "Something that is not in the table can drive two columns, and pass for an arrow between them."
    )
    return [hidden, "The search assumes no feedback within a row, and rows not chosen for their outcome."]


def _steps(run: Run, scene: Scene) -> list[str]:
    styles = {link.style for link in scene.links}
    steps = [
        '<b>Add what you know.</b> In <a href="#picture">the picture</a>, mark what nothing else causes and '
        "what is an outcome, confirm or forbid arrows, and run it again. That settles directions best."
    ]
    if run.check is None:
        return steps
    if not run.timing and styles & {*CAUSAL}:
        steps.append(
            "<b>Get the whole effect</b> of a change: <code>sepset effect TABLE CAUSE OUTCOME</code>."
        )
    if not run.timing and not scene.is_pag:
        steps.append("<b>Allow for unmeasured causes</b> with <code>--hidden</code>, and see what remains.")
    return [*steps, "<b>Try it on a small scale</b> before acting on an arrow that matters."]


def _edges(run: Run, scene: Scene) -> str:
    links = scene.links
    optional = {
        "Size" if scene.is_pag else "Direct effect": ("", any(link.size for link in links)),
        "Strength": ("number", any(link.strength is not None for link in links)),
        "Found in": ("number detail", run.refits),
        "As drawn": ("number detail", run.refits),
        "p-value": ("number detail", run.check),
    }
    headers = dict.fromkeys(("From", "Link", "To", "Verdict"), "")
    headers |= {header: kind for header, (kind, wanted) in optional.items() if wanted}
    note = "Surest first. Choose a row to see it in the picture." if links else "None was found."
    if "Strength" in headers:
        note += " Strength runs from 0, for no link, to 1, for a perfect one."
    details = "The p-value is of the test that came nearest to explaining the link away." * bool(run.check)
    if run.refits:
        details += (
            f" The search was repeated on {run.refits:,} random halves of the rows. “Found in” is the share "
            "that joined the pair, and “As drawn” the share with this same edge. A half can miss a true "
            "but faint edge."
        )
    rows = [_row(i, link, headers) for i, link in sorted(enumerate(links), key=lambda item: by_rank(item[1]))]
    return table_section("edges", "All links", note, headers, rows, details)


def _row(i: int, link: Link, headers: dict[str, str]) -> str:
    drawn = mark(link.style, link.width, link.sign)
    cells = {
        "From": cell(link.start, "name"),
        "Link": f'<td class="link"><button aria-label="Show this link">{drawn}</button>{link.label}</td>',
        "To": cell(link.end, "name"),
        "Verdict": cell(CLAIMS[link.style].badge, "verdict"),
        "Size": cell(link.size, "long"),
        "Direct effect": cell(link.size, "long"),
        "Strength": number(link.strength, ".2f"),
        "Found in": number(link.found, ".0%", "detail"),
        "As drawn": number(link.as_drawn, ".0%", "detail"),
        "p-value": p_cell(link.p_value),
    }
    return f'<tr data-link="{i}">{"".join(cells[header] for header in headers)}</tr>'
