"""Experiments and batches: blocks of rows that set some nodes, or shift every number."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from sepset._errors import InputError, whole_number
from sepset.graph.graph import Graph
from sepset.simulate.dags import within
from sepset.simulate.mechanisms import Column, standardised

ENVIRONMENT = "environment"  # the column
SET_TO = 2.0  # how many standard deviations up or down an intervention moves a number
MOST_SHIFT = 100


class Environments:
    """Those that set nothing come first, and are named "control", or "batch1", "batch2", ... if several."""

    def __init__(
        self, graph: Graph, rows: int, interventions: Any, untouched: int | None, shift: float
    ) -> None:
        if interventions is not None and not isinstance(interventions, Mapping):
            raise InputError(
                "interventions names the nodes that each environment sets, as in {'low': ['X1']}."
            )
        self.targets = {
            str(name): node_names(graph, nodes, f"interventions[{name!r}]")
            for name, nodes in (interventions or {}).items()
        }
        if untouched is None:
            untouched = 1 if self.targets and "control" not in self.targets else 0
        self.untouched = whole_number("environments", untouched, 0)
        self.rows, self.count = rows, self.untouched + len(self.targets)
        self.shift = within("shift", shift, MOST_SHIFT)
        if self.shift and self.count < 2:
            raise InputError("shift makes environments differ. Ask for two or more with environments.")

    def labels(self) -> pd.Categorical:
        names = ["control"] if self.untouched == 1 else [f"batch{i + 1}" for i in range(self.untouched)]
        if taken := [name for name in names if name in self.targets]:
            raise InputError(f"{taken[0]!r} names an environment that sets nothing. Rename the intervention.")
        return pd.Categorical.from_codes(np.arange(self.count).repeat(self.rows), [*names, *self.targets])

    def act_on(self, name: str, column: Column, rng: np.random.Generator) -> Column:
        """Change a node's column before its effects are drawn. A node that is set ignores its parents."""
        if not self.count:
            return column
        for number, targets in enumerate(self.targets.values(), self.untouched):
            if name not in targets:
                continue
            block, noise = slice(number * self.rows, (number + 1) * self.rows), rng.spawn(1)[0]
            if isinstance(column, np.ndarray):
                column[block] = rng.choice((-SET_TO, SET_TO)) + noise.standard_normal(self.rows)
            else:
                column[block] = column.categories[noise.integers(len(column.categories), size=self.rows)]
        if isinstance(column, np.ndarray):
            return standardised(column + rng.normal(0, self.shift, self.count).repeat(self.rows))
        return column


def node_names(graph: Graph, names: Any, option: str) -> set[str]:
    if not isinstance(names, Iterable):
        raise InputError(f"{option} must be a list of nodes, not {names!r}.")
    return {graph.nodes[graph._position(name)] for name in ([names] if isinstance(names, str) else names)}
