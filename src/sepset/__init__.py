"""Causal graphs, Markov blankets and effects from a table.

The names below are the public interface; everything else is private.
They load on first use, so that `sepset --help` does not wait for numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sepset._errors import InputError
from sepset._notice import Notice, SepsetWarning
from sepset._version import __version__

if TYPE_CHECKING:
    from sepset.audit.validation_record import Violation as Violation
    from sepset.data.check.record import DataCheck as DataCheck
    from sepset.data.read.files import read_table as read_table
    from sepset.data.read.matrix import CorrelationMatrix as CorrelationMatrix
    from sepset.graph.graph import Graph as Graph
    from sepset.graph.knowledge import Knowledge as Knowledge
    from sepset.graph.metrics import Comparison as Comparison
    from sepset.graph.metrics import compare as compare
    from sepset.graph.reading import read_graph as read_graph
    from sepset.graph.reading import read_knowledge as read_knowledge
    from sepset.run.blanket import Blanket as Blanket
    from sepset.run.blankets import markov_blanket as markov_blanket
    from sepset.run.blankets import markov_blankets as markov_blankets
    from sepset.run.check import check as check
    from sepset.run.discover import discover as discover
    from sepset.run.effect import effect as effect
    from sepset.run.effect_answer import Effect as Effect
    from sepset.run.load import load as load
    from sepset.run.result import Result as Result
    from sepset.run.selector import MarkovBlanketSelector as MarkovBlanketSelector
    from sepset.run.single import ci_test as ci_test
    from sepset.run.validate import Validation as Validation
    from sepset.run.validate import validate as validate

_HOMES = {
    "discover": "run.discover",
    "Result": "run.result",
    "markov_blanket": "run.blankets",
    "markov_blankets": "run.blankets",
    "Blanket": "run.blanket",
    "MarkovBlanketSelector": "run.selector",
    "effect": "run.effect",
    "Effect": "run.effect_answer",
    "validate": "run.validate",
    "Validation": "run.validate",
    "Violation": "audit.validation_record",
    "ci_test": "run.single",
    "load": "run.load",
    "check": "run.check",
    "CorrelationMatrix": "data.read.matrix",
    "DataCheck": "data.check.record",
    "read_table": "data.read.files",
    "Graph": "graph.graph",
    "Knowledge": "graph.knowledge",
    "compare": "graph.metrics",
    "Comparison": "graph.metrics",
    "read_graph": "graph.reading",
    "read_knowledge": "graph.reading",
}
_MODULES = ("ci", "simulate")

__all__ = ["InputError", "Notice", "SepsetWarning", "__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"sepset.{_HOMES[name]}"), name)
    if name in _MODULES:
        return import_module(f"sepset.{name}")
    raise AttributeError(f"module 'sepset' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_MODULES]
