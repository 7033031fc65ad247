"""What a run needs to know of a search, and the lists of the searches that there are."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

# "auto" takes the first that honours every option given. Each is loaded only when its turn comes.
GRAPH_METHODS = [
    "sepset.search.by_score.refine:REFINE",
    "sepset.search.by_tests.peel:PEEL",
    "sepset.search.by_tests.pc:P3PC",
    "sepset.search.by_tests.pc:PC_STABLE",
    "sepset.search.by_tests.pc:PC",
    "sepset.search.by_score.experiments:ENVIRONMENTS",
    "sepset.search.by_score.experiments:UNITS",
    "sepset.search.by_score.series:SERIES",
    "sepset.search.by_score.hidden.search:HIDDEN_REFINE",
    "sepset.search.by_tests.fci:FCI",
]
BLANKET_METHODS = [
    "sepset.search.blanket.by_score:REFINE",
    "sepset.search.blanket.by_tests:IPC_MB",
    "sepset.search.blanket.by_tests:PCMB",
    "sepset.search.blanket.by_tests:IAMB",
    "sepset.search.blanket.by_tests:INTER_IAMB",
]
TEST_OPTIONS = ("oracle", "alpha", "max_depth", "textbook")


@dataclass(frozen=True)
class Method:
    name: str
    search: Callable[..., Any]  # (plan, table, pool) -> findings
    orient: Callable[..., Any]  # (findings, plan) -> the oriented graph, or each blanket's members
    honours: Collection[str] = ()  # options, beside those that all honour; "oracle" is a DAG as data
    needs: Collection[str] = ()  # the options without which "auto" passes it over
    merit: str = ""  # why "auto" takes it, if not just because of the options given
    weighs_score: bool = False  # in place of trusting each test, so it has no alpha


def methods_in(registry: list[str]) -> Iterator[Method]:
    for entry in registry:
        module, name = entry.split(":")
        yield getattr(import_module(module), name)
