"""An effect as a sheet."""

from collections.abc import Sequence

from sepset.effects.over_time.record import Course
from sepset.effects.record import Answer
from sepset.view.chart_words import interval_words, signed
from sepset.view.effect_charts import course_units, effect_charts
from sepset.view.sheet import Listing, Sheet


def effect_sheet(answer: Answer, paragraphs: Sequence[str]) -> Sheet:
    course = answer.course if answer.course and len(answer.course.path) > 1 else None
    return Sheet(
        kind="Effect over time" if course else "Effect",
        title=f"The effect of {answer.cause} on {answer.outcome}",
        paragraphs=paragraphs,
        charts=effect_charts(answer),
        listings=[_steps(course)] if course else [],
        warnings=answer.warnings,
    )


def _steps(course: Course) -> Listing:
    units, rows = course_units(course), []
    for steps, size in enumerate(course.path):
        estimate = units.of(size.estimate, size.interval)
        rows.append([course.step.later(steps), signed(estimate), interval_words(estimate)])
    headers = ["When", "Effect", "95% interval"]
    if course.adopters:
        headers.append("Adopters")
        rows = [[*row, f"{count:,}"] for row, count in zip(rows, course.adopters)]
    return Listing("Step by step", f"Each is the {units.axis}.", headers, rows)
