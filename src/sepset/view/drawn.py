"""A result, a blanket or a plain graph as a picture, a notebook's cell or a report."""

from sepset._errors import InputError
from sepset.graph.graph import Graph
from sepset.results.blanket_record import BlanketRecord
from sepset.results.graph_record import GraphRecord
from sepset.view import graph_page, scene
from sepset.view.blanket_page import blanket_page
from sepset.view.findings import blanket_findings, blanket_lead, outcome_lead, overall
from sepset.view.outputs import cell_html, for_a_cell
from sepset.view.picture import Picture
from sepset.view.shown import run_of
from sepset.view.shown_blanket import blanket_scene, candidates
from sepset.view.shown_graph import result_scene
from sepset.view.shown_pairs import explained

Found = GraphRecord | BlanketRecord


def scene_of(
    subject: Found | Graph, around: object = None, steps: int = 1, min_strength: float = 0
) -> scene.Scene:
    if isinstance(subject, BlanketRecord):
        return blanket_scene(subject)
    shown = result_scene(subject) if isinstance(subject, GraphRecord) else scene.graph_scene(subject)
    scene.check_strength("min_strength", min_strength)
    if min_strength:
        shown = scene.at_least(shown, min_strength)
    if around is None:
        if steps != 1:
            raise InputError("steps counts edges from the variables in around, so give around too.")
        return shown
    if isinstance(subject, GraphRecord):
        for name in scene.names_in(around):
            subject._position(name)  # says why, if the column was left out
    return scene.around(shown, around, steps)


def draw(subject: Found | Graph, around: object = None, steps: int = 1, min_strength: float = 0) -> Picture:
    return Picture(scene_of(subject, around, steps, min_strength))


def notebook_svg(found: Found) -> str:
    shown = scene_of(found)
    if isinstance(found, GraphRecord):
        shown = for_a_cell(shown, found._knowledge_by_name.outcomes)
    return Picture(shown)._svg()


def notebook_html(found: Found) -> str:
    """The findings, the picture and the warnings."""
    run, shown = run_of(found), scene_of(found)
    if isinstance(found, BlanketRecord):
        about = found.target, candidates(found), shown.labels
        return cell_html(run, blanket_lead(*about), shown, blanket_findings(*about))
    leads = "".join(outcome_lead(shown, outcome) for outcome in graph_page.outcomes_in(run, shown))
    return cell_html(
        run, leads or overall(shown), for_a_cell(shown, run.outcomes), graph_page.findings(run, shown)
    )


def report_html(
    found: Found, part: scene.Scene | None = None, table: str | None = None, command: list[str] | None = None
) -> str:
    """`part` is what to draw, if not everything. Only the command line knows `table` and `command`."""
    run, whole = run_of(found, table, command), scene_of(found)
    if isinstance(found, BlanketRecord):
        return blanket_page(run, whole, found.target, candidates(found))
    return graph_page.graph_page(run, whole, part, found._rankings, explained(found, whole.links))
