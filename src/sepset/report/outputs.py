"""Writing a result, a blanket or a plain graph to a file, by extension."""

from pathlib import PurePath
from typing import Any

from sepset._errors import InputError
from sepset._files import FilePath, check_writable, write_atomically
from sepset.graph.formats import GRAPH_EXTENSIONS, render_graph
from sepset.graph.graph import Graph, Pair
from sepset.report import scene
from sepset.report.layout import MOST_LAYERED_BOXES
from sepset.report.origin import Origin
from sepset.report.picture import PICTURE_EXTENSIONS, Picture, check_fonts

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
        from sepset.report.blanket_scene import blanket_scene

        return blanket_scene(subject)
    whole = scene.result_scene(subject) if kind == "graph" else scene.graph_scene(subject)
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
    """A large graph is shown around its most connected variable, since a cell has no room for it."""
    shown = scene_of(subject)
    if len(shown.boxes) > MOST_LAYERED_BOXES and kind_of(subject) != "blanket":
        shown = scene.around(shown, scene.busiest(shown), 1)
    return Picture(shown)._svg()


def save(subject: Any, path: FilePath, part: scene.Scene | None = None, origin: Origin | None = None) -> None:
    """`part` is what to draw, if not everything."""
    kind = kind_of(subject)
    extension = extension_for(path, kind)
    check_writable(path)
    content: str | bytes
    if extension in PICTURE_EXTENSIONS:
        content = Picture(part or scene_of(subject))._render(extension)
    elif extension == ".html":
        content = _report(subject, part, origin or Origin())
    elif kind == "plain graph":
        content = render_graph(subject, extension)
    elif extension == ".json":
        content = subject.to_json()
    else:
        content = render_graph(subject.graph, extension, _edge_values(subject))
    write_atomically(path, content)


def _report(result: Any, part: scene.Scene | None, origin: Origin) -> str:
    if kind_of(result) == "blanket":
        from sepset.report.blanket_page import blanket_page

        return blanket_page(result, origin)
    from sepset.report.graph_page import graph_page

    return graph_page(result, part, origin)


def _edge_values(result: Any) -> dict[Pair, dict[str, float | None]]:
    values = {edge: {"p_value": p} for edge, p in scene.weakest_p_values(result).items()}
    if result.frequencies is not None:
        for edges, drawn in ((result.graph.directed, "forward"), (result.graph.undirected, "undirected")):
            for edge in edges:
                share = result.frequency(*edge)
                values[edge] |= {"frequency": share.edge, "frequency_as_drawn": getattr(share, drawn)}
    return values
