"""A result as the terminal shows it: the findings by basis, what they may miss, and one next step."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sepset._errors import listed, printable
from sepset.audit.claims import FIRM_SHARE
from sepset.audit.weak_links import weakest_visible
from sepset.results.graph_record import GraphRecord
from sepset.results.pairs import EdgeRecord, at_lag
from sepset.results.record import RunRecord
from sepset.view.next_step import next_step
from sepset.view.reasons import PAG_GUESSES, PAG_MEANINGS
from sepset.view.sizes import size_short

_MOST_WEAK_LINKS = 5

# In the order in which they are told.
_HEADINGS = {
    "exact": "Arrows, read from a known graph:",
    "known": "Known: the data show the link, and time, the knowledge or an experiment settles its direction.",
    "firm": "Firm: the direction held in at least {share:.0%} of {refits:,} refits on half the rows.",
    "presumed": "Presumed: the direction rests on the columns' names, not on the data.\n"
    "Confirm an arrow with --require CAUSE,EFFECT, or deny it with --forbid CAUSE,EFFECT.",
    "lagged": "Over time: the cause comes first.",
    "unchecked": "Unchecked: nothing has confirmed these directions.",
    "disputed": "Disputed: the data put the first column first, and the names put it second.",
    "tentative": "Linked, direction tentative: the data lean to the first as the cause, but refits disagree.",
    "undecided": "Linked, direction undecided:",
    "unsteady": "Unsteady: the direction is settled, but under half of the refits found the link at all.",
    "required": "Required by you: the data show no such link.",
    "own past": "Each column's own past:",
}


def text(result: GraphRecord, command: Sequence[str] | None = None, verbose: bool = False) -> str:
    """`command` has the arguments that ran the search, if the command line did."""
    lines = [*(_finding_lines(result) or ["(no edges)", ""]), *_absent_lines(result)]
    if verbose:
        lines += method_lines(result)
    if result.check is not None:
        lines.append(next_step(result, command))
    return "\n".join(map(printable, lines)).rstrip()


def method_lines(found: RunRecord) -> list[str]:
    return [found.reason, f"Cost: {found.cost}."]


def _finding_lines(result: GraphRecord) -> list[str]:
    outcomes = set(result._knowledge_by_name.outcomes)

    def importance(edge: EdgeRecord) -> tuple[bool, bool, float]:
        strength = edge.strength.partial_correlation if edge.strength else None
        return not edge.recurs, outcomes.isdisjoint(edge[:2]), -round(abs(strength or 0), 6)

    edges = sorted(result._edge_records, key=importance)
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for edge, line in zip(edges, _aligned([_cells(result, edge) for edge in edges])):
        groups[_group(result, edge)].append(f"  {line}")
    lines = []
    for group, heading in _HEADINGS.items():
        if group in groups:
            lines += [
                *heading.format(share=FIRM_SHARE, refits=result._refits).split("\n"),
                *groups[group],
                "",
            ]
    return [*lines, *_pag_key(edges)] if result.graph.is_pag else lines


def _group(result: GraphRecord, edge: EdgeRecord) -> str:
    if edge.cause == edge.effect:
        return "own past"
    if edge.basis != "known":
        return "undecided" if (edge.basis, edge.lean) == ("tentative", "<->") else edge.basis
    if result.check is None:
        return "exact"
    if not edge.recurs:
        return "unsteady"
    return "lagged" if edge.lag else "known"


def _cells(result: GraphRecord, edge: EdgeRecord) -> list[str]:
    shares = ""
    if edge.found is not None and not result.settings.get("automatic_bootstrap"):
        shares = f"joined {edge.found:.2f}"
        if edge.as_drawn is not None and not edge.lag:
            shares += f", as drawn {edge.as_drawn:.2f}"
    elif edge.found is not None and not edge.recurs:
        shares = f"(found in {edge.found:.0%} of refits)"
    size = size_short(edge.strength) if edge.strength else ""
    if edge.lag and edge.cause != edge.effect:
        size = ", ".join(filter(None, [size, result._step.later(edge.lag)]))
    arrow = f"{at_lag(edge.cause, edge.lag)} {edge.kind} {edge.effect}"
    return [printable(arrow), "   ".join(filter(None, [size, shares]))]


def _aligned(rows: list[list[str]]) -> list[str]:
    width = max((len(first) for first, _ in rows), default=0)
    return [f"{first:{width}}   {second}".rstrip() for first, second in rows]


def _pag_key(edges: Sequence[EdgeRecord]) -> list[str]:
    """Only a mark that is known or firm is worded as cause and effect."""
    lines = []
    for kind, meaning in PAG_MEANINGS.items():
        if bases := {edge.basis for edge in edges if edge.kind == kind}:
            words = PAG_GUESSES[kind] if "unchecked" in bases else meaning
            lines.append(f"a {kind} b: {words.format(a='a', b='b')}")
    return [*lines, ""] if lines else []


def _absent_lines(result: GraphRecord) -> list[str]:
    lines = []
    joined = {name for edge in result._edge_records if edge.cause != edge.effect for name in edge[:2]}
    if joined and (alone := [name for name in result.graph.nodes if name not in joined]):
        lines.append(f"Not joined to any other: {listed(alone)}.")
    if result.weak_links:
        links = listed(list(map(str, result.weak_links)), _MOST_WEAK_LINKS)
        lines.append(f"Weak links, which are dependent but did not earn an edge: {links}.")
    return lines if result.check is None else [*lines, _sight_note(result)]


def notes(result: GraphRecord) -> list[str]:
    """How far to trust the graph, for a reader who does not have the headings above."""
    if result.check is None:
        return []
    claims = [claim for claim in result._claims if not claim.lag]
    counts, said = Counter(claim.basis for claim in claims), []
    if counts["unchecked"]:
        said.append("Some arrows are unchecked: bootstrap=20 or --bootstrap 20 shows which are firm.")
    elif claims and result._refits:
        said.append(
            f"{sum(claim.is_firm for claim in claims):,} of {len(claims):,} links have a firm arrow: "
            f"known, or drawn by {FIRM_SHARE:.0%} of {result._refits:,} refits on half the rows. "
            "Firm means stable, not proved."
        )
    if counts["presumed"]:
        said.append(
            f"Presumed arrows ({counts['presumed']:,} here) rest on the columns' names, not on the data. "
            "Confirm one with --require CAUSE,EFFECT, or deny it with --forbid CAUSE,EFFECT."
        )
    return [*said, _sight_note(result)]


def _sight_note(result: GraphRecord) -> str:
    assert result.check is not None
    weakest = weakest_visible(len(result._variables), result.check.rows)
    floor = f" An edge needs at least {result.min_effect:g} (min_effect)." if result.min_effect else ""
    return (
        "A missing edge may still hide a weak effect: these rows cannot show a partial correlation "
        f"under about {weakest:.2g}.{floor}"
    )
