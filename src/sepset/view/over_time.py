"""An effect over time, in words."""

import math
from statistics import median

from sepset._figures import figure, listed, setting
from sepset.effects.over_time.record import Course, Size

_DIED_OUT = 0.01  # of the largest effect
_ALL_STEPS = 13  # a longer path is shown at about so many of its steps


def describe(course: Course) -> str:
    """The headline, a table of the steps, and what the answer rests on."""
    headline, *rest = paragraphs(course)
    tables = [_table(course)] if len(course.path) > 1 else []
    return "\n\n".join([headline, *tables, *rest])


def paragraphs(course: Course) -> list[str]:
    """The headline comes first."""
    return _of_policy(course) if course.kind == "adoption" else _of_response(course)


def _of_response(course: Course) -> list[str]:
    when = course.step.later(len(course.path) - 1)
    sentences = [
        f"If {_change(course)}, {_outcome(course)} changes by {_size(course, course.overall)} {when}."
    ]
    if course.status == "no path":
        sentences.insert(0, f"The graph has no path from {course.cause} to {course.outcome}.")
        sentences[1] = f"In case it has missed one, here is the fit. {sentences[1]}"
    if not _is_about_one_step(course):
        sentences.append(_long_run(course))
    fitted = listed([course.cause, course.outcome, *course.given])
    basis = (
        f"This comes from linear equations for {fitted}, fitted to {course.rows:,} rows. The intervals are "
        f"approximate. They take it that nothing outside the table moves both {course.cause} and "
        f"{course.outcome}, but for the trends, cycles and levels that were removed."
    )
    return [" ".join(sentences), basis]


def _long_run(course: Course) -> str:
    if course.long_run is None:
        return "These rows do not show the effect settling, so there is no long run to give."
    if course.kind == "push" and abs(course.long_run.estimate) < _DIED_OUT * _largest(course):
        return "In the long run the effect dies out."
    change = f"In the long run the change is {_size(course, course.long_run)}"
    if math.isnan(course.long_run.low):
        return f"{change}, but it settles too slowly to give an interval."
    return f"{change}."


def _of_policy(course: Course) -> list[str]:
    assert isinstance(course.change, tuple)
    low, high = course.change
    headline = (
        f"Among the units that adopted it, {course.cause} = {high} rather than {low} changed "
        f"{_outcome(course)} by {_size(course, course.overall)} on average."
    )
    rows = f"{course.rows:,} rows" + (f" weighted by {course.weights}" if course.weights else "")
    moved = (
        "by the same percentage, which fits the rows without it best"
        if course.in_proportion
        else "in parallel"
    )
    others = f"It is adjusted for {listed(course.given)}." if course.given else "No other column is used."
    basis = (
        f"Each adopter is compared with the units that had not yet adopted, on {rows}. This takes it that, "
        f"without the policy, all units would have moved {moved}. {others}"
    )
    if course.uncompared:
        basis += (
            f" Left out, with nothing to compare them to, are {course.uncompared:,} rows under the policy."
        )
    if course.before is None:
        return [headline, basis, "There are too few waves before adoption to check the earlier trend."]
    check = (
        "To check the earlier trend, adoption was moved to halfway through the earlier waves, where it "
        f"should show nothing. It shows {_size(course, course.before)}."
    )
    if not (course.before.low > 0 or course.before.high < 0):
        check += " That raises no doubt, but the check misses many trends that matter."
    return [headline, basis, check]


def _change(course: Course) -> str:
    cause, one_step = named(course, course.cause), _is_about_one_step(course)
    if isinstance(course.change, tuple):
        low, high = course.change
        change = f"{cause} is {high} rather than {low}"
        if one_step:
            return change
        return f"{change} for one step" if course.kind == "push" else f"{change} from now on"
    amount = f"{setting(abs(course.change), 0)} {'higher' if course.change > 0 else 'lower'}"
    if one_step:
        return f"{cause} is {amount}"
    return (
        f"{cause} is pushed {amount} once"
        if course.kind == "push"
        else f"{cause} is held {amount} from now on"
    )


def _is_about_one_step(course: Course) -> bool:
    return course.kind == "push" and len(course.path) == 1


def _outcome(course: Course) -> str:
    if course.level is None:
        return named(course, course.outcome)
    return f"the share with {course.outcome} = {course.level}"


def named(course: Course, column: str) -> str:
    name = f"log {column}" if column in course.logged else column
    return f"each step's rise in {name}" if column in course.differenced else name


def _largest(course: Course) -> float:
    return max((abs(size.estimate) for size in course.path if math.isfinite(size.estimate)), default=0.0)


def _figures(course: Course, size: Size) -> tuple[str, str]:
    """The estimate and the interval, which is empty if there is none. A share is in points."""
    factor = 1 if course.level is None else 100
    estimate, low, high = (factor * value for value in size)
    if math.isnan(estimate):
        return "unknown", ""
    if math.isnan(low):
        return figure(estimate, signed=True), ""
    widths = [each.high - each.low for each in course.path if each.high > each.low]
    beside = factor * median(widths) if widths else high - low
    estimate_text, *ends = (figure(value, signed=True, beside=beside) for value in (estimate, low, high))
    return estimate_text, " to ".join(ends)


def _size(course: Course, size: Size) -> str:
    estimate, interval = _figures(course, size)
    if course.level is not None:
        estimate += " points"
    return f"{estimate} (95% interval {interval})" if interval else estimate


def _table(course: Course) -> str:
    last = len(course.path) - 1
    steps = sorted({*range(0, last, last // _ALL_STEPS + 1), last})
    rows = [["After", "Effect", "95% interval"]]
    rows += [[course.step.span(step), *_figures(course, course.path[step])] for step in steps]
    if course.adopters:
        for row, count in zip(rows, ["Adopters", *(f"{course.adopters[step]:,}" for step in steps)]):
            row.append(count)
    widths = [max(map(len, cells)) for cells in zip(*rows)]
    return "\n".join("  " + "  ".join(map(str.rjust, row, widths)) for row in rows)
