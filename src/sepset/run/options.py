"""Checking `discover`'s options against its method, and choosing the method for "auto"."""

from typing import Any

from sepset import ci
from sepset._errors import InputError, unknown, whole_number
from sepset.ci.tester import Settings
from sepset.graph.constraints import Constraints
from sepset.graph.knowledge import Knowledge
from sepset.run.source import Source, choose_alpha, settings_for
from sepset.search.plan import Plan

# The options that each method honours, beside those that all do.
_HONOURED = {
    "pc": {"alpha", "max_depth", "textbook"},
    "pc-stable": {"alpha", "max_depth", "textbook"},
    "p3pc": {"alpha", "max_depth", "textbook", "screen", "c1", "c2"},
    "peel": {"alpha", "screen"},
    "refine": set(),
}
_OWN_SCREEN = ("oracle", "fisher-z", "block")
_SCORES = ("fisher-z", "g2", "block")


def choose_method(method: Any, test: Settings | None, oracle: bool, given: dict[str, Any]) -> tuple[str, str]:
    """The method and why. `given` holds the options that the user set. None of them may go unheeded."""
    if not isinstance(method, str) or method not in ("auto", *_HONOURED):
        raise unknown("method", method, ("auto", *_HONOURED))
    if method == "auto":
        if not given and not test and not oracle:
            return "refine", "it makes the fewest errors on tables"
        if oracle and given.keys() <= _HONOURED["peel"]:
            return "peel", "it needs the fewest tests of an oracle"
        asked = " and ".join([*(["test"] if test else []), *given])
        return "p3pc", f"you set {asked}, which calls for a search by tests"
    for option in given.keys() - _HONOURED[method]:
        able = [repr(name) for name, options in _HONOURED.items() if option in options]
        raise InputError(
            f"The method {method!r} has no use for {option}. Leave it out, or use {' or '.join(able)}."
        )
    if method == "refine" and oracle:
        raise InputError("The method 'refine' scores data, and an oracle has none. Use 'peel' or 'p3pc'.")
    if method == "refine" and test and (test.name not in _SCORES or (test.name == "g2" and test != ci.G2())):
        raise InputError(
            f"The method 'refine' scores with 'fisher-z', 'block' or plain 'g2', not this {test.name!r}. "
            "Use one of those, or the method 'p3pc'."
        )
    return method, "you chose it"


def make_plan(
    method: str, source: Source, named_test: bool, given: dict[str, Any], knowledge: Any, seed: int
) -> Plan:
    table = source.table
    if knowledge is not None and not isinstance(knowledge, Knowledge):
        raise InputError(
            "knowledge must be a sepset.Knowledge. For a Tetrad file, use sepset.read_knowledge(path)."
        )
    max_depth = given.get("max_depth")
    return Plan(
        method=method,
        test=source.test if named_test or method != "refine" else None,
        screen=_screen(method, source, given.get("screen", "auto")),
        alpha=choose_alpha(given.get("alpha", "auto"), len(table.names)),
        max_depth=None if max_depth is None else whole_number("max_depth", max_depth, 0),
        textbook="textbook" in given,
        c1=whole_number("c1", given.get("c1", 3), 1),
        c2=whole_number("c2", given.get("c2", 4), 2),
        seed=whole_number("seed", seed, 0),
        constraints=Constraints(knowledge, table.names, source.set_aside) if knowledge else None,
    )


def _screen(method: str, source: Source, screen: Any) -> Settings | None:
    if method not in ("p3pc", "peel"):
        return None
    if named := settings_for("screen", screen):
        if source.check is None:
            raise InputError("A DAG is its own oracle, so leave out screen.")
        return named
    # Counts have no rows to spare for large sets, and the other tests are costly and less reliable there.
    # A user's function may see what the block test cannot, and `peel` has no re-check to mend that.
    own = source.test.name in _OWN_SCREEN or (method == "peel" and source.test.name == "function")
    return source.test if own else ci.Block()
