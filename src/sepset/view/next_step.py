"""The one thing that is most worth doing after a search, as a command or as a line of Python."""

from collections import Counter
from collections.abc import Sequence

from sepset.results.graph_record import GraphRecord
from sepset.results.pairs import EdgeRecord
from sepset.view.commands import question_words, shell_line

_MANY_OPEN = 0.25  # of the links; clean simulated tables have about a twentieth tentative
_TIES = ("product-relation", "linear-relation", "indicators-sum-to-one", "exclusive-indicators")


def next_step(result: GraphRecord, command: Sequence[str] | None) -> str:
    """`command` has the arguments that ran the search, if the command line did."""
    edges = [edge for edge in result._edge_records if edge.cause != edge.effect]
    counts = Counter(edge.basis for edge in edges)
    outcomes = [name for name in result._knowledge_by_name.outcomes if name in result.graph.nodes]
    arrows = [edge for edge in edges if edge.kind == "->" and edge.basis != "required" and edge.recurs]
    # That one column is made from another is no effect worth asking about.
    tied = [set(notice.columns) for notice in result.warnings if notice.code in _TIES]
    made = set() if result._table is None else set(map(frozenset, result._table.determined))
    arrows = [e for e in arrows if frozenset(e[:2]) not in made and not any(t >= set(e[:2]) for t in tied)]

    def step(purpose: str, python: str, flags: str) -> str:
        return f"Next, {purpose}: {python if command is None else flags}"

    def asking(question: str, *names: str) -> tuple[str, str]:
        call = f"result.{question}({', '.join(map(repr, names))})"
        return call, shell_line(["sepset", *question_words(question, command or (), names)])

    if not edges:
        return step("see how each column was read", "print(result.check)", "sepset check, on the same file")
    if counts["unchecked"] and not result.settings.get("textbook") and _has_rows(result):
        return step("see which arrows are firm", "search again with bootstrap=20", "add --bootstrap 20")
    if outcomes and not result.settings.get("time") and _has_rows(result):
        return step(f"rank what drives {outcomes[0]}", *asking("drivers", outcomes[0]))
    unsettled = counts["tentative"] + counts["disputed"]
    if (
        not arrows
        or not _has_rows(result)
        or (not result.knowledge and unsettled >= max(2, _MANY_OPEN * len(edges)))
    ):
        return step(
            "settle more directions with what nothing causes and what comes last",
            "knowledge=sepset.Knowledge(exogenous=[...], outcomes=[...])",
            "add --exogenous A,B --outcome Y",
        )
    best = max(arrows, key=lambda edge: (edge.effect in outcomes, edge.basis != "presumed", _strength(edge)))
    return step("get the whole effect of a change, with its interval", *asking("effect", *best[:2]))


def _has_rows(result: GraphRecord) -> bool:
    """A correlation matrix has none to resample, or to estimate an effect on."""
    return result._table is None or result._table.correlation is None


def _strength(edge: EdgeRecord) -> float:
    return round(abs(edge.strength.partial_correlation or 0), 6) if edge.strength else 0
