"""An edge list as CSV: `from`, `to` and `type`. A row without `to` is a node without edges."""

import csv
import io
import re
from collections.abc import Iterator

from sepset.graph.formats.edges import KIND_NAMES, EdgeValues, edges_of, merge_opposites
from sepset.graph.formats.source import Malformed, excerpt
from sepset.graph.graph import Graph

_END_COLUMNS = (("from", "to"), ("source", "target"), ("cause", "effect"), ("parent", "child"))
_KIND_COLUMNS = ("type", "directed", "kind", "edge", "interaction")
_KINDS = {
    **dict.fromkeys(("directed", "->", "-->", "true", "1"), "->"),
    **dict.fromkeys(("undirected", "--", "---", "false", "0"), "--"),
}
# A formula's start, or nothing at all. Apostrophes before either count too, so that guarding can be undone.
_NEEDS_GUARD = re.compile(r"'*(?:\s*[=+\-@]|[\t\r]|\Z)")


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell) else cell


def parse(text: str) -> Graph:
    header, ends, rows = _header_and_rows(text)
    kind = next((header.index(name) for name in _KIND_COLUMNS if name in header), None)
    nodes: dict[str, None] = {}
    edges = []
    for line, row in rows:
        if [cell.strip().lower() for cell in row] == header:
            continue
        if len(row) <= max(ends) or any(row[len(header) :]):
            raise Malformed(f"Expected {len(header)} cells, but found {len(row)}.", line)
        start, end = (row[column] for column in ends)
        mark = "" if kind is None or kind >= len(row) else row[kind].strip()
        if not start or (mark and not end):
            raise Malformed("An edge lacks one of its ends. Fill it in.", line)
        nodes.update(dict.fromkeys(_unguard(cell) for cell in (start, end) if cell))
        if end:
            edge = "->" if kind is None else _KINDS.get(_unguard(mark).lower())
            if edge is None:
                raise Malformed(f"Unknown type of edge {excerpt(mark)}. Write directed or undirected.", line)
            edges.append((_unguard(start), _unguard(end), edge))
    return Graph(nodes, edges=merge_opposites(edges))


def _header_and_rows(text: str) -> tuple[list[str], list[int], Iterator[tuple[int, list[str]]]]:
    """The delimiter is the one under which the first row names both ends of an edge."""
    for delimiter in ",;\t":
        rows = _rows(text, delimiter)
        try:
            header = [cell.strip().lower() for cell in next(rows)[1]]
        except (StopIteration, Malformed):
            continue
        for names in _END_COLUMNS:
            if all(header.count(name) == 1 for name in names):
                return header, [header.index(name) for name in names], rows
    raise Malformed(f"An edge list starts with the header 'from,to', but this starts with {excerpt(text)}.")


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    exact = text.startswith('"')  # a file that quotes its cells means the spaces in them
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    try:
        for row in reader:
            cells = row if exact else [cell.strip() for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise Malformed(f"It is not valid CSV ({error}). Check its quotes.", reader.line_num) from None


def render(graph: Graph, values: EdgeValues) -> str:
    edges = list(edges_of(graph, values))
    columns = list(dict.fromkeys(key for *_, numbers in edges for key in numbers))
    joined = {name for edge in edges for name in edge[:2]}
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(["from", "to", "type", *columns])
    for a, b, kind, numbers in edges:
        writer.writerow([guard(a), guard(b), KIND_NAMES[kind], *map(numbers.get, columns)])
    writer.writerows([guard(name), *[""] * (2 + len(columns))] for name in graph.nodes if name not in joined)
    return text.getvalue()


def name_fault(name: str) -> str | None:
    return "a null character" if "\0" in name else None
