"""The options of a search, and the method that honours them."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from itertools import combinations
from typing import TYPE_CHECKING

from sepset._errors import InputError, unknown
from sepset.ci.tester import Settings
from sepset.data.reading import Reading, Saved, is_default
from sepset.graph.knowledge import Knowledge
from sepset.search.method import Method

if TYPE_CHECKING:
    from distributed import Client

Test = str | Settings | type[Settings] | Callable[..., float]

# The options that only some methods honour.
_PARTICULAR = ("screen", "alpha", "max_depth", "c1", "c2", "min_effect", "textbook", "hidden")
_WHY_UNUSED = {
    "time": "its p-values take the rows to be independent, and those of a series are not",
    "interventions": "its tests pool the rows, and a column that was set says nothing of its causes",
    "flexible": "that stage mends the graph of a score",
}
_WHY_APART = {
    ("hidden", "time"): "a hidden series links the present to all of the past, which no set of lags can show",
    (
        "hidden",
        "interventions",
    ): "an experiment cuts a column's hidden causes too, so no one PAG fits all rows",
    ("environment", "time"): "each series needs a level and a past of its own. Name that column as unit",
    ("time", "weights"): "a weight belongs to one row, and a lagged row is made of several",
    ("cluster", "time"): "time already allows for rows that depend on each other, within each unit",
}


@dataclass(frozen=True, eq=False)
class Searching:
    """As the user gave them. `discover` says what each one means."""

    method: str = "auto"
    test: Test = "auto"
    screen: Test = "auto"
    alpha: float | str = "auto"
    knowledge: Knowledge | None = None
    max_depth: int | None = None
    bootstrap: int | str = "auto"
    textbook: bool = False
    seed: int = 0
    n_jobs: int = -1
    client: "Client | None" = None
    c1: int | None = None
    c2: int | None = None
    min_effect: float | str = "auto"
    hidden: bool = False
    flexible: bool | str = "auto"
    presume: bool = True

    def is_set(self, option: str) -> bool:
        value, default = getattr(self, option), getattr(Searching, option)
        return value != default if type(default) is int else not is_default(value, default)

    def saved(self) -> dict[str, Saved | float]:
        """The options that were set and that bear on the result, where they are plain values."""
        named = (field.name for field in fields(self) if field.name != "n_jobs" and self.is_set(field.name))
        return {name: value for name in named if isinstance(value := getattr(self, name), str | int | float)}


def options_to_honour(options: Searching, reading: Reading, oracle: bool) -> list[str]:
    """What a method must be able to do for this call. Refuses roles that no search can take together."""
    given = [option for option in _PARTICULAR if options.is_set(option)]
    roles = {role for role, value in reading.given().items() if value is not False}
    for (first, second), reason in _WHY_APART.items():
        if {first, second} <= {*given, *roles}:
            raise InputError(f"A search cannot take {first} and {second} together: {reason}.")
    given += [role for role in ("interventions", "time") if role in roles]
    if options.flexible is True:
        given.append("flexible")
    if oracle:
        given.append("oracle")
    return given


def choose_method(methods: list[Method], name: object, given: list[str], as_test: bool) -> tuple[Method, str]:
    """The method and why. None of the options `given` may go unheeded.

    With `as_test`, the user named a test, and a method that trusts each test comes first.
    """
    able = [method for method in methods if set(given) <= set(method.honours)]
    automatic = isinstance(name, str) and name == "auto"
    if automatic:
        able = [method for method in able if set(method.needs) <= set(given)]
    else:
        able = [method for method in able if isinstance(name, str) and method.name == name]
    if not able:
        raise _refusal(methods, name, given)
    if not automatic:
        return able[0], "you chose it"
    chosen = next((method for method in able if not method.weighs_score), able[0]) if as_test else able[0]
    asked = [option for option in given if option != "oracle"]
    if as_test:
        asked.insert(0, "test")
    return chosen, chosen.merit or f"you set {' and '.join(asked)}, which calls for a search by tests"


def _refusal(methods: list[Method], name: object, given: list[str]) -> InputError:
    def honouring(among: list[Method], *options: str) -> list[str]:
        return [method.name for method in among if set(options) <= set(method.honours)]

    names = ["auto", *honouring(methods)]
    if not isinstance(name, str) or name not in names:
        return unknown("method", name, names)
    own = [method for method in methods if name in ("auto", method.name)]
    for option in given:
        if not honouring(own, option):
            others = " or ".join(map(repr, honouring(methods, option)))
            if option == "oracle":
                return InputError(f"The method {name!r} scores data, and an oracle has none. Use {others}.")
            remedy = f"Leave it out, or use {others}." if others else "Leave it out."
            why = f": {_WHY_UNUSED[option]}" if option in _WHY_UNUSED else ""
            return InputError(f"The method {name!r} has no use for {option}{why}. {remedy}")
    for pair in combinations(given, 2):
        if not honouring(own, *pair):
            needs = [
                f"{'a DAG as data' if option == 'oracle' else option} needs the method "
                + " or ".join(map(repr, honouring(own, option)))
                for option in pair
            ]
            return InputError(f"These options do not work together: {', and '.join(needs)}. Leave one out.")
    able = [method for method in own if honouring([method], *given)]
    lacking = [need for method in able for need in method.needs if need not in given]
    remedy = f"Give {lacking[0]} too, or leave" if lacking else "Leave one of"
    return InputError(f"No method works with just {' and '.join(given)}. {remedy} that out.")
