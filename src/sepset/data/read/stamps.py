"""Dates and times of day, however they are typed or spelled."""

import datetime
import functools
import re
from collections.abc import Iterable

import numpy as np

from sepset._errors import InputError
from sepset.data.read.cells import count_levels
from sepset.data.read.gaps import is_number_gap
from sepset.data.source import RawColumn, Stamps, Words

Parts = dict[str, str]

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {"sept": 9} | {
    name: number for number, month in enumerate(_MONTHS.split(), 1) for name in (month, month[:3])
}
_PIECES = {
    "Y": r"(?P<year>[12]\d{3})",
    "X": r"(?P<year>[12]\d{3}|\d\d)",
    "M": r"(?P<month>\d\d?)",
    "N": rf"(?P<name>{'|'.join(_MONTH_NUMBERS)})\.?",
    "D": r"(?P<day>\d\d?)(st|nd|rd|th|\.)?",
    "Q": r"q(?P<quarter>[1-4])",
    "W": r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?",
    "T": r"(?P<hour>[012]?\d)[:.](?P<minute>[0-5]\d)([:.](?P<second>[0-5]\d([.,]\d+)?))? ?"
    r"((?P<half>[ap])\.?m\.?)? ?(z|utc|gmt|(?P<zone>[a-z]{1,3}t))? ?(?P<offset>[+-]\d\d?(:?\d\d)?)?",
    "_": r"[-/. ]",
}
_AT = r"((,? +| at |[t:])T)?"
# Each capital stands for one of the pieces above. Words are matched in lower case.
_SPELLINGS = (
    rf"WY[-/.]M[-/.]D{_AT}",
    rf"W(?P<first>\d\d?)[-/.](?P<other>\d\d?)[-/.]X{_AT}",
    rf"WD_?N,?_?X{_AT}",
    rf"WN_+D,?_X{_AT}",
    rf"Y_?N_?D{_AT}",
    r"WN +D T ?Y",
    r"Y年M月(D日)?( ?T)?",
    r"Y([-/](?=\d\d)|m)M",
    r"M/Y",
    r"N,?_?Y",
    r"N[- ]'?(?P<year>\d\d)",
    r"Y_?N",
    r"Y[-/: ]?Q",
    r"Q[-/ ]?Y",
    r"Y-?w(?P<week>\d\d?)",
    r"(?=\d\d?:|\d\d\.\d\d\.)T",
)
_DILUTION = re.compile(r"1:\d+")
_EPOCH = datetime.date(1970, 1, 1).toordinal()
_REMEDY = "Write the dates year first, as in 2020-03-01."


def stamps_of(raw: RawColumn, name: str = "", local: bool = False) -> np.ndarray | None:
    """A column's dates as datetime64[ns], or its times of day as timedelta64[ns]; else None.

    A gap is NaT. A month, a quarter or a week is its first day. `name` is for the error messages.
    With `local`, times in a zone are as its clock showed them, so an hour may repeat in autumn.
    """
    if isinstance(raw, Stamps):
        return _in_nanoseconds(raw.local if local and raw.local is not None else raw.values, name)
    if isinstance(raw, np.ndarray):
        return _packed_dates(raw)
    if not isinstance(raw, Words):
        return None
    counts = count_levels(raw.codes, len(raw.words))
    words = [word for word, count in zip(raw.words, counts) if count and not is_number_gap(word)]
    if not words:
        return None if raw.numbers is None else _packed_dates(raw.numbers)
    if not are_stamps(words):
        return None
    if raw.numbers is not None and len(strays := raw.numbers[~np.isnan(raw.numbers)]):
        raise _not_a_date(name, f"{strays[0]:g}")
    values = _parse(words, name, local)
    position = {word: i for i, word in enumerate(words)}
    where = np.array([*(position.get(word, -1) for word in raw.words), -1])[raw.codes]
    return np.append(values, np.array("NaT", values.dtype))[where]


def are_stamps(words: list[str]) -> bool:
    """Whether most of these distinct words spell dates or times. 1:10, 1:20 and 1:40 are dilutions."""
    sample = words[:: 1 + len(words) // 50]
    numbered = [word for word in sample if any(map(str.isdigit, word))]
    if len(numbered) < 0.8 * len(sample) or all(map(_DILUTION.fullmatch, numbered)):
        return False
    return sum(_parts(word) is not None for word in numbered) >= 0.8 * len(sample)


def in_zone(local: np.ndarray, utc: np.ndarray, zone: datetime.tzinfo | None = None) -> Stamps:
    """Stamps with a time zone. Daily ones keep their own clock; finer ones need one without summer time."""
    known = local[~np.isnat(local)]
    is_daily = len(np.unique(known - known.astype("M8[D]"))) <= 1
    return Stamps(local) if is_daily else Stamps(utc, local, zone)


@functools.cache
def _pattern(spelling: str) -> re.Pattern[str]:
    return re.compile(re.sub(f"[{''.join(_PIECES)}]", lambda piece: _PIECES[piece[0]], spelling))


def _parts(word: str) -> Parts | None:
    text = " ".join(word.lower().split())
    for spelling in _SPELLINGS:
        if match := _pattern(spelling).fullmatch(text):
            parts = {key: value for key, value in match.groupdict().items() if value}
            if int(parts.get("month", 1)) <= 12 or "day" in parts:  # 2019-20 is a season
                return parts
    return None


def _parse(words: list[str], name: str, local: bool) -> np.ndarray:
    parsed = []
    for word in words:
        if (parts := _parts(word)) is None:
            raise _not_a_date(name, word)
        parsed.append(parts)
    # 18.00.00 is a time of day, where 18.01.00 alone could be a date.
    dotted = all(re.fullmatch(r"[012]\d\.[0-5]\d\.[0-5]\d", word) for word in words)
    if dotted and any(word[3:5] == "00" for word in words):
        parsed = [dict(zip(("hour", "minute", "second"), word.split("."))) for word in words]
    clock = np.array(list(map(_nanoseconds, parsed)), "m8[ns]")
    if not any("year" in parts for parts in parsed):
        return clock
    if len(zones := {parts["zone"] for parts in parsed if "zone" in parts and "offset" not in parts}) > 1:
        raise InputError(
            f"Column {name!r} names several time zones ({', '.join(sorted(zones)).upper()}). Give the times "
            "in one zone, or with their offsets, as in 2020-03-01 14:00+01:00."
        )
    shown = _in_nanoseconds(_days(words, parsed, name), name) + clock
    offsets = np.array([_offset_minutes(parts.get("offset", "+0")) for parts in parsed], "m8[m]")
    return shown if local else in_zone(shown, shown - offsets).values


def _days(words: list[str], parsed: list[Parts], name: str) -> np.ndarray:
    """The days, read day first or month first, whichever the values allow."""
    readings = [[_day(parts, day_first) for parts in parsed] for day_first in (True, False)]
    valid = [days for days in readings if None not in days]
    if not valid:
        raise _not_a_date(name, words[min(readings, key=lambda days: days.count(None)).index(None)])
    if len(valid) == 2 and valid[0] != valid[1]:
        # The first of each month, and not the first twelve days of each January.
        valid = [days for days in valid if _is_monthly(filter(None, days))]
    if not valid:
        word = next(word for word, one, other in zip(words, *readings) if one != other)
        raise InputError(f"In column {name!r}, {word!r} may have its day or its month first. {_REMEDY}")
    return np.array([day.toordinal() - _EPOCH for day in valid[0] if day], "M8[D]")


def _is_monthly(days: Iterable[datetime.date]) -> bool:
    years, firsts = zip(*((day.year, day.day == 1) for day in days))
    return all(firsts) and len(set(years)) > 1


def _day(parts: Parts, day_first: bool) -> datetime.date | None:
    if "year" not in parts:
        return None
    year = int(parts["year"])
    year += 0 if year > 99 else 2000 if year < 69 else 1900
    month = _MONTH_NUMBERS.get(parts.get("name", "")) or int(parts.get("month", 1))
    month, day = month + 3 * (int(parts.get("quarter", 1)) - 1), int(parts.get("day", 1))
    if "first" in parts:
        day, month = (int(parts[key]) for key in (("first", "other") if day_first else ("other", "first")))
    try:
        if "week" in parts:
            return datetime.date.fromisocalendar(year, int(parts["week"]), 1)
        return datetime.date(year, month, day)
    except ValueError:
        return None


def _nanoseconds(parts: Parts) -> int:
    hour = int(parts.get("hour", 0))
    hour = hour % 12 + 12 * (parts["half"] == "p") if "half" in parts else hour
    second = float(parts.get("second", "0").replace(",", "."))
    return (60 * hour + int(parts.get("minute", 0))) * 60 * 10**9 + round(second * 1e9)


def _offset_minutes(offset: str) -> int:
    digits = offset[1:].replace(":", "")
    minutes = 60 * int(digits) if len(digits) <= 2 else 60 * int(digits[:-2]) + int(digits[-2:])
    return -minutes if offset[0] == "-" else minutes


def _packed_dates(values: np.ndarray) -> np.ndarray | None:
    """Numbers that all spell dates, as 20200131 or 202001 do. Years and other counts are not stamps."""
    present = values == values
    known = values[present]
    if not len(known) or values.dtype == bool or not 180001 <= known.min() <= known.max() <= 22001231:
        return None
    packed = np.where(present, values, known[0]).astype(np.int64)
    packed = packed * 100 + 1 if known.max() <= 220012 else packed
    year, month, day = packed // 10_000, packed // 100 % 100, packed % 100
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1).astype("m8[D]")
    valid = (year >= 1800) & (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
    if not valid.all() or (known != np.floor(known)).any():
        return None
    return np.where(present, days, np.datetime64("NaT", "D")).astype("M8[ns]")


def _in_nanoseconds(values: np.ndarray, name: str) -> np.ndarray:
    if values.dtype.kind == "m":
        return values.astype("m8[ns]")
    years = values[~np.isnat(values)].astype("M8[Y]").astype(np.int64) + 1970
    if len(years) and not 1678 <= years.min() <= years.max() <= 2261:
        raise InputError(
            f"Column {name!r} holds dates outside the years 1678 to 2261. Blank any that stand for "
            "missing, or give the time as a number, such as the year."
        )
    return values.astype("M8[ns]")


def _not_a_date(name: str, word: str) -> InputError:
    return InputError(
        f"Column {name!r} holds {word[:40]!r}, which is not a date like the others. Correct it. {_REMEDY}"
    )
