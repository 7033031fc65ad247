"""An outcome's ranked drivers, as a plot and as a sheet."""

from collections.abc import Sequence

from sepset._figures import figure, listed, quotable_slope, setting
from sepset.effects.record import Driver, Ranking
from sepset.view.chart import Estimate, Intervals, Row
from sepset.view.chart_words import INTERVALS_NOTE, Units, interval_words, signed
from sepset.view.sheet import Listing, Sheet

_MOST_PLOTTED = 20
_MOST_NAMED = 3
_ASSUMPTION = (
    "Each estimate is of changing that one column, and letting everything after it follow. It holds if no "
    "common cause is hidden."
)
_RESTS_ON = {
    "presumption": "a direction presumed from the names",
    "order": "its coming before the outcome",
    "direction": "the direction of an unsettled link",
}


def drivers_sheet(ranking: Ranking) -> Sheet:
    groups: dict[str, list[Driver]] = {"driver": [], "no effect shown": [], "cannot be told": []}
    for driver in ranking.drivers:
        groups[driver.verdict].append(driver)
    shown = plotted(ranking, _MOST_PLOTTED)
    unplotted = {verdict: [each for each in own if each not in shown] for verdict, own in groups.items()}
    listings = [
        _listing(ranking, "More drivers", "The interval of each excludes 0.", unplotted["driver"]),
        _listing(
            ranking,
            "Cannot be told",
            "These rows do not settle whether there is an effect.",
            unplotted["cannot be told"],
        ),
        _listing(
            ranking, "No effect shown", "A weak effect may still be there.", unplotted["no effect shown"]
        ),
        Listing(
            "Notes on the plot",
            "",
            ["Column", "Note"],
            [[each.cause, each.note] for each in shown if each.note],
        ),
    ]
    chart = drivers_chart(ranking, _MOST_PLOTTED)
    return Sheet(
        kind="Drivers",
        title=f"What drives {ranking.outcome}",
        paragraphs=[_lead(ranking.outcome, groups["driver"], groups["cannot be told"]), _ASSUMPTION],
        charts=[chart] if chart else [],
        listings=listings,
        warnings=ranking.warnings,
    )


def _lead(outcome: str, drivers: Sequence[Driver], untold: Sequence[Driver]) -> str:
    names = [driver.cause for driver in drivers]
    if not names:
        words = f"No column was shown to drive {outcome}."
    elif len(names) == 1:
        words = f"The one column that was shown to drive {outcome} is {names[0]}."
    else:
        words = f"The largest drivers of {outcome} are {listed(names[:_MOST_NAMED])}."
    if untold:
        words += f" For {listed([driver.cause for driver in untold], _MOST_NAMED)}, the rows cannot tell."
    return words


def plotted(ranking: Ranking, most: int) -> list[Driver]:
    """The drivers, and then as many as fit of the columns whose effect was measured and may be 0."""
    measured = [each for each in ranking.drivers if each.low is not None and each.low != each.high]
    ordered = [each for each in measured if each.verdict == "driver"]
    ordered += [each for each in measured if each.verdict == "no effect shown"]
    return ordered[:most]


def drivers_chart(ranking: Ranking, most: int) -> Intervals | None:
    shown = plotted(ranking, most)
    if not shown:
        return None
    units = _units(ranking)
    rows = [
        Row(each.cause, _estimate(each, units), _compared(each, units), bool(each.rests_on)) for each in shown
    ]
    notes = [INTERVALS_NOTE]
    if reasons := [words for key, words in _RESTS_ON.items() if any(each.rests_on == key for each in shown)]:
        notes.append(f"A hollow dot rests on {', or on '.join(reasons)}.")
    drivers = sum(each.verdict == "driver" for each in ranking.drivers)
    if drivers > most:
        notes.append(f"These are the first {most} of {drivers:,} drivers.")
    if untold := [each.cause for each in ranking.drivers if each.verdict == "cannot be told"]:
        notes.append(f"Cannot be told: {listed(untold, _MOST_NAMED)}.")
    return Intervals(f"Total effect on {ranking.outcome}", units.axis, rows, " ".join(notes))


def _units(ranking: Ranking) -> Units:
    return Units(ranking.outcome, ranking.level, ranking.logged)


def _estimate(driver: Driver, units: Units) -> Estimate:
    assert driver.estimate is not None and driver.low is not None and driver.high is not None
    return units.of(driver.estimate, (driver.low, driver.high))


def _compared(driver: Driver, units: Units) -> str:
    if driver.start is None or driver.end is None:
        return ""
    words = f"from {setting(driver.start, driver.end)} to {setting(driver.end, driver.start)}"
    slope = quotable_slope(driver.per_unit, units.level)
    is_one_unit = isinstance(driver.start, str) or driver.end == driver.start + 1
    if slope is not None and driver.verdict == "driver" and not is_one_unit:
        words += f" ({figure(units.scaled(slope), signed=True).replace('-', '−')} per unit)"
    return words


def _listing(ranking: Ranking, heading: str, note: str, drivers: Sequence[Driver]) -> Listing:
    units, rows = _units(ranking), []
    for driver in drivers:
        numbers = ["", ""]
        if driver.estimate is not None and driver.low is not None:
            estimate = _estimate(driver, units)
            numbers = [signed(estimate), interval_words(estimate)]
        remark = driver.note or (f"It rests on {_RESTS_ON[driver.rests_on]}." if driver.rests_on else "")
        rows.append([driver.cause, _compared(driver, units), *numbers, remark])
    return Listing(heading, note, ["Column", "Change", "Effect", "95% interval", "Note"], rows)
