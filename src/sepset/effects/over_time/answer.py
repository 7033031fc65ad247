"""From a question about a series or a panel to its `Course`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sepset._errors import InputError, quoted, whole_number
from sepset._figures import figure
from sepset._notice import Notice
from sepset.data.source import spell
from sepset.data.table import Table
from sepset.design.time.lagging import timeline_of
from sepset.effects.over_time.asked import Asked, asked_of, outcome_values
from sepset.effects.over_time.copies import as_numbers
from sepset.effects.over_time.policy import (
    LEAST_ADOPTERS,
    Policy,
    adopted_earlier,
    effects_of,
    policy_in,
    rollout_of,
)
from sepset.effects.over_time.record import Course, Size
from sepset.effects.over_time.response import response_of
from sepset.effects.over_time.scope import ancestors_by_nearness, undecided_neighbours
from sepset.graph.graph import Graph

DEFAULT_HORIZON, MOST_HORIZON = 12, 2000


def course_of(
    table: Table,
    cause: str,
    outcome: str,
    graph: Callable[[], Graph],
    *,
    horizon: int | None = None,
    push: bool = False,
    values: object = None,
    level: object = None,
    adjust: Sequence[str] | None = None,
    seed: int = 0,
) -> Course:
    """`table` is in order of unit and time, and has no lags. A policy in a panel needs no `graph`."""
    steps = DEFAULT_HORIZON if horizon is None else whole_number("horizon", horizon, 0)
    if steps > MOST_HORIZON:
        raise InputError(f"horizon may be at most {MOST_HORIZON:,} steps, not {steps:,}.")
    asked, timeline = asked_of(table, cause, outcome, values, level), timeline_of(table)
    course = partial(
        Course,
        cause,
        outcome,
        step=timeline.step,
        level=None if asked.level is None else table.labels[asked.outcome][asked.level],
        logged=table.logged & {cause, outcome},
        differenced=frozenset(timeline.differenced) & {cause, outcome},
    )
    policy = policy_in(table, asked.cause)
    if policy is None:
        _refuse_for_response(table, adjust)
        return _response(table, asked, graph(), steps, push, seed, course)
    if push:
        raise InputError(
            f"Units adopt {cause!r} and keep it, so the table shows no single push. Leave push out."
        )
    found = _adoption(table, asked, policy, adjust or (), steps, seed, course)
    if horizon is None or len(found.path) > steps:
        return found
    short = Notice(
        "horizon-not-reached",
        f"No adopter can be compared for longer than {timeline.step.span(len(found.path) - 1)} after "
        "adoption, so the effect ends there.",
        columns=[cause],
    )
    return replace(found, notices=(*found.notices, short))


def _refuse_for_response(table: Table, adjust: Sequence[str] | None) -> None:
    for option, value in (("adjust", adjust), ("weights", table.roles.weights)):
        if value is not None:
            raise InputError(
                f"An effect over time cannot take {option}, unless the cause is a policy that units adopt: "
                "it comes from one fit of all the columns on their past, in which each row is made of "
                "several. Leave it out, or take the rows as independent with time=False or --no-time."
            )


def _response(
    table: Table, asked: Asked, graph: Graph, horizon: int, push: bool, seed: int, course: partial[Course]
) -> Course:
    cause, outcome = table.names[asked.cause], table.names[asked.outcome]
    if outcome in timeline_of(table).switches:
        raise InputError(
            f"{outcome!r} changes too seldom to show what moves it. Choose an outcome that varies from step "
            "to step."
        )
    undecided = [name for name in undecided_neighbours(graph, cause, outcome) if name in table.index]
    path, long_run, rows, given = response_of(table, asked, graph, undecided, horizon, push, seed)
    status, notices = "identified", []
    if cause not in ancestors_by_nearness(graph, [outcome]):
        status = "no path"
    elif undecided:
        status = "ambiguous"
        finding = (
            f"The data do not say whether {cause!r} comes before or after {quoted(undecided, 5)} within a "
            f"step. The estimates take {cause!r} first, and the intervals span every order."
        )
        remedy = "If you know the order, give it as tiers in the knowledge."
        notices.append(Notice("order-within-step", finding, remedy, [cause, *undecided]))
    if push and not horizon:  # the question is about one step
        long_run = None
    elif long_run is None:
        finding = (
            f"There is no long run to give: the effect on {outcome!r} does not settle, or settles too slowly "
            "for these rows to show where."
        )
        notices.append(Notice("no-long-run", finding, "Read the effect at a horizon instead.", [outcome]))
    return course(
        kind="push" if push else "lasting",
        status=status,
        path=tuple(path),
        overall=path[-1],
        rows=rows,
        change=_change(table, asked.cause, asked.low, asked.high),
        long_run=long_run,
        given=given,
        notices=tuple(notices),
    )


def _adoption(
    table: Table,
    asked: Asked,
    policy: Policy,
    adjust: Sequence[str],
    horizon: int,
    seed: int,
    course: partial[Course],
) -> Course:
    cause, rng = table.names[asked.cause], np.random.default_rng(seed)
    low, high = policy if asked.by_default else (asked.low, asked.high)
    if {low, high} != set(policy):
        off, on = (_label(table, asked.cause, value) for value in policy)
        raise InputError(f"{cause!r} goes from {off} to {on}, so values must be those two.")
    for name in {cause, table.names[asked.outcome]}.intersection(adjust):
        raise InputError(f"{name!r} is the cause or the outcome, so it cannot be adjusted for. Leave it out.")
    others = as_numbers(table, list(adjust), {}).table if adjust else table.select([])
    rollout = rollout_of(table, asked.cause, policy, outcome_values(table, asked), others)

    def as_asked(size: Size) -> Size:
        return size if high == policy.on else Size(-size.estimate, -size.high, -size.low)

    sizes, (count, *adopters), rows, uncompared = effects_of(rollout, horizon, rng)
    overall, *path = map(as_asked, sizes)
    if not count:
        raise InputError(
            f"Every unit adopts {cause!r} at once, or has no {table.names[asked.outcome]!r} before it does, "
            "so none is left to compare with. Add units that adopt later or never."
        )
    reached = max((step for step, units in enumerate(adopters) if units), default=0) + 1
    earlier = effects_of(adopted_earlier(rollout), 0, rng)
    before = as_asked(earlier.sizes[0]) if earlier.adopters[0] else None
    return course(
        kind="adoption",
        status="identified",
        path=tuple(path[:reached]),
        overall=overall,
        rows=rows,
        change=(_label(table, asked.cause, low), _label(table, asked.cause, high)),
        before=before,
        adopters=tuple(adopters[:reached]),
        uncompared=uncompared,
        given=tuple(adjust),
        in_proportion=rollout.in_proportion,
        weights=table.roles.named.get("weights"),
        notices=tuple(_policy_notices(cause, overall, before, count)),
    )


def _policy_notices(cause: str, overall: Size, before: Size | None, adopters: int) -> list[Notice]:
    notices = []
    if before is not None and (before.low > 0 or before.high < 0):
        finding = (
            f"Before they adopted {cause!r}, the adopters were already moving apart from the other units, "
            f"by {figure(before.estimate, signed=True)}. The estimate may be that trend and not the "
            "policy's effect."
        )
        remedy = "Compare with units that are more like the adopters."
        notices.append(Notice("earlier-trend", finding, remedy, [cause], {"difference": before.estimate}))
    if np.isnan(overall.low):
        finding = f"Too few units adopt {cause!r}, or too few do not, to give an interval."
        notices.append(Notice("few-adopters", finding, "Add units.", [cause], {"adopters": adopters}))
    elif adopters < LEAST_ADOPTERS:
        finding = f"The effect of {cause!r} rests on only {adopters} of the units, so its interval is rough."
        notices.append(Notice("few-adopters", finding, "", [cause], {"adopters": adopters}))
    return notices


def _change(table: Table, cause: int, low: float, high: float) -> float | tuple[str, str]:
    if table.levels[cause]:
        return _label(table, cause, low), _label(table, cause, high)
    return float(high - low)


def _label(table: Table, column: int, value: float) -> str:
    return table.labels[column][int(value)] if table.levels[column] else spell(float(value))
