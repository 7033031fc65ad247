"""Graph files, chosen by extension.

Each format's module has `parse(text)`. Those that are written also have `render(graph, values)`,
`name_fault(name)`, which says what about a name the format cannot hold, and `HOLDS`: a PAG, lags, or both.
"""

import re
import unicodedata
from collections.abc import Iterable
from types import ModuleType

from sepset._errors import InputError, quoted
from sepset._files import FilePath
from sepset._notice import Notice, emit
from sepset.graph.formats import bif, dagitty, dot, edge_list, gml, graphml, json_graph, tetrad
from sepset.graph.formats.edges import LAGS, PAG, EdgeValues
from sepset.graph.formats.source import Malformed, excerpt, extension_of, naming, read_text
from sepset.graph.graph import Graph

_WRITERS: dict[str, ModuleType] = {
    ".json": json_graph,
    ".csv": edge_list,
    ".dot": dot,
    ".gv": dot,
    ".graphml": graphml,
    ".gml": gml,
    ".dagitty": dagitty,
    ".tetrad": tetrad,
    ".txt": tetrad,
}
_READERS = {**_WRITERS, ".bif": bif}

GRAPH_EXTENSIONS = tuple(_WRITERS)


def read_graph(path: FilePath) -> Graph:
    """Read a saved result's graph, or a JSON, BIF, CSV, DOT, GraphML, GML, DAGitty or Tetrad file."""
    return read_with_origin(path)[0]


def read_with_origin(path: FilePath) -> tuple[Graph, bool]:
    """The graph, and whether the file is a search's saved result."""
    extension = extension_of(path)
    with naming(path):
        if extension not in _READERS:
            raise Malformed(f"Its extension names no graph format. Use one of {', '.join(_READERS)}.")
        text = read_text(path, newline="" if extension == ".csv" else None)
        if not text.strip():
            raise Malformed("It is empty.")
        if extension == ".json":
            return json_graph.parse_with_origin(text)
        reader = _text_format(text) if extension == ".txt" else _READERS[extension]
        graph = reader.parse(text)
    if reader in (edge_list, dot, dagitty):  # an edge declares its own ends, so a typo makes a new node
        emit(
            Notice(
                "lookalike-nodes",
                f"{str(path)!r} has the separate nodes {quoted(names, 5)}.",
                "If they are one, spell them alike.",
                names,
            )
            for names in _lookalikes(graph.nodes)
        )
    return graph, False


def _lookalikes(names: Iterable[str]) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(unicodedata.normalize("NFKC", name).casefold().strip().rstrip("."), []).append(name)
    return [group for group in groups.values() if len(group) > 1]


def _text_format(text: str) -> ModuleType:
    if tetrad.START.search(text):
        return tetrad
    if dagitty.START.match(text):
        return dagitty
    if re.fullmatch(r"[-+.eE0-9,\s]+", text):
        raise Malformed(
            "It is a matrix, which does not say whose convention it follows. "
            "Name that with sepset.Graph.from_adjacency(numpy.loadtxt(path), convention)."
        )
    raise Malformed(
        "A .txt graph is Tetrad's ('Graph Nodes:') or DAGitty's ('dag {'), "
        f"but this starts with {excerpt(text)}. For another format, change the extension."
    )


def check_names(names: Iterable[str], extension: str) -> None:
    """Refuse an unknown extension, or a name that would not read back from its format."""
    writer = _writer(extension)
    for name in names:
        broken = writer is not json_graph and re.search("[\ud800-\udfff]", name)
        if fault := "a broken character" if broken else writer.name_fault(name):
            raise InputError(
                f"A {extension} file cannot hold the name {name[:80]!r}, which has {fault}. "
                "Rename the column, or choose a format such as .json."
            )


def check_holds(extension: str, *, pag: bool = False, lagged: bool = False) -> None:
    """Refuse an extension whose format cannot hold such a graph."""
    needed = [what for what, is_needed in ((PAG, pag), (LAGS, lagged)) if is_needed]
    for what in needed:
        if what not in _writer(extension).HOLDS:
            able = [other for other, writer in _WRITERS.items() if set(needed) <= set(writer.HOLDS)]
            raise InputError(f"A {extension} file cannot hold {what}. Use one of {', '.join(able)}.")


def render_graph(graph: Graph, extension: str, edge_values: EdgeValues | None = None) -> str:
    """The file's text. `edge_values` become columns or attributes, except in JSON and Tetrad text."""
    check_names(graph.nodes, extension)
    check_holds(extension, pag=graph.is_pag, lagged=bool(graph.lagged))
    return str(_writer(extension).render(graph, edge_values or {}))


def _writer(extension: str) -> ModuleType:
    if extension.lower() not in _WRITERS:
        raise InputError(
            f"Cannot write a graph with the extension {extension!r}. Use one of {', '.join(_WRITERS)}."
        )
    return _WRITERS[extension.lower()]
