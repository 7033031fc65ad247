"""A call's options: checked against its method, which they choose if it is "auto", and made into a plan."""

import math
from typing import Any, NamedTuple

from sepset._errors import InputError, unknown, whole_number
from sepset.graph.constraints import Constraints
from sepset.graph.knowledge import Knowledge
from sepset.run.source import Source, choose_alpha, settings_for
from sepset.search.method import Method, methods_in
from sepset.search.plan import Plan

_COLUMNS = ("types", "columns", "drop", "missing")
_PARTICULAR, _SWITCHES = ("screen", "alpha", "max_depth", "textbook", "c1", "c2"), ("textbook",)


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
            **common, columns={name: arguments[name] for name in _COLUMNS}, given=given, targets=targets
        )


def _is_set(option: str, value: Any) -> bool:
    if option in _SWITCHES:
        return bool(value)
    return value is not None and not (isinstance(value, str) and value == "auto")


def choose_method(registry: list[str], name: Any, named_test: bool, given: list[str]) -> tuple[Method, str]:
    """The method and why. None of the options `given` may go unheeded."""
    automatic = isinstance(name, str) and name == "auto"
    for method in methods_in(registry):
        if not set(given) <= set(method.honours):
            continue
        if not automatic and isinstance(name, str) and method.name == name:
            return method, "you chose it"
        if automatic and set(method.needs) <= set(given) and not (named_test and method.weighs_score):
            asked = " and ".join(["test"] * named_test + [option for option in given if option != "oracle"])
            return method, method.merit or f"you set {asked}, which calls for a search by tests"
    methods = {method.name: method for method in methods_in(registry)}
    if not isinstance(name, str) or name not in methods:
        raise unknown("method", name, ("auto", *methods))
    option = next(option for option in given if option not in methods[name].honours)
    able = " or ".join(repr(other.name) for other in methods.values() if option in other.honours)
    if option == "oracle":
        raise InputError(f"The method {name!r} scores data, and an oracle has none. Use {able}.")
    raise InputError(f"The method {name!r} has no use for {option}. Leave it out, or use {able}.")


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
        targets=sorted(map(source.position, source.names if options.targets is None else options.targets)),
    )
