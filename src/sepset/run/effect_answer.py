"""`Effect`, and the way to one from a result or from rows that are already read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sepset._errors import InputError, whole_number
from sepset._files import FilePath
from sepset._notice import Notice
from sepset.data.reading import Name, Names, Reading
from sepset.effects.answer import answer
from sepset.effects.over_time.scope import graph_for_response
from sepset.effects.planning import Asked
from sepset.effects.record import Answer, Part
from sepset.graph.graph import Graph
from sepset.graph.separation import listed_names
from sepset.results.graph_record import GraphRecord
from sepset.run.effect_rows import Rows, bearing_on, beliefs_of, rows_for_result
from sepset.view.effect_json import answer_json
from sepset.view.effect_text import paragraphs
from sepset.view.over_time import describe

if TYPE_CHECKING:
    import pandas

    from sepset.view.drawing import Drawing
    from sepset.view.sheet import Sheet


@dataclass(frozen=True, repr=False)
class Effect(Answer):
    """What setting `cause` does to `outcome`, by every path. Print it to read it.

    Where the cause or the outcome has several levels, each number is a dict by level. Where the status is
    "ambiguous", `estimate` is None, and `means`, `by` and the other parts are those of the `leading` case.

    Attributes:
        status: "identified", "ambiguous", "no path" or "not identifiable".
        cases: The answer under each direction of the undecided edges that matter. Each has `assumed`,
            `estimate`, `interval`, `adjustment`, `rows`, `estimator` and `contrasts`.
        if_missed: With no path, the case in which the graph lacks an arrow from the cause to the outcome.
        warnings: What limits the answer.
    """

    @property
    def over_time(self) -> "pandas.DataFrame | None":
        """For a table with time, a frame of `horizon` (from 0), `estimate`, `low` and `high`."""
        if self.course is None:
            return None
        import pandas

        rows = [(horizon, *size) for horizon, size in enumerate(self.course.path)]
        return pandas.DataFrame(rows, columns=["horizon", "estimate", "low", "high"])

    @property
    def long_run(self) -> Part | None:
        """For a table with time, where a lasting change settles, if it does."""
        size = self.course and self.course.long_run
        return Part(size.estimate, size.interval) if size else None

    def to_json(self) -> str:
        """`estimate` and `interval` are null where there are several, which `contrasts` then holds."""
        return answer_json(self, str(self))

    def draw(self) -> "Drawing":
        """A plot of the estimates and their intervals, to show or to `save`."""
        return self._sheet().draw()

    def save(self, path: FilePath) -> None:
        """Write a page (.html), or the plot alone (.svg, .png or .pdf)."""
        self._sheet().save(path)

    def _sheet(self) -> "Sheet":
        from sepset.view.effect_sheet import effect_sheet

        return effect_sheet(self, paragraphs(self))

    def __str__(self) -> str:
        return "\n".join(paragraphs(self)) if self.course is None else describe(self.course)

    def __repr__(self) -> str:
        return f"<Effect of {self.cause!r} on {self.outcome!r}: {self.status}>"

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return self._sheet().cell()


def asked_of(
    cause: Name,
    outcome: Name,
    *,
    values: object = None,
    level: object = None,
    adjust: Names | None = None,
    by: Name | None = None,
    through: Names | None = None,
    learner: object = None,
    horizon: int | None = None,
    push: bool = False,
    seed: object = 0,
) -> Asked:
    if isinstance(by, Iterable) and not isinstance(by, str):
        raise InputError("by takes the name of one column. To cross several, join them in a new column.")
    return Asked(
        str(cause),
        str(outcome),
        values,
        level,
        None if adjust is None else tuple(dict.fromkeys(listed_names(adjust))),
        None if by is None else str(by),
        () if through is None else tuple(dict.fromkeys(listed_names(through))),
        learner,
        whole_number("seed", seed, 0),
        horizon,
        bool(push),
    )


def effect_of(
    result: GraphRecord,
    cause: Name,
    outcome: Name,
    *,
    data: object = None,
    weights: Name | None = None,
    cluster: Name | None = None,
    time: Name | None = None,
    **question: Any,
) -> Effect:
    """`Result.effect`, whose caller issues the warnings. `question` is as in `asked_of`."""
    asked = asked_of(cause, outcome, **question, seed=result.settings.get("seed", 0))
    return effect_on_result(result, data, Reading(weights=weights, cluster=cluster, time=time), asked)


def effect_on_result(result: GraphRecord, data: object, reading: Reading, asked: Asked) -> Effect:
    def lagged_graph() -> Graph:
        if not result.settings.get("time") and reading.time is not None:
            raise InputError(
                "This result was searched without time, so it has no lags. Search again with time=, or call "
                "sepset.effect with time= and no graph."
            )
        return graph_for_response(beliefs_of(result), asked.cause, asked.outcome)

    rows = rows_for_result(result, data, reading, asked.columns)
    if rows[0].roles.time is not None and not result.settings.get("time") and reading.time is None:
        # The search found the dates by itself and kept no lags, so only the same step's effect can be had.
        refuse_without_time(asked)
        asked = replace(asked, horizon=0, push=True)
    return effect_on(rows, asked, lagged_graph)


def effect_on(rows: Rows, asked: Asked, lagged_graph: Callable[[], Graph]) -> Effect:
    table, beliefs, notices = rows
    if table.roles.time is not None:
        found = _over_time(rows, asked, lagged_graph)
    else:
        refuse_without_time(asked, bool(beliefs and beliefs.graph.lagged))
        found = answer(table, beliefs, asked)
    used = {*asked.columns, *(name for case in found.cases for name in (*case.adjustment, *case.via))}
    kept = [notice for notice in bearing_on(notices, table, used) if not _allowed_for(notice, found)]
    warnings = dict.fromkeys([*kept, *found.warnings])
    return Effect(**vars(replace(found, warnings=tuple(warnings))))


def _allowed_for(notice: Notice, found: Answer) -> bool:
    """Rows that are alike do not matter to an interval by cluster, or if neither end shows it."""
    if notice.code != "neighbouring-rows-alike":
        return False
    clustered = found.leading is not None and found.leading.cluster is not None
    return clustered or {found.cause, found.outcome}.isdisjoint(notice.columns)


def refuse_without_time(asked: Asked, lagged: bool = False) -> None:
    what = (
        "horizon"
        if asked.horizon is not None
        else "push"
        if asked.push
        else "A graph with lags"
        if lagged
        else ""
    )
    if what:
        raise InputError(f"{what} needs time: name the column that orders the rows with time= or --time.")


def _over_time(rows: Rows, asked: Asked, graph: Callable[[], Graph]) -> Answer:
    from sepset.effects.over_time.answer import course_of

    table = rows[0]
    options = {"by": asked.by, "through": asked.through or None, "learner": asked.learner}
    for option, value in options.items():
        if value is not None:
            raise InputError(
                f"An effect over time cannot take {option}: it compares each row with earlier ones, and not "
                "with rows that are like it. Leave it out, or take the rows as independent with time=False "
                "or --no-time."
            )
    course = course_of(
        table,
        asked.cause,
        asked.outcome,
        graph,
        horizon=asked.horizon,
        push=asked.push,
        values=asked.values,
        level=asked.level,
        adjust=asked.adjust,
        seed=asked.seed,
    )
    return Answer(asked.cause, asked.outcome, course.status, warnings=course.notices, course=course)  # type: ignore[arg-type]
