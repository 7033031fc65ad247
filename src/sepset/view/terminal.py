"""A result as the terminal shows it: the findings first, then how far to trust them."""

from collections import Counter
from itertools import product

from sepset._errors import listed, printable
from sepset.audit.claims import FIRM_SHARE
from sepset.audit.refits import AUTO_REFITS
from sepset.audit.weak_links import weakest_visible
from sepset.results.graph_record import GraphRecord
from sepset.results.pairs import at_lag
from sepset.view.reasons import PAG_MEANINGS, pag_meaning

_MOST_WEAK_LINKS = 5
_MANY_TENTATIVE = 0.25  # of the arrows; clean simulated tables have about a twentieth


def text(result: GraphRecord) -> str:
    graph = result.graph
    lines = [*(_edge_lines(result) or ["(no edges)"]), ""]
    joined = {name for a, b, _ in (*graph.edges, *graph.lagged) if a != b for name in (a, b)}
    if joined and (alone := [name for name in graph.nodes if name not in joined]):
        lines.append(f"Not joined to any other: {listed(alone)}.")
    if result.weak_links:
        links = listed(list(map(str, result.weak_links)), _MOST_WEAK_LINKS)
        lines.append(f"Weak links, dependent but too weak for an edge: {links}.")
    kinds = Counter(kind for *_, kind in graph.edges)
    counts = {"Variables": len(graph.nodes), "Arrows (->)": kinds["->"]}
    counts |= {
        "Other edges" if graph.is_pag else "Edges of undecided direction (--)": kinds.total() - kinds["->"]
    }
    counts |= {"Lagged arrows": len(graph.lagged)} if max(result._lags) else {}
    lines.append(" ".join(f"{label}: {count:,}." for label, count in counts.items()))
    return "\n".join(map(printable, [*lines, *notes(result), result.reason, f"Cost: {result.cost}."]))


def _standing(result: GraphRecord, a: str, b: str, kind: str) -> str | None:
    if result.firm is None or not kind.endswith(">"):
        return None
    return "firm" if result._bases[a, b] in ("known", "firm") else "tentative"


def _edge_lines(result: GraphRecord) -> list[str]:
    graph = result.graph
    edges = [(a, b, kind, 0) for a, b, kind in graph.edges] + [
        (a, b, "->", lag) for a, b, lag in graph.lagged
    ]
    sizes = {
        (frozenset((s.cause, s.effect)) if not s.lag else (s.cause, s.effect), s.lag): s
        for s in result._strengths
    }
    rows = []
    for a, b, kind, lag in edges:
        size = sizes.get(((a, b) if lag else frozenset((a, b)), lag))
        cells = [
            f"{at_lag(a, lag)} {kind} {b}",
            "" if lag else _standing(result, a, b, kind) or "",
            size.short if size else "",
        ]
        if result.firm is not None and not result.settings.get("automatic_bootstrap"):
            cells.insert(2, _shares(result, a, b, kind, lag))
        rows.append(list(map(printable, cells)))
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = [
        "   ".join(cell.ljust(width) for cell, width in zip(row, widths) if width).rstrip() for row in rows
    ]
    return _grouped(result, lines) if graph.is_pag else lines


def _shares(result: GraphRecord, a: str, b: str, kind: str, lag: int) -> str:
    """A PAG's shares count -> with o->, and <-> with o-o, so none is of the edge just as drawn."""
    share = result.frequency(a, b, lag)
    joined = f"joined {share.edge:.2f}"
    if result.graph.is_pag:
        return f"{joined}, this way round {share.forward:.2f}" if kind in ("->", "o->") else joined
    return f"{joined}, as drawn {share.forward if kind == '->' else share.undirected:.2f}"


def _grouped(result: GraphRecord, lines: list[str]) -> list[str]:
    """A PAG's edges under what each kind means, with those that are sure first."""
    edges = result.graph.edges
    sure = [result.check is None or _standing(result, *edge) == "firm" for edge in edges]
    grouped = []
    for wanted, kind in product((True, False), PAG_MEANINGS):
        own = [f"  {line}" for line, edge, it in zip(lines, edges, sure) if (it, edge[2]) == (wanted, kind)]
        doubt = "" if wanted or kind == "o-o" else ", tentative" if result.firm is not None else ", unchecked"
        if own:
            grouped += [f"a {kind} b{doubt}: {pag_meaning('a', 'b', kind, wanted)}", *own]
    return grouped


def notes(result: GraphRecord) -> list[str]:
    if result.check is None:
        return []
    standings = Counter(_standing(result, *edge) for edge in result.graph.edges if edge[2].endswith(">"))
    arrows, said = standings.total(), []
    if standings[None]:
        remedy = f"bootstrap={AUTO_REFITS} or --bootstrap {AUTO_REFITS}"
        said.append(f"The arrows are unchecked: {remedy} shows which are firm, unless rows are few.")
    elif arrows:
        said.append(
            f"{standings['firm']:,} of {arrows:,} arrows are firm: known, or drawn by {FIRM_SHARE:.0%} of "
            f"{result.settings['bootstrap']:,} refits on half the rows. Firm means stable, not proved."
            + " A tentative one may point the other way."
            * bool(standings["tentative"])
        )
    if not result.knowledge and standings["tentative"] >= max(2, _MANY_TENTATIVE * arrows):
        said.append(
            "Knowledge is the remedy: say what nothing causes with --exogenous A,B, "
            "and what comes last with --outcome Y."
        )
    weakest = weakest_visible(len(result._variables), result.check.rows)
    floor = f" An edge needs at least {result.min_effect:g} (min_effect)." if result.min_effect else ""
    said.append(
        f"No edge is not no effect: these rows cannot show "
        f"a partial correlation under about {weakest:.2g}.{floor}"
    )
    return said
