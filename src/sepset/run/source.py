"""From a user's `data`, `test` and `alpha` to a table, a test that suits it, and a number."""

import numbers
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from sepset import ci
from sepset._errors import InputError, unknown
from sepset.ci.tester import Settings
from sepset.ci.tests.function import Function
from sepset.data.check.record import DataCheck
from sepset.data.table import Table
from sepset.graph.graph import Graph
from sepset.run.reading import read_checked


class Source(NamedTuple):
    """What a run reads, and the test for its small sets."""

    table: Table
    check: DataCheck | None  # None for an oracle
    test: Settings
    reason: str  # why this test
    lacks_odd_rows: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        """The variables in the order in which the user gave them."""
        return self.table.names if self.check is None else tuple(self.check.used)

    @property
    def set_aside(self) -> dict[str, str]:
        """The columns that are not in the table, each with the reason."""
        return {} if self.check is None else {c.name: c.note for c in self.check.columns if not c.used}

    def position(self, name: object) -> int:
        if str(name) in self.table.index:
            return self.table.index[str(name)]
        if str(name) in self.set_aside:
            raise InputError(f"The column {str(name)!r} is left out: {self.set_aside[str(name)]}.")
        raise unknown("column", name, self.names)


def settings_for(option: str, test: Any) -> Settings | None:
    """The test that a user named, or None for "auto"."""
    if isinstance(test, str):
        if test == "auto":
            return None
        if test not in ci._TESTS:
            raise unknown(option, test, ("auto", *ci._TESTS))
        test = getattr(ci, ci._TESTS[test][0])
    if isinstance(test, type) and issubclass(test, Settings):
        return test()
    if isinstance(test, Settings):
        return test
    if callable(test):
        return Function(test)
    raise InputError(
        f"{option} must be a name, a settings object from sepset.ci, or a function, not {test!r}."
    )


def open_source(
    data: Any,
    test: Any,
    column_options: dict[str, Any],
    textbook: bool = False,
    protect: tuple[str, ...] = (),
    roles: dict[str, Any] | None = None,
    hides: bool = False,
) -> Source:
    """`column_options` are `types`, `columns`, `drop` and `missing`. `protect`ed columns must stay.

    `roles` are the options that say what the rows are. If the method `hides` causes, `drop` may hide a DAG's.
    """
    named = settings_for("test", test)
    if isinstance(data, Graph):
        from sepset.ci.tests.oracle import Oracle

        hidden = column_options.get("drop") if hides else None
        unusable = {"test": named, **column_options, "keep_odd_rows": None} | (
            {"drop": None} if hides else {}
        )
        given = [option for option, value in unusable.items() if value is not None]
        if given:
            raise InputError(f"A DAG is its own oracle and has no columns, so leave out {given[0]}.")
        oracle = Oracle(data, _hidden_nodes(data, hidden))
        return Source(oracle.table(), None, oracle, "the input is a DAG")
    adapts = not textbook and (named is None or named._adapts)
    needs = {"prefer": named._reads if named else None, "keep_order": textbook, "protect": protect}
    table, check, lost_rows = read_checked(data, column_options, roles, adapts, **needs)
    return Source(
        table, check, *((named, "you chose it") if named else _test_for(table, textbook)), lost_rows
    )


def _test_for(table: Table, textbook: bool) -> tuple[Settings, str]:
    if not table.levels.any():
        return ci.FisherZ(), "every column is a number"
    if table.levels.all():
        return ci.G2(), "every column is a category"
    mixed = "the table has both numbers and categories"
    if textbook:
        return ci.Block(), mixed
    from sepset.ci.tests.tailored import Tailored

    return Tailored(), f"{mixed}; curves are fitted where a line may not do"


def _hidden_nodes(dag: Graph, drop: Any) -> frozenset[str]:
    listed = isinstance(drop, Iterable) and not isinstance(drop, str)
    names = frozenset(map(str, drop if listed else [] if drop is None else [drop]))
    for name in sorted(names.difference(dag.nodes)):
        raise unknown("node", name, dag.nodes)
    if names and len(names) == len(dag.nodes):
        raise InputError("drop hides every node of the DAG. Leave some.")
    return names


def describe_columns(column_options: dict[str, Any]) -> dict[str, Any]:
    """The column options that were given, as plain JSON values for a saved result."""

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {str(name): plain(kind) for name, kind in value.items()}
        listed = isinstance(value, Iterable) and not isinstance(value, str)
        return [str(item) for item in value] if listed else value if value is True else str(value)

    return {option: plain(value) for option, value in column_options.items() if value is not None}


def choose_alpha(alpha: Any, variables: int) -> float:
    """With "auto", each variable has about the same chance of a false neighbour, however wide the table."""
    if isinstance(alpha, str) and alpha == "auto":
        return min(0.01, 0.5 / variables)
    if isinstance(alpha, bool) or not isinstance(alpha, numbers.Real) or not 1e-300 <= float(alpha) < 1:
        raise InputError(f"alpha must be 'auto' or a number between 0 and 1, such as 0.01, not {alpha!r}.")
    return float(alpha)


def threads_for(n_jobs: int, *tests: Settings | None) -> int:
    """A user's function may not be safe on threads, so it gets several only if `n_jobs` counts them."""
    return 1 if n_jobs == -1 and any(isinstance(test, Function) for test in tests) else n_jobs
