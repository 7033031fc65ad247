"""Every column's total effect on one outcome, ranked."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from sepset._errors import InputError
from sepset._notice import Notice
from sepset.data.table import Table
from sepset.effects.answer import answer
from sepset.effects.beliefs import Beliefs
from sepset.effects.doubts import NoComparison
from sepset.effects.estimator.prepared import Prepared
from sepset.effects.estimator.screening import relatedness
from sepset.effects.over_time.answer import course_of
from sepset.effects.planning import Asked, restating
from sepset.effects.question import Question, outcome_level, tails
from sepset.effects.record import Answer, Driver, Interval, Ranking
from sepset.effects.screening_off import reaches_past
from sepset.graph.walk import links, reach
from sepset.parallel.pool import Pool

_VERDICTS = ("driver", "no effect shown", "cannot be told")
# A dependence that is screened off had a p-value under the first, and keeps under the second of its log p.
_CLEAR, _FADED = 1e-6, 0.2
_NO_OVERLAP = "It does not vary among rows that are otherwise alike."
_NEARLY_ALL = 0.95


class _Shared(NamedTuple):
    table: Table
    rows: Prepared
    outcome: str
    level: str | None
    seed: int


def ranked(
    table: Table, beliefs: Beliefs, outcome: str, level: object, causes: Sequence[str], seed: int, pool: Pool
) -> Ranking:
    """By how far each interval lies from 0, so that a large and uncertain estimate does not lead."""
    chosen = outcome_level(table, table.index[outcome], level)
    rows = Prepared(table, seed, together=True)
    followers: dict[str, str] = {}  # with the reason
    last = apart = beliefs
    if beliefs.learnt and not beliefs.graph.is_pag:
        note = f"The data suggest that it follows {outcome}, and then it has no effect."
        followers = dict.fromkeys(_seem_to_follow(beliefs, outcome, rows), note) | restating(table, outcome)
        last = _outcome_last(beliefs, outcome)
        apart = _followers_last(last, outcome, set(followers))
    shared = _Shared(table, rows, outcome, chosen, seed)
    tasks = [(cause, last if cause in followers else apart) for cause in causes]
    found = pool.local.map(_driver, shared, tasks, "ranking the drivers")
    drivers = [_judged(driver, followers.get(driver.cause), len(causes)) for driver, _ in found]
    drivers.sort(key=lambda d: (_VERDICTS.index(d.verdict), -_clearance(d), -abs(d.estimate or 0), d.cause))
    notices = tuple(dict.fromkeys(notice for _, said in found for notice in said))
    return Ranking(outcome, chosen, tuple(drivers), notices, table.cases, outcome in table.logged)


def _seem_to_follow(beliefs: Beliefs, outcome: str, rows: Prepared) -> set[str]:
    """By the data, and with nothing in the knowledge against it but that the outcome is one.

    The outcome must screen the column off from two of its own causes. On real tables, an arrow out of the
    outcome with less behind it is right only about half the time, and the user's word counts for more.
    """
    firm = [arrow for arrow in beliefs.arrows if beliefs.bases.get(arrow) == "firm"]
    later, index = links([*firm, *beliefs.resisted])[outcome], rows.table.index
    neighbours = {*beliefs.parents[outcome], *beliefs.children[outcome], *beliefs.loose[outcome]}
    causes = {index[v]: rows.column(index[v]) for v in sorted(neighbours - later) if v in index}

    def is_screened_off(v: int) -> bool:
        present = ~(rows.missing(v) | rows.missing(index[outcome]))
        alone, given = (
            relatedness(replace(rows.sample(held), fitted=present), rows.column(v), causes)
            for held in ([], [index[outcome]])
        )
        return sum(alone[u] < _CLEAR and given[u] > alone[u] ** _FADED for u in causes) >= 2

    free = [v for v in later if v not in beliefs.exogenous and not beliefs.known_after(v) - {outcome}]
    placed = beliefs.assuming(lambda a, b: a == outcome and b in later)
    screened = [v for v in free if v in index and is_screened_off(index[v])]
    return {v for v in screened if not reaches_past(rows, placed, outcome, v)}


def _outcome_last(beliefs: Beliefs, outcome: str) -> Beliefs:
    """Naming the outcome counts as knowledge, but for the columns that the user has put after it."""
    required = links(arrow for arrow in beliefs.arrows if beliefs.bases.get(arrow) == "required")
    after = reach(required, {outcome, *beliefs.known_after(outcome)})
    return beliefs.assuming(lambda a, b: b == outcome and a not in after)


def _followers_last(beliefs: Beliefs, outcome: str, followers: set[str]) -> Beliefs:
    """Adjusting for an effect of the outcome would shrink every other column's effect."""
    after = beliefs.known_after(outcome) | followers
    return beliefs.assuming(lambda a, b: b in followers and a not in after)


def _judged(driver: Driver, follows: str | None, columns: int) -> Driver:
    """`follows` is the reason to think that the column does not come before the outcome."""
    if follows and driver.verdict != "no effect shown":
        return driver._replace(verdict="cannot be told", rests_on="order", note=follows)
    if driver.verdict != "driver" or driver.estimate is None or driver.low is None or driver.high is None:
        return driver
    widened = _stretched(driver.estimate, (driver.low, driver.high), _stretch(columns))
    if driver.status == "no path" and not _distance(widened):
        note = f"The search drew no path, and among {columns:,} columns an effect this small may be chance."
        return driver._replace(verdict="no effect shown", note=note)
    return driver


def _stretch(tried: int) -> float:
    """Bonferroni's factor on the width of a 95% interval."""
    return float(ndtri(1 - 0.025 / tried) / ndtri(0.975))


def _driver(shared: _Shared, task: tuple[str, Beliefs]) -> tuple[Driver, list[Notice]]:
    cause, beliefs = task
    nothing = Driver(cause, "not identifiable", None, None, None, None, None, None, "cannot be told", "", "")
    asked = Asked(cause, shared.outcome, level=shared.level, seed=shared.seed, brief=True)
    for fine, coarse in shared.table.determined:
        if coarse == cause and fine != shared.outcome:
            return nothing._replace(note=f"It is worked out from {fine}, so it cannot be changed alone."), []
    try:
        if shared.table.roles.time is not None:
            return _in_the_same_step(shared, beliefs, nothing), []
        found = answer(shared.table, beliefs, asked, shared.rows)
    except NoComparison:
        return nothing._replace(note=_NO_OVERLAP), []
    except InputError as error:
        return nothing._replace(note=str(error)), []
    if found.status == "not identifiable":
        return nothing._replace(note=f"{found.obstacle[0].upper()}{found.obstacle[1:]}."), []
    if found.leading is None:
        low, high = found.interval or (None, None)
        note = f"The graph has no path from it to {shared.outcome}."
        idle = nothing._replace(status="no path", verdict="no effect shown", note=note)
        return idle._replace(estimate=0.0, low=low, high=high), []
    if _has_no_overlap(found):
        return nothing._replace(note=_NO_OVERLAP), []
    kept = [notice for notice in found.warnings if notice.code in ("lone-cluster", "weak-instrument")]
    driver = _measured(found)
    if driver.verdict == "no effect shown" and cause in beliefs.parents[shared.outcome]:
        driver = max([driver, *_in_the_tails(shared, beliefs, asked)], key=_clearance)
    return driver, kept


def _has_no_overlap(found: Answer) -> bool:
    """Then its one number comes from the shape of the fit, and would only mislead a ranking."""
    shares = [notice.values.get("share") for notice in found.warnings if notice.code == "thin-overlap"]
    lone = found.leading is not None and len(found.leading.contrasts) == 1
    return lone and any(isinstance(share, float) and share > _NEARLY_ALL for share in shares)


def _in_the_tails(shared: _Shared, beliefs: Beliefs, asked: Asked) -> Iterator[Driver]:
    """A direct cause may do the same at both quartiles, if its effect is U-shaped or lies at one end."""
    pairs = tails(shared.table, shared.table.index[asked.cause])
    for pair in pairs:
        with contextlib.suppress(InputError):
            found = answer(shared.table, beliefs, replace(asked, values=pair), shared.rows)
            if found.leading is not None:
                yield _measured(found, others=len(pairs))


def _in_the_same_step(shared: _Shared, beliefs: Beliefs, driver: Driver) -> Driver:
    """For rows that were found to be a series: the effect within one step, given the past."""
    table, graph = shared.table, beliefs.claimed or beliefs.graph
    ends = table.index[driver.cause], table.index[shared.outcome]
    start, end, level = Question(table, *ends, None, shared.level, brief=True).comparisons()[0]
    options: dict[str, Any] = {
        "horizon": 0,
        "push": True,
        "values": (start, end),
        "level": level,
        "seed": shared.seed,
    }
    course = course_of(table, driver.cause, shared.outcome, lambda: graph, **options)
    driver = driver._replace(status=course.status, start=start, end=end)  # type: ignore[arg-type]
    estimate, low, high = course.overall
    if not np.isfinite(high - low):
        return driver._replace(note="The series gives no interval for it.")
    driver = driver._replace(estimate=estimate, low=low, high=high, verdict="driver")
    if course.status == "ambiguous":
        driver = driver._replace(rests_on="direction")
    return driver if _distance((low, high)) else driver._replace(verdict="no effect shown")


def _measured(found: Answer, others: int = 0) -> Driver:
    """A category is shown by its clearest contrast, with the interval widened for the number tried."""
    assert found.leading is not None
    stretch = _stretch(len(found.leading.contrasts) + others)
    alike = [
        [_stretched(each.estimate, each.interval, stretch) for each in contrasts]
        for contrasts in zip(*(case.contrasts for case in found.cases))
    ]
    spans = [(min(low for low, _ in each), max(high for _, high in each)) for each in alike]
    best = max(
        range(len(spans)), key=lambda i: (_distance(spans[i]), _distance(alike[i][0]), -np.ptp(spans[i]))
    )
    contrast, (low, high) = found.leading.contrasts[best], spans[best]
    rests_on = "presumption" if found.leading.presumed else ""
    if found.status == "ambiguous":
        rests_on = "order" if found.ruled_out else "direction"
    driver = Driver(
        found.cause,
        found.status,
        contrast.estimate,
        low,
        high,
        contrast.low,
        contrast.high,
        contrast.per_unit,
        "driver",
        rests_on,
        _note(found, contrast.kept),
    )
    if _distance((low, high)):
        return driver
    disputed = found.status == "ambiguous" and any(_distance(interval) for interval in alike[best])
    if not disputed or found.deciding is None:
        return driver._replace(verdict="no effect shown")
    note = f"It depends on the direction of {found.deciding[0]} -- {found.deciding[1]}."
    return driver._replace(verdict="cannot be told", note=note)


def _note(found: Answer, kept: float) -> str:
    if kept < 1:
        return f"It is for the {kept:.0%} of the rows that could have either value."
    if any(notice.code == "thin-overlap" and "explained" in notice.values for notice in found.warnings):
        return "It hardly varies among rows that are otherwise alike."
    return ""


def _stretched(estimate: float, interval: Interval, stretch: float) -> Interval:
    if stretch == 1:
        return interval
    return estimate + stretch * (interval[0] - estimate), estimate + stretch * (interval[1] - estimate)


def _distance(interval: Interval) -> float:
    return max(interval[0], -interval[1], 0.0)


def _clearance(driver: Driver) -> float:
    return 0.0 if driver.low is None or driver.high is None else _distance((driver.low, driver.high))
