"""Dates and times that a statistical package keeps as numbers, counted from a day of its own."""

import re
from typing import NamedTuple

import numpy as np

from sepset.data.remarks import Remarks
from sepset.data.source import Stamps

_DAY = 86_400
_FIRST, _END = np.datetime64("0001", "us"), np.datetime64("10000", "us")
_MOST_YEARS = 20_000  # from an epoch; a count within it cannot overflow
# The years with a leap second just before their January, and just before their July.
_JANUARIES = (*range(1973, 1981), 1988, 1990, 1991, 1996, 1999, 2006, 2009, 2017)
_JULYS = (1972, 1981, 1982, 1983, 1985, 1992, 1993, 1994, 1997, 2012, 2015)
_LEAP_SECONDS = np.sort(np.array([*map(str, _JANUARIES), *(f"{year}-07" for year in _JULYS)], "M8[us]"))


class Count(NamedTuple):
    """What a column's numbers count: one of `seconds`, `months` and `weeks` is the length of a step."""

    epoch: str | None  # None for the time since midnight
    seconds: float = 0
    months: int = 0
    weeks: int = 0  # Stata's: each year has 52, and the last takes the days that are left
    leaps: bool = False  # whether leap seconds are counted


R_DAYS, R_SECONDS, CLOCK = Count("1970-01-01", _DAY), Count("1970-01-01", 1), Count(None, 1)

# By package, a pattern for display formats. Durations and plain years stay numbers, so they are not here.
Formats = dict[str, Count]
STATA: Formats = {
    r"%-?t?d.*": Count("1960-01-01", _DAY),
    r"%-?tc.*": Count("1960-01-01", 0.001),
    r"%-?tC.*": Count("1960-01-01", 0.001, leaps=True),
    r"%-?tw.*": Count("1960-01-01", weeks=1),
    r"%-?tm.*": Count("1960-01-01", months=1),
    r"%-?tq.*": Count("1960-01-01", months=3),
    r"%-?th.*": Count("1960-01-01", months=6),
}
SPSS: Formats = {
    r"([AEJS]?DATE|QYR|MOYR|WKYR|DATETIME|YMDHMS)[\d.]*": Count("1582-10-14", 1),
    r"TIME[\d.]*": CLOCK,
}
SAS: Formats = {
    r"(?i)(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC|WEEKV)|(E|B|IS)8601(D[NTXZ]|LX)"
    r"|NLDATM[A-Z]*|EURDFDT)[\d.]*": Count("1960-01-01", 1),
    r"(?i)(DATE|DAY|DOWNAME|JULDAY|JULIAN|MONNAME|MONTH|MONYY|QTRR?|WEEK(DAT[EX]|DAY|[UVW])|WORDDAT[EX]|YEAR"
    r"|YYMON|YYWEEK[UVW]|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(E|B|IS)8601DA|NLDATE[A-Z]*"
    r"|EURDF(DD|DE|DN|DWN|MN|MY|WDX|WKX)|MINGUO|NENGO)[\d.]*": Count("1960-01-01", _DAY),
    r"(?i)(TIME|TIMEAMPM|TOD|HHMM|(E|B|IS)8601(T[MXZ]|LZ)|NLTIME|NLTIMAP)[\d.]*": CLOCK,
}


def count_for(display_format: str, formats: Formats) -> Count | None:
    return next((count for pattern, count in formats.items() if re.fullmatch(pattern, display_format)), None)


def stamps_from(name: str, values: np.ndarray, count: Count, remarks: Remarks) -> Stamps | np.ndarray:
    """The dates or times of day that the numbers stand for. Times that pass a day are left as seconds."""
    values = values.astype(np.float64)
    if 0 < count.seconds <= 1:
        seconds = values * count.seconds
        if not ((seconds < 0) | (seconds >= _DAY)).any():  # all on the epoch's own day
            return Stamps((seconds * 1e6).round().astype("m8[us]").astype("m8[ns]"))
    if count.epoch is None:
        return values
    steps_a_year = 366 * _DAY / count.seconds if count.seconds else 52
    steps = np.where(abs(values) < _MOST_YEARS * steps_a_year / (count.months or 1), values, np.nan)
    stamps = _after(np.datetime64(count.epoch, "us"), steps, count)
    stamps[(stamps < _FIRST) | (stamps >= _END)] = np.datetime64("NaT", "us")
    if lost := np.count_nonzero(np.isnat(stamps) & np.isfinite(values)):
        fault = "A date outside the years 1 to 9999 is read as missing in"
        remarks.add("impossible-dates", fault, name, detail=f"{lost:,} of its cells")
    return Stamps(stamps)


def _after(epoch: np.datetime64, steps: np.ndarray, count: Count) -> np.ndarray:
    if count.months:
        return (epoch.astype("M8[M]") + (np.floor(steps) * count.months).astype("m8[M]")).astype("M8[us]")
    if count.weeks:
        years, weeks = np.divmod(np.floor(steps), 52)
        return (epoch.astype("M8[Y]") + years.astype("m8[Y]")).astype("M8[us]") + (7 * weeks).astype("m8[D]")
    # Whole seconds go apart, since a float cannot hold every microsecond since 1582.
    whole, part = np.divmod(steps * count.seconds, 1)
    stamps = epoch + whole.astype("m8[s]") + (part * 1e3).round().astype("m8[ms]")
    if count.leaps:
        counted_at = _LEAP_SECONDS + np.arange(1, len(_LEAP_SECONDS) + 1).astype("m8[s]")
        stamps -= np.searchsorted(counted_at, stamps, "right").astype("m8[s]")
    return stamps
