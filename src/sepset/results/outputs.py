"""Writing a result, a blanket or a plain graph to a file, by extension."""

from pathlib import PurePath
from typing import Any

from sepset._errors import InputError
from sepset._files import FilePath, check_writable, write_atomically
from sepset.graph.formats import GRAPH_EXTENSIONS, render_graph
from sepset.graph.graph import Graph, Pair
from sepset.report import scene
from sepset.report.blanket_page import blanket_page
from sepset.report.graph_page import graph_page
from sepset.report.outputs import cell_svg
from sepset.report.picture import PICTURE_EXTENSIONS, Picture, check_fonts
from sepset.results.shown import result_scene, run_of, weakest_p_values
from sepset.results.shown_blanket import blanket_scene
from sepset.results.shown_pairs import pair_data, special_explanations

DRAWN_EXTENSIONS = (".html", *PICTURE_EXTENSIONS)
_EXTENSIONS = {
    "graph": tuple(dict.fromkeys((".json", *DRAWN_EXTENSIONS, *GRAPH_EXTENSIONS))),
    "blanket": (".json", *DRAWN_EXTENSIONS),
    "plain graph": (*PICTURE_EXTENSIONS, *GRAPH_EXTENSIONS),
}


def kind_of(subject: Any) -> str:
    return "plain graph" if isinstance(subject, Graph) else subject._saved_by["kind"]


def extension_for(path: FilePath, kind: str) -> str:
    """The path's extension, if this kind of thing can be written with it."""
    extension = PurePath(path).suffix.lower()
    if extension in _EXTENSIONS[kind]:
        check_fonts(path)
        return extension
    if extension not in _EXTENSIONS["graph"]:
        fault = "its extension names no format"
    elif kind == "blanket":
        fault = f"{extension} holds a graph, and a blanket is not one"
    else:
        fault = "a report needs a saved result, and this is a plain graph"
    raise InputError(f"Cannot write {str(path)!r}: {fault}. Use one of {', '.join(_EXTENSIONS[kind])}.")


def scene_of(subject: Any, around: Any = None, steps: int = 1) -> scene.Scene:
    kind = kind_of(subject)
    if kind == "blanket":
        return blanket_scene(subject)
    whole = result_scene(subject) if kind == "graph" else scene.graph_scene(subject)
    if around is None:
        if steps != 1:
            raise InputError("steps counts edges from the variables in around, so give around too.")
        return whole
    if kind == "graph":
        for name in scene.names_in(around):
            subject._position(name)  # says why, if the column was left out
    return scene.around(whole, around, steps)


def draw(subject: Any, around: Any = None, steps: int = 1) -> Picture:
    return Picture(scene_of(subject, around, steps))


def notebook_svg(subject: Any) -> str:
    return draw(subject)._svg() if kind_of(subject) == "blanket" else cell_svg(scene_of(subject))


def save(subject: Any, path: FilePath, part: scene.Scene | None = None, *origin: str | None) -> None:
    """`part` is what to draw, if not everything. `origin` is the table's name and the command."""
    extension = extension_for(path, kind := kind_of(subject))
    check_writable(path)
    if extension in PICTURE_EXTENSIONS:
        content: str | bytes = Picture(part or scene_of(subject))._render(extension)
    elif extension == ".html" and kind == "blanket":
        content = blanket_page(run_of(subject, *origin), blanket_scene(subject), subject)
    elif extension == ".html":
        whole, special = result_scene(subject), special_explanations(subject)
        edges = [special[link.start, link.end] for link in whole.links]
        content = graph_page(run_of(subject, *origin), whole, part, edges, pair_data(subject, special))
    elif kind == "plain graph":
        content = render_graph(subject, extension)
    elif extension == ".json":
        content = subject.to_json()
    else:
        content = render_graph(subject.graph, extension, _edge_values(subject))
    write_atomically(path, content)


def _edge_values(result: Any) -> dict[Pair, dict[str, float | None]]:
    values = {edge: {"p_value": p} for edge, p in weakest_p_values(result).items()}
    if result.frequencies is not None:
        for edges, drawn in ((result.graph.directed, "forward"), (result.graph.undirected, "undirected")):
            for edge in edges:
                share = result.frequency(*edge)
                values[edge] |= {"frequency": share.edge, "frequency_as_drawn": getattr(share, drawn)}
    return values
