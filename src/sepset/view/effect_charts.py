"""The plots of one effect: by case, by group, by route and over time."""

from collections.abc import Sequence

from sepset._errors import format_p
from sepset._figures import listed
from sepset.effects.over_time.record import Course, Size
from sepset.effects.record import Answer, Case, Contrast
from sepset.view.chart import Chart, Estimate, Intervals, Response, Row
from sepset.view.chart_words import INTERVALS_NOTE, Units, change_words, signed
from sepset.view.over_time import named

_MOST_ROWS = 40
_MOST_SPLIT = 4  # of the contrasts, each of which gets a plot of its groups or routes
_MOST_NAMED = 3


def effect_charts(answer: Answer) -> list[Chart]:
    if answer.course is not None:
        return _over_time(answer.course)
    if answer.leading is None:
        return []
    contrasts = answer.leading.contrasts
    parts: list[Chart] = []
    for contrast in contrasts[:_MOST_SPLIT]:
        if contrast.by:
            parts.append(_by_group(answer, contrast))
        if contrast.direct and contrast.indirect:
            parts.append(_by_route(answer, contrast))
    if parts and len(contrasts) == 1 and answer.status != "ambiguous":  # each of them shows the total too
        return parts
    return [_by_case(answer, answer.leading), *parts]


def _by_case(answer: Answer, leading: Case) -> Intervals:
    levels = {contrast.level for contrast in leading.contrasts}
    rows = []
    if answer.status == "ambiguous":
        for case in answer.cases:
            for contrast in case.contrasts:
                estimate = _units(answer, contrast).of(contrast.estimate, contrast.interval)
                rows.append(Row(_assumption(answer, case), estimate, _compared(answer, contrast), True))
    else:
        for contrast, span in zip(leading.contrasts, answer.spans):
            estimate = _units(answer, contrast).of(contrast.estimate, span)
            level = f"{answer.outcome} = {contrast.level}" if len(levels) > 1 else ""
            rows.append(Row(change_words(contrast.low, contrast.high), estimate, level))
    axis = _units(answer, leading.contrasts[0]).axis
    if len(levels) > 1:
        axis = f"change in the share of each level of {answer.outcome}, in points"
    note = INTERVALS_NOTE
    if answer.status == "ambiguous":
        note += " The data do not settle which of these cases holds."
    return _limited(f"Effect of {answer.cause} on {answer.outcome}", axis, rows, note)


def _assumption(answer: Answer, case: Case) -> str:
    if case.assumed:
        return "if " + listed([f"{a} → {b}" for a, b in case.assumed], _MOST_NAMED)
    return f"if {answer.cause if case.estimator else answer.outcome} comes first"


def _by_group(answer: Answer, contrast: Contrast) -> Intervals:
    units = _units(answer, contrast)
    rows = [Row("All rows", units.of(contrast.estimate, contrast.interval))]
    for label, group in (contrast.by or {}).items():
        rows.append(Row(label, units.of(group.estimate, group.interval), f"{group.rows:,} rows"))
    note = INTERVALS_NOTE
    if contrast.by_p_value is not None:
        note += f" The test that every group has the same effect gives {format_p(contrast.by_p_value)}."
    return _limited(f"{_title(answer, contrast)}, by {answer.by_column}", units.axis, rows, note)


def _by_route(answer: Answer, contrast: Contrast) -> Intervals:
    assert contrast.direct and contrast.indirect
    units, through = _units(answer, contrast), listed(answer.through, _MOST_NAMED)
    rows = [
        Row("Total", units.of(contrast.estimate, contrast.interval)),
        Row("Direct", units.of(*contrast.direct), "by every other route"),
        Row("Indirect", units.of(*contrast.indirect), f"through {through}"),
    ]
    return Intervals(f"{_title(answer, contrast)}, by route", units.axis, rows, INTERVALS_NOTE)


def _title(answer: Answer, contrast: Contrast) -> str:
    return f"Effect of {answer.cause} ({change_words(contrast.low, contrast.high)}) on {answer.outcome}"


def _compared(answer: Answer, contrast: Contrast) -> str:
    change = f"{answer.cause} {change_words(contrast.low, contrast.high)}"
    return change if contrast.level is None else f"{change}; {answer.outcome} = {contrast.level}"


def _limited(title: str, axis: str, rows: Sequence[Row], note: str) -> Intervals:
    if len(rows) > _MOST_ROWS:
        note += f" These are the first {_MOST_ROWS} of {len(rows):,}."
    return Intervals(title, axis, rows[:_MOST_ROWS], note)


def _units(answer: Answer, contrast: Contrast) -> Units:
    return Units(answer.outcome, contrast.level, answer.outcome in answer.logged)


def course_units(course: Course) -> Units:
    return Units(named(course, course.outcome), course.level)


def _over_time(course: Course) -> list[Chart]:
    if len(course.path) > 1:
        return [_response(course)]
    units = course_units(course)
    rows = [Row(course.step.later(0), units.of(size.estimate, size.interval)) for size in course.path]
    title = f"Effect of {_change(course)} on {course.outcome}"
    return [Intervals(title, units.axis, rows, INTERVALS_NOTE)] if rows else []


def _response(course: Course) -> Response:
    units, step = course_units(course), course.step

    def estimate(size: Size) -> Estimate:
        return units.of(size.estimate, size.interval)

    is_policy = course.kind == "adoption"
    caption, height = ("mean on the adopters", course.overall) if is_policy else ("long run", course.long_run)
    level = (f"{caption}: {signed(estimate(height))}", estimate(height).value) if height else None
    note = "The band is the 95% interval."
    before = None
    if course.before:
        # Far enough to the left for its label to clear the first tick's.
        before = -step.size * max(1, len(course.path) / 5), estimate(course.before)
        note += " The hollow dot checks the trend before adoption, and should be near 0."
    return Response(
        title=f"Effect of {_change(course)} on {course.outcome}",
        axis=units.axis,
        time_axis=f"{step.unit}s {'since adoption' if is_policy else 'after the change'}",
        times=[i * step.size for i in range(len(course.path))],
        estimates=list(map(estimate, course.path)),
        level=level,
        before=before,
        note=note,
    )


def _change(course: Course) -> str:
    if course.kind == "adoption":
        return f"adopting {course.cause}"
    kind = "a lasting change" if course.kind == "lasting" else "a single push"
    if isinstance(course.change, tuple):
        return f"{kind} in {course.cause} ({change_words(*course.change)})"
    return f"{kind} of {course.change:+.3g} in {named(course, course.cause)}"
