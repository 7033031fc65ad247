"""An outcome's ranked drivers, for the terminal."""

import textwrap
from collections.abc import Sequence

from sepset._errors import printable
from sepset._figures import listed
from sepset.effects.record import Driver, Ranking
from sepset.view.chart_words import Units, change_words, interval_words, signed

_MOST_ROWS, _MOST_IDLE, _MOST_UNTOLD = 25, 20, 12
_WIDTH = 110
_MARKS = {
    "presumption": ("*", "presumes a direction from the columns' names"),
    "direction": ("~", "varies with the direction of an edge, and the interval spans the cases"),
}


def text(ranking: Ranking) -> str:
    units = Units(ranking.outcome, ranking.level, ranking.logged)
    drivers, idle, untold = (
        [each for each in ranking.drivers if each.verdict == verdict]
        for verdict in ("driver", "no effect shown", "cannot be told")
    )
    if drivers:
        lines = [
            f"What drives {ranking.outcome}: the {units.axis}, by every route.",
            "",
            *_table(drivers, units),
        ]
    else:
        lines = [f"No column was shown to drive {ranking.outcome}."]
    faint = [
        each for each in idle if each.low is not None and each.high is not None and each.low * each.high > 0
    ]
    idle = [each for each in idle if each not in faint]
    if faint:
        lines += ["", f"Faint signs, which among {len(ranking.drivers):,} columns may be chance:"]
        lines += [_aside(each._replace(note=""), units) for each in faint[:_MOST_UNTOLD]]
        idle = faint[_MOST_UNTOLD:] + idle
    if untold:
        lines += ["", "Cannot be told:", *(_aside(each, units) for each in untold[:_MOST_UNTOLD])]
        if untold[_MOST_UNTOLD:]:
            lines.append(f"  and {len(untold) - _MOST_UNTOLD:,} more")
    if idle:
        lines += [
            "",
            *textwrap.wrap(f"No effect shown: {listed([each.cause for each in idle], _MOST_IDLE)}.", _WIDTH),
        ]
    lines += ["", "Each holds if no common cause is hidden. `sepset effect` says more of one column."]
    return "\n".join(_ascii(printable(line)) for line in lines)


def _table(drivers: Sequence[Driver], units: Units) -> list[str]:
    rows = [("Column", "Change", "Effect", "95% interval", "")]
    for each in drivers[:_MOST_ROWS]:
        assert each.start is not None and each.end is not None
        mark = _MARKS[each.rests_on][0] if each.rests_on else ""
        change = _ascii(change_words(each.start, each.end))
        rows.append(
            (printable(each.cause), printable(change), *_numbers(each, units), f"{mark} {each.note}".strip())
        )
    widths = [max(len(row[i]) for row in rows) for i in range(4)]
    lines = [
        "  {:{w[0]}}  {:{w[1]}}  {:>{w[2]}}  {:{w[3]}}  {}".format(*row, w=widths).rstrip() for row in rows
    ]
    if drivers[_MOST_ROWS:]:
        lines.append(f"  and {len(drivers) - _MOST_ROWS:,} more")
    used = {each.rests_on for each in drivers[:_MOST_ROWS]}
    notes = [f"  {mark} It {words}." for key, (mark, words) in _MARKS.items() if key in used]
    return [*lines, "", *notes] if notes else lines


def _numbers(driver: Driver, units: Units) -> tuple[str, str]:
    assert driver.estimate is not None and driver.low is not None and driver.high is not None
    estimate = units.of(driver.estimate, (driver.low, driver.high))
    return signed(estimate), interval_words(estimate)


def _aside(driver: Driver, units: Units) -> str:
    if driver.estimate is None or driver.start is None or driver.end is None:
        return f"  {driver.cause}: {driver.note}"
    change = change_words(driver.start, driver.end)
    return f"  {driver.cause} ({change}): {_numbers(driver, units)[1]}. {driver.note}".rstrip()


def _ascii(words: str) -> str:
    """Not every terminal has the signs that a plot uses."""
    return words.replace(" → ", " to ").replace("−", "-")
