"""Causal discovery and Markov blankets by conditional independence tests.

The names below are the public interface; everything else is private.
They load on first use, so that `sepset --help` does not wait for numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sepset._errors import InputError, SepsetWarning
from sepset._version import __version__

if TYPE_CHECKING:
    from sepset.data.check.correlation import CorrelationMatrix
    from sepset.data.check.prepare import check
    from sepset.data.check.record import DataCheck
    from sepset.data.read.files import read_table
    from sepset.graph.formats import read_graph
    from sepset.graph.graph import Graph
    from sepset.graph.knowledge import Knowledge
    from sepset.graph.knowledge_file import read_knowledge
    from sepset.graph.metrics import Comparison, compare
    from sepset.results.blanket import Blanket
    from sepset.results.result import Result
    from sepset.results.saved import load
    from sepset.run.blankets import markov_blanket, markov_blankets
    from sepset.run.discover import discover
    from sepset.run.selector import MarkovBlanketSelector
    from sepset.run.single import ci_test

_HOMES = {
    "discover": "run.discover",
    "Result": "results.result",
    "markov_blanket": "run.blankets",
    "markov_blankets": "run.blankets",
    "Blanket": "results.blanket",
    "MarkovBlanketSelector": "run.selector",
    "ci_test": "run.single",
    "load": "results.saved",
    "check": "data.check.prepare",
    "CorrelationMatrix": "data.check.correlation",
    "DataCheck": "data.check.record",
    "read_table": "data.read.files",
    "Graph": "graph.graph",
    "Knowledge": "graph.knowledge",
    "compare": "graph.metrics",
    "Comparison": "graph.metrics",
    "read_graph": "graph.formats",
    "read_knowledge": "graph.knowledge_file",
}
_MODULES = ("ci", "simulate")

__all__ = [
    "Blanket",
    "Comparison",
    "CorrelationMatrix",
    "DataCheck",
    "Graph",
    "InputError",
    "Knowledge",
    "MarkovBlanketSelector",
    "Result",
    "SepsetWarning",
    "__version__",
    "check",
    "ci_test",
    "compare",
    "discover",
    "load",
    "markov_blanket",
    "markov_blankets",
    "read_graph",
    "read_knowledge",
    "read_table",
]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"sepset.{_HOMES[name]}"), name)
    if name in _MODULES:
        return import_module(f"sepset.{name}")
    raise AttributeError(f"module 'sepset' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_MODULES]
