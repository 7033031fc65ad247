"""The report of a graph."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from sepset.effects.record import Ranking
from sepset.view.answer import first_screen
from sepset.view.findings import MOST_OUTCOMES, by_rank, graph_findings, namer, overall, ranked_links
from sepset.view.layout import MOST_LAYERED_BOXES, MOST_LAYERED_LINKS
from sepset.view.markup import cell, counted, mark, name_cell, number, p_cell, table_section, text
from sepset.view.page import Content, drawn_positions, page
from sepset.view.records import Run
from sepset.view.scene import Link, Scene, busiest
from sepset.view.wording import WORDINGS

_MOST_PRESUMED_UNFOLDED = 12
_FEW_LINKS, _LINKS_TO_A_BOX = 60, 3  # by eye, on tables of about 20 columns
_VIEWS = (
    '<span class="switch"><button data-show="whole">{}</button>'
    '<button data-show="near">One variable</button></span>'
)
_CAPTIONS = {  # by badge, in the plural
    "cause": "arrows",
    "known": "known arrows",
    "firm": "firm arrows",
    "over time": "lagged arrows",
    "presumed": "presumed arrows",
    "cause or hidden": "possible causes",
    "hidden cause": "hidden links",
    "unchecked": "unchecked arrows",
    "undecided": "unsettled links",
    "related": "related pairs",
    "shaky": "shaky links",
    "required": "required arrows",
}
_DIRECT = (
    "Sizes here are <b>direct effects</b>: the other arrows into a column are held fixed. The total effect "
    "of a change, along every route, can differ, even in sign."
)
_ASSOCIATIONS = "Sizes hold a column's other arrows fixed. Something unmeasured may account for part of each."


def graph_page(
    run: Run, whole: Scene, part: Scene | None, rankings: Mapping[str, Ranking], explained: dict[str, Any]
) -> str:
    """`part` is what to draw, if not the whole graph. The sentences and tables are always whole."""
    drawn, outcomes = part or whole, outcomes_in(run, whole)
    screens = [
        first_screen(whole, outcome, rankings.get(outcome), i, headed=len(outcomes) > 1)
        for i, outcome in enumerate(outcomes)
    ]
    edges = [link for link in ranked_links(whole) if link.is_edge]
    figures = {"variables": len(whole.boxes), **Counter(_CAPTIONS[WORDINGS[x.style].badge] for x in edges)}
    parts = {
        "kind": "Causal discovery report",
        "title": text(_title(run, whole, outcomes)),
        "answers": "".join(screen.html for screen in screens),
        "caution": overall(whole),
        "presumed": _presumed(whole),
        "findings": findings(run, whole),
        "views": _VIEWS.format("Chosen part" if part else "Whole graph"),
        "second": '<select id="second" aria-label="Second variable"></select>',
        "table": _edges(run, whole),
    }
    centre = next((name for name in outcomes if name in drawn.boxes), None) or busiest(drawn)
    data = {
        "view": "near" if not part and _is_crowded(whole) else "whole",
        "centre": list(whole.boxes).index(centre),
        "sizes": f"Sizes {'' if whole.is_pag else 'are direct: they '}hold the other arrows fixed.",
        "answers": [drawn_positions(whole, screen.scene) for screen in screens],
    }
    steps = _steps(run, whole, unranked=not rankings)
    return page(run, Content(whole, drawn, figures, _doubts(run, whole), steps, parts, data | explained))


def _is_crowded(scene: Scene) -> bool:
    """Whether its edges are too hard to follow, so that one variable at a time reads better."""
    most_links = min(max(_FEW_LINKS, _LINKS_TO_A_BOX * len(scene.boxes)), MOST_LAYERED_LINKS)
    return len(scene.boxes) > MOST_LAYERED_BOXES or len(scene.drawn) > most_links


def outcomes_in(run: Run, scene: Scene) -> list[str]:
    return [name for name in run.outcomes if name in scene.boxes][:MOST_OUTCOMES]


def findings(run: Run, scene: Scene) -> str:
    notes = (
        [f"The rows are a series, in steps of {text(run.step.span())}."]
        if run.step and run.step.unit != "step"
        else []
    )
    if any(link.size for link in scene.links):
        notes.append(_ASSOCIATIONS if scene.is_pag else _DIRECT)
    return graph_findings(scene, outcomes_in(run, scene)) + "".join(
        f'<p class="quiet">{note}</p>' for note in notes
    )


def _title(run: Run, scene: Scene, outcomes: list[str]) -> str:
    if len(outcomes) == 1:
        return f"What drives {scene.labels[outcomes[0]]}" + (f" in {run.table}" if run.table else "")
    place = f"in {run.table}" if run.table else f"among {counted(len(scene.boxes), 'variables')}"
    return f"What drives what {place}"


def _presumed(scene: Scene) -> str:
    name = namer(scene.labels)
    rows = [
        f'<li data-presumed="{i}"><span>{name(link.start)} → {name(link.end)}'
        f"{' <small>shaky</small>' if link.style == 'shaky' else ''}</span>"
        '<span class="needs-script"></span></li>'
        for i, link in sorted(enumerate(scene.links), key=lambda item: by_rank(item[1]))
        if link.basis == "presumed"
    ]
    if not rows:
        return ""
    listed, rest = f"<ul>{''.join(rows[:_MOST_PRESUMED_UNFOLDED])}</ul>", rows[_MOST_PRESUMED_UNFOLDED:]
    if rest:
        listed += f"<details><summary>{len(rest):,} more</summary><ul>{''.join(rest)}</ul></details>"
    return (
        '<section id="presumed"><div class="bar"><h2>Presumed directions</h2><span class="needs-script">'
        '<button data-mark-all="required">Confirm all</button>'
        '<button data-mark-all="forbidden">Deny all</button></span></div>'
        '<p class="quiet">The direction of each rests on the columns\' names, and not on the data. '
        '<span class="needs-script">Mark any exceptions first, since “all” keeps those marks.</span></p>'
        f'<p class="marked" role="status"></p>{listed}</section>'
    )


def _doubts(run: Run, scene: Scene) -> list[str]:
    if run.check is None:
        return ["This was read from a known graph and not from rows, so chance plays no part."]
    hidden = (
        "Most hidden causes leave no trace, so a pair without a “?” may still share one."
        if scene.is_pag
        else "Something that is not in the table can drive two columns, and pass for an arrow between them."
    )
    return [hidden, "The search assumes no feedback within a row, and rows not chosen for their outcome."]


def _steps(run: Run, scene: Scene, unranked: bool) -> list[str]:
    steps = [
        '<b>Add what you know.</b> In <a href="#picture">the picture</a>, mark what comes first and what is '
        "an outcome, confirm or forbid arrows, and run it again. That settles directions best."
    ]
    if run.check is None:
        return steps
    if unranked and not run.step:
        steps.append("<b>Rank what drives an outcome</b> with <code>sepset drivers TABLE OUTCOME</code>.")
    if any(WORDINGS[link.style].is_cause for link in scene.links):
        steps.append(
            "<b>Ask what one change would do</b> with <code>sepset effect TABLE CAUSE OUTCOME</code>."
        )
    if not run.step and not scene.is_pag:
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
    headers = dict.fromkeys(("From", "Link", "To", "Basis"), "")
    headers |= {header: kind for header, (kind, wanted) in optional.items() if wanted}
    note = "Surest first. Choose a row to see it in the picture." if links else "None was found."
    if "Strength" in headers:
        note += " Strength runs from 0, for no link, to 1, for a perfect one."
    details = "The p-value is of the test that came nearest to explaining the link away." if run.check else ""
    if run.refits:
        details += (
            f" The search was repeated on {run.refits:,} random halves of the rows. “Found in” is the share "
            "that joined the pair, and “As drawn” the share with this same edge. A half can miss a true "
            "but faint edge."
        )
    rows = [_row(i, link, headers) for i, link in sorted(enumerate(links), key=lambda item: by_rank(item[1]))]
    return table_section("edges", "All links", note, headers, rows, details)


def _row(i: int, link: Link, headers: dict[str, str]) -> str:
    button = f'<button aria-label="Show this link">{mark(link.style, link.width, link.sign)}</button>'
    cells = {
        "From": name_cell(link.start),
        "Link": f'<td class="link">{button}{text(link.label)}</td>',
        "To": name_cell(link.end),
        "Basis": cell(_basis(link), "verdict"),
        "Size": cell(link.size, "long"),
        "Direct effect": cell(link.size, "long"),
        "Strength": number(link.strength, ".2f"),
        "Found in": number(link.found, ".0%", "detail"),
        "As drawn": number(link.as_drawn, ".0%", "detail"),
        "p-value": p_cell(link.p_value),
    }
    return f'<tr data-link="{i}">{"".join(cells[header] for header in headers)}</tr>'


def _basis(link: Link) -> str:
    if link.style == "shaky":
        return f"{link.basis}, shaky"
    return link.basis if link.basis in ("tentative", "disputed") else WORDINGS[link.style].badge
