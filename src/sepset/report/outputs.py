"""A picture for a notebook's cell."""

from sepset.graph.graph import Graph
from sepset.report.layout import MOST_LAYERED_BOXES
from sepset.report.picture import Picture
from sepset.report.scene import Scene, around, busiest, graph_scene


def notebook_svg(graph: Graph) -> str:
    return cell_svg(graph_scene(graph))


def cell_svg(scene: Scene) -> str:
    """A large graph is shown around its most connected variable, since a cell has no room for it."""
    return Picture(
        around(scene, busiest(scene), 1) if len(scene.boxes) > MOST_LAYERED_BOXES else scene
    )._svg()
