"""A report's first screen for an outcome: its drivers, beside the picture of what surrounds it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sepset.effects.record import Ranking
from sepset.results.graph_record import GraphRecord
from sepset.view.chart_html import chart_html
from sepset.view.drivers_sheet import drivers_chart, plotted
from sepset.view.findings import drivers_lead, namer, outcome_lead, ranked_links
from sepset.view.markup import legend
from sepset.view.picture import Picture
from sepset.view.scene import Link, Scene, graph_scene, part_of
from sepset.view.wording import WORDINGS

_MOST_PLOTTED, _MOST_BOXES, _MOST_LINKS = 8, 10, 12  # what fits on a laptop's first screen
_MOST_RANKED = 24  # each costs a regression or several


class FirstScreen(NamedTuple):
    html: str
    scene: Scene  # of its picture


def first_screen(
    whole: Scene, outcome: str, ranking: Ranking | None, number: int, headed: bool
) -> FirstScreen:
    """`number` keeps the ids of its picture apart from the others in the page."""
    shown = plotted(ranking, _MOST_PLOTTED) if ranking else []
    drivers = [each.cause for each in shown if each.verdict == "driver"]
    scene = surroundings(whole, outcome, drivers)
    svg = Picture(scene)._svg(legend=False).replace('<g id="', f'<g id="answer{number}-')
    picture = f'<div><div class="drawing">{svg}</div><div class="legend">{legend(scene.legend)}</div></div>'
    heading = f"<h2>What drives {namer(whole.labels)(outcome)}</h2>" if headed else ""
    lead = drivers_lead(whole, outcome, drivers) if drivers else outcome_lead(whole, outcome)
    body = f'<div class="beside">{_chart(whole, ranking)}{picture}</div>' if ranking and shown else picture
    return FirstScreen(f'<section class="answer">{heading}{lead}{body}</section>', scene)


def _chart(whole: Scene, ranking: Ranking) -> str:
    chart = drivers_chart(ranking, _MOST_PLOTTED)
    assert chart is not None
    if len(whole.boxes) - 1 > _MOST_RANKED:
        nearest = f"Only the {len(ranking.drivers)} columns nearest to it in the graph were ranked."
        chart = chart._replace(note=f"{chart.note} {nearest}")
    return chart_html(chart)


def candidates_for(result: GraphRecord, outcome: str) -> list[str]:
    """The columns whose effects a report estimates: all of a small table, or else the nearest."""
    others = [name for name in result.graph.nodes if name != outcome]
    if len(others) <= _MOST_RANKED:
        return others
    weak = [Link(*link.pair, "weak") for link in result.weak_links if outcome in link.pair]
    return list(_routes([*graph_scene(result.claimed).links, *weak], outcome))[1 : _MOST_RANKED + 1]


def surroundings(whole: Scene, outcome: str, drivers: Sequence[str]) -> Scene:
    """The `drivers` with their routes to the outcome, its neighbours, and then its more distant causes."""
    links = [link for link in ranked_links(whole) if link.is_edge]
    by_any_link = _routes(links, outcome)
    steady = [link for link in links if WORDINGS[link.style].out_of and link.style != "shaky"]
    by_arrows = _routes([*steady, *(link for link in links if outcome in link[:2])], outcome)
    kept, chosen = {outcome}, set()
    for name in [*drivers, *by_arrows]:
        route = by_arrows.get(name, by_any_link.get(name, []))
        wider = kept.union(*(link[:2] for link in route))
        if len(wider) <= _MOST_BOXES:
            kept = wider
            chosen.update(route)
    # The routes come first. Other links among these variables are drawn while there is room, surest first.
    for link in sorted(links, key=lambda link: outcome not in link[:2]):
        if kept.issuperset(link[:2]) and len(chosen) < _MOST_LINKS:
            chosen.add(link)
    caption = f"the outcome, with {len(kept) - 1:,} of {len(whole.boxes) - 1:,} other variables"
    return part_of(replace(whole, links=links, rows=(), narrow=True), kept, [outcome], caption, chosen)


def _routes(links: Sequence[Link], outcome: str) -> dict[str, list[Link]]:
    """The outcome's neighbours and all that may lead to them, nearest first, each with its route."""
    steps_back = defaultdict(list)
    for link in links:
        steps_back[link.end].append((link.start, link))
        if link.start == outcome or not WORDINGS[link.style].out_of:
            steps_back[link.start].append((link.end, link))
    routes: dict[str, list[Link]] = {outcome: []}
    queue = [outcome]
    for name in queue:
        for earlier, link in steps_back[name]:
            if earlier not in routes:
                routes[earlier] = [*routes[name], link]
                queue.append(earlier)
    return routes
