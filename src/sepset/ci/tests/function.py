"""A user's own function, `(x, y, z) -> p`, as a test."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from sepset._errors import InputError, quoted
from sepset.ci.requests import Answer, untestable
from sepset.ci.tester import Settings, Setup, Tester, refuse_correlations, require_plain_rows
from sepset.data.table import Table
from sepset.parallel.pool import Pool

_LEAST_ROWS = 10


@dataclass(frozen=True)
class Function(Settings):
    name: ClassVar[str] = "function"
    function: Callable[[np.ndarray, np.ndarray, np.ndarray], Any]

    def _bind(self, table: Table, setup: Setup, pool: Pool) -> Tester:
        refuse_correlations(table, self.name)
        require_plain_rows(table, self.name)
        return _FunctionTester(self, table, setup)

    def _describe(self) -> dict[str, Any]:
        return {"function": getattr(self.function, "__qualname__", type(self.function).__name__)}


class _FunctionTester(Tester):
    settings: Function

    def answer(self, x: int, y: int, z: tuple[int, ...]) -> Answer:
        table = self.table
        complete = table.complete_rows([x, y, *z])
        # Copies, so that the function cannot change the table.
        columns = [table.columns[column][complete] for column in (x, y, *z)]
        first, second, *given = (c.astype(np.float64 if c.dtype.kind == "f" else np.int64) for c in columns)
        rows = len(first)
        if rows < min(_LEAST_ROWS + len(z), table.rows):
            return untestable(rows)
        value = self.settings.function(first, second, np.column_stack(given) if z else np.empty((rows, 0)))
        real = np.ndim(value) == 0 and np.asarray(value).dtype.kind in "fiu"
        if not real or not 0 <= value <= 1:
            names = [table.names[column] for column in z]
            raise InputError(
                f"The test function returned {value!r} for {table.names[x]!r} and {table.names[y]!r} given "
                f"[{quoted(names, 8)}]. It must return a p-value: one number from 0 to 1."
            )
        return Answer(math.log(value) if value else -math.inf, math.nan, math.nan, rows)
