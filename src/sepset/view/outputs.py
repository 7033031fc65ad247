"""What a notebook's cell shows."""

from collections.abc import Sequence

from sepset.graph.graph import Graph
from sepset.view.layout import MOST_LAYERED_BOXES
from sepset.view.markup import asset, items, text
from sepset.view.picture import Picture
from sepset.view.records import Run
from sepset.view.scene import Scene, around, busiest, graph_scene


def notebook_svg(graph: Graph) -> str:
    return Picture(for_a_cell(graph_scene(graph)))._svg()


def for_a_cell(scene: Scene, outcomes: Sequence[str] = ()) -> Scene:
    """A cell has no room for a large graph, so it gets the part around the outcomes, or the busiest."""
    if len(scene.boxes) <= MOST_LAYERED_BOXES:
        return scene
    return around(scene, [name for name in outcomes if name in scene.boxes] or busiest(scene), 1)


def cell_html(run: Run, lead: str, scene: Scene, findings: str) -> str:
    """With no script, and with styles that reach nothing else in the notebook."""
    doubts = items(map(text, run.warnings), "warnings") + items(map(text, run.notes))
    heading = "<h4>What to doubt</h4>" if doubts else ""
    return (
        f'<div class="sepset in-notebook"><style>{asset("findings.css")}</style>{lead}'
        f'<div class="drawing">{Picture(scene)._svg()}</div>{findings}{heading}{doubts}</div>'
    )
