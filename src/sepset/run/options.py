"""A call's options: checked against its method, which they choose if it is "auto", and made into a plan."""

import math
import numbers
from itertools import combinations
from typing import Any, NamedTuple

from sepset._errors import InputError, unknown, whole_number
from sepset.graph.constraints import Constraints
from sepset.graph.knowledge import Knowledge
from sepset.run.source import Source, choose_alpha, settings_for
from sepset.search.method import Method, methods_in
from sepset.search.plan import Plan

_COLUMNS = ("types", "columns", "drop", "missing", "counts", "keep_odd_rows")
ROW_OPTIONS = ("environment", "interventions", "time", "unit", "lags", "season", "difference")
_SWITCHES = ("textbook", "hidden")
_PARTICULAR = ("screen", "alpha", "max_depth", "c1", "c2", "min_effect", *_SWITCHES, *ROW_OPTIONS)


class Options(NamedTuple):
    """As the user gave them."""

    method: Any
    test: Any
    knowledge: Any
    bootstrap: Any
    seed: int
    n_jobs: int
    client: Any
    columns: dict[str, Any]
    given: dict[str, Any]  # of those that only some methods honour, the ones not at their defaults
    targets: tuple[str, ...] | None  # of blankets; None for every column

    @classmethod
    def of(cls, arguments: dict[str, Any], targets: tuple[str, ...] | None = ()) -> "Options":
        """From a public function's arguments, by name."""
        given = {
            option: arguments[option] for option in _PARTICULAR if _is_set(option, arguments.get(option))
        }
        common = {option: arguments[option] for option in cls._fields[:-3]}
        return cls(
            **common,
            columns={name: None if (value := arguments.get(name)) is False else value for name in _COLUMNS},
            given=given,
            targets=targets,
        )


def _is_set(option: str, value: Any) -> bool:
    if option in _SWITCHES:
        return bool(value)
    return value is not None and not (isinstance(value, str) and value == "auto")


def choose_method(registry: list[str], name: Any, named_test: bool, given: list[str]) -> tuple[Method, str]:
    """The method and why. None of the options `given` may go unheeded."""
    automatic = isinstance(name, str) and name == "auto"
    able = (
        method
        for method in methods_in(registry)
        if set(given) <= set(method.honours)
        and (automatic or (isinstance(name, str) and method.name == name))
        if not automatic or set(method.needs) <= set(given)
    )
    if (first := next(able, None)) is None:
        raise _refusal(list(methods_in(registry)), name, given)
    if not automatic:
        return first, "you chose it"
    if named_test and first.weighs_score:  # a named test is meant as a test, where a method can use it so
        first = next((method for method in able if not method.weighs_score), first)
    asked = " and ".join(["test"] * named_test + [option for option in given if option != "oracle"])
    return first, first.merit or f"you set {asked}, which calls for a search by tests"


def _refusal(methods: list[Method], name: Any, given: list[str]) -> InputError:
    def honoured(among: list[Method], *options: str) -> list[str]:
        return list(dict.fromkeys(method.name for method in among if set(options) <= set(method.honours)))

    names = ["auto", *honoured(methods)]
    if not isinstance(name, str) or name not in names:
        return unknown("method", name, names)
    own = [method for method in methods if name in ("auto", method.name)]
    for option in given:
        if not honoured(own, option):
            others = " or ".join(map(repr, honoured(methods, option)))
            if option == "oracle":
                return InputError(f"The method {name!r} scores data, and an oracle has none. Use {others}.")
            remedy = f"Leave it out, or use {others}." if others else "Leave it out."
            return InputError(f"The method {name!r} has no use for {option}. {remedy}")
    for pair in combinations(given, 2):
        if not honoured(own, *pair):
            clash = " and ".join("a DAG as data" if option == "oracle" else option for option in pair)
            return InputError(f"The options {clash} do not work together yet. Leave one of them out.")
    lacking = [
        need for method in own if honoured([method], *given) for need in method.needs if need not in given
    ]
    remedy = f"Give {lacking[0]} too, or leave" if lacking else "Leave one of"
    return InputError(f"No method works with just {' and '.join(given)}. {remedy} that out.")


def _checked_floor(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 <= float(value) < 1:
        raise InputError(
            f"min_effect must be 'auto', 0, or a partial correlation such as 0.1, not {value!r}."
        )
    return float(value)


def make_plan(method: Method, source: Source, options: Options) -> Plan:
    table, given, knowledge = source.table, options.given, options.knowledge
    if knowledge is not None and not isinstance(knowledge, Knowledge):
        raise InputError(
            "knowledge must be a sepset.Knowledge. For a Tetrad file, use sepset.read_knowledge(path)."
        )
    if "screen" in given and source.check is None:
        raise InputError("A DAG is its own oracle, so leave out screen.")
    return Plan(
        method=method,
        test=source.test,
        named_test=settings_for("test", options.test) is not None,
        screen=settings_for("screen", given.get("screen", "auto")),
        alpha=choose_alpha(given.get("alpha", "auto"), len(table.names)),
        max_depth=whole_number("max_depth", given["max_depth"], 0) if "max_depth" in given else math.inf,
        textbook="textbook" in given,
        c1=whole_number("c1", given.get("c1", 3), 1),
        c2=whole_number("c2", given.get("c2", 4), 2),
        seed=whole_number("seed", options.seed, 0),
        constraints=Constraints(knowledge, table.names, source.set_aside) if knowledge else None,
        given=given,
        min_effect=_checked_floor(given.get("min_effect", 0)),
        targets=sorted(map(source.position, source.names if options.targets is None else options.targets)),
    )
