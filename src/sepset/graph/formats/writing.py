"""Writing a graph in the format that an extension names."""

import re
from collections.abc import Iterable
from types import ModuleType

from sepset._errors import InputError
from sepset.graph.formats import dagitty, dot, edge_list, gml, graphml, json_graph, tetrad
from sepset.graph.formats.edges import LAGS, PAG, EdgeValues
from sepset.graph.named import NamedGraph

WRITERS: dict[str, ModuleType] = {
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
GRAPH_EXTENSIONS = tuple(WRITERS)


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
            able = [other for other, writer in WRITERS.items() if set(needed) <= set(writer.HOLDS)]
            raise InputError(f"A {extension} file cannot hold {what}. Use one of {', '.join(able)}.")


def render_graph(graph: NamedGraph, extension: str, edge_values: EdgeValues | None = None) -> str:
    """The file's text. `edge_values` become columns or attributes, except in JSON and Tetrad text."""
    check_names(graph.nodes, extension)
    check_holds(extension, pag=graph.is_pag, lagged=bool(graph.lagged))
    return str(_writer(extension).render(graph, edge_values or {}))


def _writer(extension: str) -> ModuleType:
    if extension.lower() not in WRITERS:
        raise InputError(
            f"Cannot write a graph with the extension {extension!r}. Use one of {', '.join(WRITERS)}."
        )
    return WRITERS[extension.lower()]
