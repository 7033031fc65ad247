"""Writing a result, a blanket or a plain graph to a file, by extension."""

from pathlib import PurePath
from typing import Any

from sepset._errors import InputError
from sepset._files import FilePath, check_writable, write_atomically
from sepset.graph.formats import GRAPH_EXTENSIONS, render_graph
from sepset.graph.graph import Graph
from sepset.results.shown import knowledge_by_name, run_of
from sepset.results.shown_blanket import blanket_scene, candidates
from sepset.results.shown_graph import edge_values, result_scene
from sepset.results.shown_pairs import explained
from sepset.view import graph_page, scene
from sepset.view.blanket_page import blanket_page
from sepset.view.findings import blanket_findings
from sepset.view.outputs import cell_html, for_a_cell
from sepset.view.picture import PICTURE_EXTENSIONS, Picture, check_fonts
from sepset.view.records import Run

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


def scene_of(subject: Any, around: Any = None, steps: int = 1, min_strength: float = 0) -> scene.Scene:
    kind = kind_of(subject)
    if kind == "blanket":
        return blanket_scene(subject)
    shown = result_scene(subject) if kind == "graph" else scene.graph_scene(subject)
    scene.check_strength("min_strength", min_strength)
    if min_strength:
        shown = scene.at_least(shown, min_strength)
    if around is None:
        if steps != 1:
            raise InputError("steps counts edges from the variables in around, so give around too.")
        return shown
    if kind == "graph":
        for name in scene.names_in(around):
            subject._position(name)  # says why, if the column was left out
    return scene.around(shown, around, steps)


def draw(subject: Any, around: Any = None, steps: int = 1, min_strength: float = 0) -> Picture:
    return Picture(scene_of(subject, around, steps, min_strength))


def notebook_svg(subject: Any) -> str:
    shown = scene_of(subject)
    if kind_of(subject) == "graph":
        shown = for_a_cell(shown, knowledge_by_name(subject).outcomes)
    return Picture(shown)._svg()


def notebook_html(subject: Any) -> str:
    """The findings, the picture and the warnings."""
    run, shown = run_of(subject), scene_of(subject)
    if kind_of(subject) == "blanket":
        members = candidates(subject, subject.members)
        return cell_html(run, blanket_findings(subject.target, members, shown.labels), shown)
    return cell_html(run, graph_page.findings(run, shown), for_a_cell(shown, run.outcomes))


def save(subject: Any, path: FilePath, part: scene.Scene | None = None, **origin: Any) -> None:
    """`part` is what to draw, if not everything. `origin` is what the command line adds to `run_of`."""
    kind = kind_of(subject)
    extension = extension_for(path, kind)
    check_writable(path)
    content: str | bytes
    if extension in PICTURE_EXTENSIONS:
        content = Picture(part or scene_of(subject))._render(extension)
    elif extension == ".html":
        content = _report(subject, run_of(subject, **origin), part)
    elif kind == "plain graph":
        content = render_graph(subject, extension)
    elif extension == ".json":
        content = subject.to_json()
    else:
        content = render_graph(subject.graph, extension, edge_values(subject))
    write_atomically(path, content)


def _report(subject: Any, run: Run, part: scene.Scene | None) -> str:
    whole = scene_of(subject)
    if kind_of(subject) == "blanket":
        return blanket_page(run, whole, subject.target, candidates(subject))
    return graph_page.graph_page(run, whole, part, explained(subject, whole.links))
