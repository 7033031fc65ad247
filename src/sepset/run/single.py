"""One test, on its own."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sepset._errors import InputError, format_p, printable, quoted, whole_number
from sepset._notice import Notice, emit
from sepset.ci.asker import Asker
from sepset.ci.cost import Ledger
from sepset.ci.requests import Answer
from sepset.ci.tester import Setup
from sepset.data.check.relations import relation_warnings
from sepset.data.reading import Name, Names, Reading
from sepset.graph.graph import Graph
from sepset.parallel.opening import open_pool
from sepset.run.options import Test
from sepset.run.planning import choose_test, design_of, purpose_of, settings_for
from sepset.run.study import open_study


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
    warnings: tuple[Notice, ...]

    def __str__(self) -> str:
        question = f"{self.x} and {self.y} given {', '.join(self.given) or 'nothing'}"
        figures = [self.test]
        if self.statistic is not None:
            figures.append(f"statistic {self.statistic:.4g}")
        if self.df is not None:
            figures.append(f"{self.df:,.0f} degrees of freedom")
        if self.test != "oracle":
            figures.append(f"{self.rows:,} rows")
        verdict = "untestable" if self.p_value is None else format_p(self.p_value)
        return printable(f"{question}: {verdict} ({', '.join(figures)})")


def ci_test(
    data: object,
    x: Name,
    y: Name,
    given: Names | None = (),
    test: Test = "auto",
    *,
    seed: int = 0,
    types: Mapping[Name, str] | None = None,
    missing: object = None,
    counts: Name | None = None,
    weights: Name | None = None,
    cluster: Name | None = None,
    environment: Name | None = None,
    unit: Name | None = None,
) -> CITestResult:
    """Test whether the columns x and y are independent given the columns `given`.

    The other arguments are as in `discover`.
    """
    if not isinstance(given, Iterable) or isinstance(given, str):
        given = () if given is None else [given]
    held = tuple(dict.fromkeys(map(str, given)))
    names = (str(x), str(y), *held)
    if repeated := {name for name in names if names.count(name) > 1}:
        raise InputError(f"{quoted(sorted(repeated))} is named twice. x, y and given must all differ.")
    reading = Reading(
        types=types,
        columns=None if isinstance(data, Graph) else names,
        missing=missing,
        counts=counts,
        weights=weights,
        cluster=cluster,
        environment=environment,
        unit=unit,
    )
    named = settings_for("test", test)
    study = open_study(data, reading, purpose_of(named, names))
    design = design_of(study, named=named)
    chosen, _ = choose_test(study, design.table, named)
    first, second, *z = map(study.position, names)
    z += design.helpers
    with open_pool(1) as pool:
        tester = chosen._bind(design.table, Setup(whole_number("seed", seed, 0), local=True), pool)
        replies = Asker(tester, pool, Ledger(), 0.5).questions([(min(first, second), max(first, second), z)])
        notes = [] if study.check is None else [*study.notices, *relation_warnings(study.table)]
    answer = Answer(*replies.answers[0].tolist())
    notes += tester.cautions(len(z))
    if math.isnan(answer.log_p):
        finding = f"{answer.rows:,.0f} rows are too few for this question."
        notes.append(Notice("untestable-questions", finding, "Condition on fewer columns.", names))
    emit(notes)
    figures = (math.exp(answer.log_p), answer.log_p, answer.statistic, answer.df)
    p_value, log_p, statistic, df = (None if math.isnan(figure) else figure for figure in figures)
    return CITestResult(
        names[0], names[1], held, chosen.name, p_value, log_p, statistic, df, int(answer.rows), tuple(notes)
    )
