"""An edge list as CSV: `from`, `to`, `type` and any `lag`. A row without `to` is a node without edges."""

import csv
import io
import re
from collections.abc import Iterator

from sepset._notice import Notice, emit
from sepset.graph.formats.edges import (
    KIND_NAMES,
    LAGS,
    PAG,
    EdgeValues,
    Listed,
    Value,
    drawn_edge,
    edges_of,
    graph_of,
    lag_of,
)
from sepset.graph.formats.source import Malformed, excerpt
from sepset.graph.named import NamedGraph

HOLDS = (PAG, LAGS)

_END_COLUMNS = (("from", "to"), ("source", "target"), ("cause", "effect"), ("parent", "child"))
_KIND_COLUMNS = ("type", "directed", "kind", "edge", "interaction")
_SCORE_COLUMNS = ("strength", "direction", "weight", "probability", "frequency", "value")
_WORDS = {
    **dict.fromkeys(("directed", "true", "1"), "->"),
    **dict.fromkeys(("undirected", "false", "0"), "--"),
    "bidirected": "<->",
}
_LATENT = "latent"  # the type of a row that marks its node as latent
_SYMBOL = re.compile(r"[<o-]-[>o-]|->|<-|--")
# A formula's start, or nothing at all. Apostrophes before either count too, so that guarding can be undone.
_NEEDS_GUARD = re.compile(r"'*(?:\s*[=+\-@]|[\t\r]|\Z)")


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def guard_value(text: str) -> str:
    """As `guard`, for text that is not read back: a sign or a number is no formula."""
    return text if re.fullmatch(r"[+-][0-9.]*", text) else guard(text)


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell) else cell


def parse(text: str) -> NamedGraph:
    header, ends, rows = _header_and_rows(text)
    kind = next((header.index(name) for name in _KIND_COLUMNS if name in header), None)
    nodes: dict[str, None] = {}
    edges: list[Listed] = []
    latent = []
    scores = {}
    is_pag = False
    for line, row in rows:
        if [cell.strip().lower() for cell in row] == header:
            continue
        if len(row) <= max(ends) or any(row[len(header) :]):
            raise Malformed(f"Expected {len(header)} cells, but found {len(row)}.", line)
        cells = dict(zip(header, row))
        start, end = (row[column] for column in ends)
        mark = "" if kind is None or kind >= len(row) else row[kind].strip()
        if mark == _LATENT and not end:
            latent.append(_unguard(start))
        if not start or (mark not in ("", _LATENT) and not end):
            raise Malformed("An edge lacks one of its ends. Fill it in.", line)
        nodes.update(dict.fromkeys(_unguard(cell) for cell in (start, end) if cell))
        if end:
            symbol = "->" if kind is None else _unguard(mark).lower()
            if not _SYMBOL.fullmatch(symbol := _WORDS.get(symbol, symbol)):
                raise Malformed(
                    f"Unknown type of edge {excerpt(mark)}. Write directed, undirected, <->, o-> or o-o.",
                    line,
                )
            lag = lag_of(cells.get("lag"), line)
            edges.append((*drawn_edge(_unguard(start), symbol, _unguard(end), line), lag))
            is_pag |= cells.get("pag", "").lower() == "true"
            scores[start, end, lag] = {name: cells[name] for name in _SCORE_COLUMNS if name in cells}
    if kind is None:
        _check_scores(scores, len(nodes))
    return graph_of(nodes, edges, is_pag, latent)


def _check_scores(scores: dict[tuple[str, str, int], dict[str, str]], nodes: int) -> None:
    """Notice a list that scores candidates for edges, as bnlearn's boot.strength does."""
    for (a, b, lag), own in scores.items():
        opposite = None if lag else scores.get((b, a, 0))
        for column, cell in own.items():
            # Alone, a strength may be a p-value, which is 0 for the surest edge.
            if re.fullmatch(r"0+([.,]0*)?", cell) and (opposite or column != "strength"):
                clue = f"{a!r} -> {b!r} has a {column} of 0"
            elif opposite and opposite.get(column) != cell:
                clue = f"{a!r} and {b!r} are listed both ways, each with its own {column}"
            else:
                continue
            remedy = "Keep only the rows that are edges; in bnlearn, save arcs(averaged.network(...))."
            if len(scores) >= nodes * (nodes - 1):
                raise Malformed(f"It scores every pair, rather than lists a graph: {clue}. {remedy}")
            finding = f"Each row of the edge list is read as an edge, though {clue}."
            emit([Notice("scored-edge-list", finding, remedy, [a, b])])
            return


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
    raise Malformed(
        f"An edge list starts with the header 'from,to', but this starts with {excerpt(text)}. "
        "For a matrix, use sepset.Graph.from_adjacency."
    )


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


def render(graph: NamedGraph, values: EdgeValues) -> str:
    edges = list(edges_of(graph, values))
    if graph.is_pag and graph.edges and len(graph.directed) == len(graph.edges):  # no mark shows it
        edges = [(a, b, kind, {**own, "pag": True}) for a, b, kind, own in edges]
    columns = list(dict.fromkeys(key for *_, own in edges for key in own))
    joined = {name for edge in edges for name in edge[:2]}
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(["from", "to", "type", *columns])
    for a, b, kind, own in edges:
        writer.writerow([guard(a), guard(b), KIND_NAMES[kind], *(_cell(own.get(key)) for key in columns)])
    for name in graph.nodes:
        if name in graph.latent or name not in joined:
            writer.writerow([guard(name), "", _LATENT if name in graph.latent else "", *[""] * len(columns)])
    return text.getvalue()


def _cell(value: Value | None) -> Value | None:
    return guard_value(value) if isinstance(value, str) and value else value


def name_fault(name: str) -> str | None:
    return "a null character" if "\0" in name else None
