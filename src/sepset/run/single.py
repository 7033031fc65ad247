"""One test, on its own."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sepset._errors import InputError, format_p, printable, quoted, whole_number
from sepset._notice import emit
from sepset.ci.asker import Asker
from sepset.ci.cost import Ledger
from sepset.ci.requests import Answer
from sepset.ci.tester import Setup
from sepset.data.check.relations import relation_warnings
from sepset.graph.graph import Graph
from sepset.parallel.opening import open_pool
from sepset.run.source import open_source


@dataclass(frozen=True)
class CITestResult:
    """`p_value` is None if the question was untestable; `statistic` and `df` if the test has none."""

    x: str
    y: str
    given: tuple[str, ...]
    test: str
    p_value: float | None
    log_p_value: float | None
    statistic: float | None
    df: float | None
    rows: int
    warnings: tuple[str, ...]

    def __str__(self) -> str:
        question = f"{self.x} and {self.y} given {', '.join(self.given) or 'nothing'}"
        figures = [self.test]
        figures += [] if self.statistic is None else [f"statistic {self.statistic:.4g}"]
        figures += [] if self.df is None else [f"{self.df:,.0f} degrees of freedom"]
        figures += [f"{self.rows:,} rows"] if self.test != "oracle" else []
        verdict = "untestable" if self.p_value is None else format_p(self.p_value)
        return printable(f"{question}: {verdict} ({', '.join(figures)})")


def ci_test(
    data: Any,
    x: Any,
    y: Any,
    given: Any = (),
    test: Any = "auto",
    *,
    seed: int = 0,
    types: dict[Any, str] | None = None,
    missing: Any = None,
    counts: Any = None,
) -> CITestResult:
    """Test whether the columns x and y are independent given the columns `given`."""
    listed = isinstance(given, Iterable) and not isinstance(given, str)
    given = tuple(dict.fromkeys(map(str, () if given is None else given if listed else [given])))
    names = (str(x), str(y), *given)
    if repeated := {name for name in names if names.count(name) > 1}:
        raise InputError(f"{quoted(sorted(repeated))} is named twice. x, y and given must all differ.")
    columns = None if isinstance(data, Graph) else names
    options = {"types": types, "missing": missing, "counts": counts, "columns": columns}
    source = open_source(data, test, options, protect=names)
    first, second, *z = map(source.position, names)
    with open_pool(1) as pool:
        tester = source.test._bind(source.table, Setup(whole_number("seed", seed, 0), local=True), pool)
        replies = Asker(tester, pool, Ledger(), 0.5).questions([(min(first, second), max(first, second), z)])
        notes = [] if source.check is None else [*source.check.warnings, *relation_warnings(source.table)]
    answer = Answer(*replies.answers[0].tolist())
    notes += tester.cautions(len(z))
    if math.isnan(answer.log_p):
        notes.append(f"{answer.rows:,.0f} rows are too few for this question. Condition on fewer columns.")
    emit(notes)
    figures = (math.exp(answer.log_p), answer.log_p, answer.statistic, answer.df)
    p_value, log_p, statistic, df = (None if math.isnan(figure) else figure for figure in figures)
    name = source.test.name
    return CITestResult(
        names[0], names[1], given, name, p_value, log_p, statistic, df, int(answer.rows), tuple(notes)
    )
