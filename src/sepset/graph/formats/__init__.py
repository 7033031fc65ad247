"""Graph files, chosen by extension.

Each format's module has `parse(text)`. Those that are written also have `render(graph, values)`,
`name_fault(name)`, which says what about a name the format cannot hold, and `HOLDS`: a PAG, lags, or both.
"""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    if name in ("read_graph", "read_with_origin"):
        return getattr(import_module("sepset.graph.reading"), name)
    if name in ("GRAPH_EXTENSIONS", "render_graph", "check_holds", "check_names"):
        return getattr(import_module("sepset.graph.formats.writing"), name)
    raise AttributeError(name)
