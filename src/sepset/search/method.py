"""The searches that users can name, and which options each of them honours."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    name: str
    search: str  # as "module:function", so that a run loads only its own kernels
    honours: Collection[str] = ()  # options, beside those that all honour; "oracle" is a DAG as data
    needs: Collection[str] = ()  # the options without which "auto" passes it over
    merit: str = ""  # why "auto" takes it, if not just because of the options given
    weighs_score: bool = False  # in place of trusting each test, so it has no alpha


_BY_TESTS = ("oracle", "alpha", "max_depth", "textbook")
_FEWEST_ERRORS = "it makes the fewest errors on tables"
REFINE = Method(
    "refine",
    "sepset.search.by_score.refine:search_by_score",
    ("min_effect", "flexible", "hidden", "interventions", "time"),
    merit=_FEWEST_ERRORS,
    weighs_score=True,
)

# "auto" takes the first that honours every option given.
GRAPH_METHODS = [
    REFINE,
    Method(
        "peel",
        "sepset.search.by_tests.peel:search_peel",
        ("oracle", "alpha", "screen"),
        needs=("oracle",),
        merit="it needs the fewest tests of an oracle",
    ),
    Method("p3pc", "sepset.search.by_tests.pc:search_p3pc", (*_BY_TESTS, "screen", "c1", "c2")),
    Method("pc-stable", "sepset.search.by_tests.pc:search_pc", _BY_TESTS),
    Method("pc", "sepset.search.by_tests.pc:search_pc_in_turn", _BY_TESTS),
    Method(
        "fci", "sepset.search.by_tests.fci:search_fci", (*_BY_TESTS, "hidden", "screen"), needs=("hidden",)
    ),
]
BLANKET_METHODS = [
    Method(
        "refine",
        "sepset.search.blanket.by_score:search_by_score",
        ("flexible",),
        merit=_FEWEST_ERRORS,
        weighs_score=True,
    ),
    Method("ipc-mb", "sepset.search.blanket.by_tests:ipc_mb", _BY_TESTS),
    Method("pcmb", "sepset.search.blanket.by_tests:pcmb", _BY_TESTS),
    Method("iamb", "sepset.search.blanket.by_tests:iamb", _BY_TESTS),
    Method("inter-iamb", "sepset.search.blanket.by_tests:inter_iamb", _BY_TESTS),
]
