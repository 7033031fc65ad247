"""Writing a result, a blanket or a plain graph to a file, by extension."""

from pathlib import PurePath

from sepset._errors import InputError
from sepset._files import FilePath, check_writable, write_atomically
from sepset.graph.formats.writing import GRAPH_EXTENSIONS, render_graph
from sepset.graph.graph import Graph
from sepset.results.blanket_record import BlanketRecord
from sepset.results.graph_record import GraphRecord
from sepset.results.pairs import MIRRORED, EdgeRecord
from sepset.results.saving import to_json
from sepset.view.drawing import PICTURE_EXTENSIONS
from sepset.view.drawn import report_html, scene_of
from sepset.view.picture import Picture, check_fonts
from sepset.view.scene import Scene

DRAWN_EXTENSIONS = (".html", *PICTURE_EXTENSIONS)
_EXTENSIONS = {
    "graph": tuple(dict.fromkeys((".json", *DRAWN_EXTENSIONS, *GRAPH_EXTENSIONS))),
    "blanket": (".json", *DRAWN_EXTENSIONS),
    "plain graph": (*PICTURE_EXTENSIONS, *GRAPH_EXTENSIONS),
}

Subject = GraphRecord | BlanketRecord | Graph
EdgeKey = tuple[str, str] | tuple[str, str, int]
EdgeValue = float | bool | str | None


def kind_of(subject: Subject) -> str:
    if isinstance(subject, Graph):
        return "plain graph"
    return "graph" if isinstance(subject, GraphRecord) else "blanket"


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


def save(
    subject: Subject,
    path: FilePath,
    part: Scene | None = None,
    table: str | None = None,
    command: list[str] | None = None,
) -> None:
    """`part` is what to draw, if not everything. Only the command line knows `table` and `command`."""
    extension = extension_for(path, kind_of(subject))
    check_writable(path)
    content: str | bytes
    if extension in PICTURE_EXTENSIONS:
        content = Picture(part or scene_of(subject))._render(extension)
    elif isinstance(subject, Graph):
        content = render_graph(subject, extension)
    elif extension == ".html":
        content = report_html(subject, part, table, command)
    elif extension == ".json" or isinstance(subject, BlanketRecord):
        content = to_json(subject)
    else:
        content = render_graph(subject.graph, extension, edge_values(subject))
    write_atomically(path, content)


def edge_values(result: GraphRecord) -> dict[EdgeKey, dict[str, EdgeValue]]:
    """What a graph file says of each edge. It holds the data's own graph, which a claim may turn round."""
    graph = result.graph
    drawn = [*((a, b, kind, 0) for a, b, kind in graph.edges), *((a, b, "->", n) for a, b, n in graph.lagged)]
    values: dict[EdgeKey, dict[str, EdgeValue]] = {}
    for (a, b, kind, lag), edge in zip(drawn, result._edge_records):
        own = values[(a, b, lag) if lag else (a, b)] = {}
        if result.check is None:  # an oracle is exact, and has no figures
            continue
        own |= {"basis": edge.basis, "claimed": _claimed_way(edge, a), "p_value": edge.p_value}
        if result.frequencies is not None:
            share = result.frequency(a, b, lag)
            as_drawn = share.forward if kind == "->" else share.undirected
            own["frequency"] = edge.found
            own["frequency_as_drawn"] = None if edge.as_drawn is None else as_drawn
            own["firm"] = edge.basis in ("known", "firm") and edge.recurs and edge.kind == kind
        if edge.strength:
            sized = kind == "->" and edge.strength.cause == a
            own["sign"] = edge.strength.sign
            own["size"] = edge.strength.size if sized else None
            own["standardised"] = edge.strength.standardised if sized else None
            own["partial_correlation"] = edge.strength.partial_correlation
    return values


def _claimed_way(edge: EdgeRecord, start: str) -> str:
    if edge.kind not in MIRRORED:
        return "neither"
    return "forward" if edge.cause == start else "backward"
