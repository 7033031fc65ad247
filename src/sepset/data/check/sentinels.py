"""Numbers that stand for no answer, such as -9, or 998 and 999, and how sure the values alone can make us.

A code is sure where three things meet: surveys use such a value, it stands apart from the others, and more
cases hold it than the tail of a real quantity could. The constants were tuned on the tables of Rdatasets.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sepset.data.source import spell

MOST_CODES = 8  # at one end of one column
LEAST_OTHERS = 10  # cases
# The chance that a real quantity looks so, below which a code is sure, or worth a warning.
SURE, POSSIBLE = 1e-3, 2e-2
FEW_COLUMNS = 20  # past this many, those chances are shared among the columns
# The gap between a code and the other values, over their range.
SURE_GAP, POSSIBLE_GAP, REMOTE_GAP = 0.25, 0.1, 4
DOSE_STEP = 10  # the same, for a few values that may be doses
ZERO_GAP = 4  # standard deviations of the other values
# Of the cases. A value that more of them hold is a state, as "never" is, more often than a code.
MOST_SHARE, MOST_SHARE_IF_FAR = 1 / 3, 0.8
MOST_ENDING_IN_NINE = 0.4  # of the other cases; more, and they are prices

LEAST_SHARING = 2  # columns

_USUAL = re.compile(r"9+[4-9]|9{3,}\d|9*(66|77|88)|([678])\2{2,}|9+\.9+|9{3,}\.\d+|[7-9]")
# What programs fill a gap with: the ends of the integer types, and floats beyond any measurement.
_INTEGER_LIMITS = frozenset(2**bits - less for bits in (15, 16, 31, 32) for less in (0, 1))
_LEAST_FILL = 1e20


class Tally(NamedTuple):
    """A column's distinct values in order, and the cases that hold each."""

    values: np.ndarray
    cases: np.ndarray


class Suspects(NamedTuple):
    """A run of values at one end of a column."""

    codes: tuple[float, ...]
    chance: float  # that the tail of a real quantity would look so
    may_be_real: bool  # whatever the chance
    beside_a_scale: bool  # whether the other values count up from 0 or 1, and these are a minority


class Codes(NamedTuple):
    sure: list[float]
    possible: list[float]


def tally(values: np.ndarray, counts: np.ndarray | None) -> Tally:
    present = ~np.isnan(values)
    if counts is None:
        return Tally(*np.unique(values[present], return_counts=True))
    distinct, codes = np.unique(values[present], return_inverse=True)
    return Tally(distinct, np.bincount(codes, counts[present]))


def spell_code(value: float) -> str:
    """A code as it was typed, though single precision may have turned 99.9 into 99.90000153."""
    return spell(value if value == int(value) else float(f"{value:.7g}"))


@lru_cache(maxsize=4096)
def is_usual_code(value: float) -> bool:
    """Whether this value often means missing: 9, 99, 998, 7777, 32767, or a small negative number."""
    if abs(value) in _INTEGER_LIMITS or abs(value) >= _LEAST_FILL:
        return True
    return (-9 <= value < 0 and value == int(value)) or bool(_USUAL.fullmatch(spell_code(abs(value))))


def find_codes(tallies: Iterable[tuple[str, Tally]], columns: int) -> dict[str, Codes]:
    """The codes of each column that has any. `columns` is the width of the whole table."""
    suspects = {name: ends for name, found in tallies if any(ends := _suspects(found))}
    share = min(1.0, FEW_COLUMNS / columns)
    known = _known_codes(suspects, SURE * share)
    shared = _shared_codes(suspects, SURE * share)
    found = {}
    for name, ends in suspects.items():
        sure: list[float] = []
        possible: list[float] = []
        for runs in ends:
            for run in runs:
                is_known = known.issuperset(run.codes)
                stands_alone = not run.may_be_real and run.chance < (POSSIBLE if is_known else SURE * share)
                is_odd_negative = is_known and run.codes[0] < 0 and not is_usual_code(run.codes[0])
                is_shared = run.beside_a_scale and run.chance < POSSIBLE and shared.issuperset(run.codes)
                if stands_alone or is_odd_negative or is_shared:
                    sure += run.codes
                elif run.chance < POSSIBLE * share:
                    possible += run.codes
        if sure or possible:
            found[name] = Codes(sorted(set(sure)), sorted(set(possible) - set(sure)))
    return found


def _known_codes(suspects: dict[str, list[list[Suspects]]], bar: float) -> set[float]:
    """The codes that some column is sure of, and negative values that stand apart in several, as -200 may."""
    known: set[float] = set()
    seen: set[float] = set()
    for ends in suspects.values():
        runs = [run for end in ends for run in end if run.chance < bar]
        known.update(code for run in runs if not run.may_be_real for code in run.codes)
        negative = {code for run in runs for code in run.codes if code < 0 and not is_usual_code(code)}
        known |= negative & seen
        seen |= negative
    return known


def _shared_codes(suspects: dict[str, list[list[Suspects]]], bar: float) -> set[float]:
    """The values that stand apart from the scales of several columns, as 8 does from items of 1 to 5."""
    columns: Counter[float] = Counter()
    for ends in suspects.values():
        runs = [run for end in ends for run in end if run.beside_a_scale and run.chance < bar]
        columns.update({code for run in runs for code in run.codes})
    return {code for code, count in columns.items() if count >= LEAST_SHARING}


def _suspects(column: Tally) -> list[list[Suspects]]:
    """For the low end and the high end, the runs of outermost values that could be codes."""
    values, cases = column
    low = _usual_run(values[:MOST_CODES].tolist(), negative=True)
    high = _usual_run(values[::-1][:MOST_CODES].tolist(), negative=False)
    ends = []
    for sign, size, other_end in ((1, low, high), (-1, high, low)):
        inward = Tally(values[::sign], cases[::sign])
        if size:
            ends.append(list(_usual_suspects(inward, size, other_end)))
        else:
            ends.append(list(_unusual_suspects(inward, other_end)))
    return ends


def _usual_run(outermost: list[float], negative: bool) -> int:
    """How many of these values in a row are usual codes. A 7 is one only beneath an 8 or a 9."""
    if not negative and outermost[0] < 8:
        return 0
    for size, value in enumerate(outermost):
        if (value < 0) != negative or not is_usual_code(value):
            return size
    return len(outermost)


def _others(column: Tally, size: int, other_end: int) -> Tally | None:
    """The values inside the first `size`, less the other end's codes, if enough are left to judge by."""
    values, cases = column.values[size:], column.cases[size:]
    for cut in range(other_end, 0, -1):
        kept = len(values) - cut
        if kept >= 2 and abs(values[kept] - values[kept - 1]) > SURE_GAP * abs(values[kept - 1] - values[0]):
            values, cases = values[:kept], cases[:kept]
            break
    return Tally(values, cases) if len(values) >= 2 and cases.sum() >= LEAST_OTHERS else None


def _usual_suspects(column: Tally, longest: int, other_end: int) -> Iterator[Suspects]:
    """`column` runs inward from the end that is in question."""
    start = 0  # of the values that no shorter run has
    for size in range(1, longest + 1):
        if (others := _others(column, size, other_end)) is None:
            return
        codes = Tally(column.values[:size], column.cases[:size])
        # 999 says nothing of a 77 beneath it, so the innermost codes must make their own case.
        digits = np.floor(np.log10(abs(codes.values))) + 1
        own = (digits == digits[-1]) & (np.arange(size) >= start)
        inner = Tally(codes.values[own], codes.cases[own])
        if not _stand_apart(inner, others):
            continue
        gap, span = _gap_and_span(inner, others)
        chance = _chance_of_shape(int(digits[-1])) * _chance_of_heap(inner, others)
        if not _are_the_only_negatives(inner, others):
            chance *= (span / (span + gap)) ** 2  # as for a tail with a finite variance
        if chance < POSSIBLE:
            start = size
            may_be_real = _may_be_real(codes, others)
            yield Suspects(tuple(codes.values.tolist()), chance, may_be_real, _beside_a_scale(codes, others))


def _gap_and_span(codes: Tally, others: Tally) -> tuple[float, float]:
    """How far the codes lie from the other values, and the range of those."""
    return abs(others.values[0] - codes.values[-1]), abs(others.values[-1] - others.values[0])


def _are_the_only_negatives(codes: Tally, others: Tally) -> bool:
    return bool(codes.values[-1] < 0 <= others.values[0])


def _stand_apart(codes: Tally, others: Tally) -> bool:
    """Whether the values are neither the next steps of a scale, nor a stray case, nor prices."""
    gap, span = _gap_and_span(codes, others)
    last = codes.values[-1]
    if not _are_the_only_negatives(codes, others) and gap < max(
        POSSIBLE_GAP * span, 1.5 * _step(others.values)
    ):
        return False
    if len(others.values) <= MOST_CODES and -codes.values[0] == others.values[-1]:  # as in -2, -1, 1, 2
        return False
    if codes.values[0] == 8 and (gap < 3 or others.values[-1] != 1):  # a count may well jump to 8
        return False
    if last > -10 and others.values[0] < 0 and gap < span / 2:  # a scale from -10 to 10 may have holes
        return False
    if codes.values[0] in (94, 95, 96) and gap < REMOTE_GAP * span:  # else codes only beneath 97 to 99
        return False
    if abs(last) >= _LEAST_FILL and codes.cases[-1] == 1:  # physics has such numbers, but they do not repeat
        return False
    if codes.cases.sum() == 1 and (abs(last) < 10 or gap < REMOTE_GAP * span):
        return False
    if len(codes.values) > 1 and codes.cases[-1] == 1 and abs(last - codes.values[-2]) > 2:
        return False
    return _is_scale(others) if 0 < last < 10 else not _are_prices(others)


def _may_be_real(codes: Tally, others: Tally) -> bool:
    """Whether real quantities are known to look like this, however unlikely that is by chance."""
    gap, span = _gap_and_span(codes, others)
    first, last = codes.values[0], codes.values[-1]
    share = codes.cases.sum() / (codes.cases.sum() + others.cases.sum())
    if share > (MOST_SHARE_IF_FAR if gap > span and abs(last) >= 10 else MOST_SHARE):
        return True
    if _are_the_only_negatives(codes, others):  # but for -1, -7, -8 and -9, the bottom of a centred scale
        return bool(others.values[0] == 0 and first > -7 and last != -1)
    like_a_price = last > 0 and (_step(others.values) % 5 == 0 or last % 1 > 0.985)
    return bool(first == 8 or gap < (REMOTE_GAP if like_a_price else SURE_GAP) * span)


def _chance_of_shape(digits: int) -> float:
    """That a value of this many digits happens to be a usual code."""
    return 0.3 if digits == 1 else 5.0 / 10**digits


def _chance_of_heap(codes: Tally, others: Tally) -> float:
    """That so many cases fall on the codes and none between them and the others, if the tail only thins."""
    values = np.concatenate([codes.values, others.values])
    nearest = others.values[1] if others.values[0] == 0 else others.values[0]  # a heap at 0 is natural
    slots = abs(nearest - codes.values[0]) / _step(values) - (others.values[0] == 0)
    if slots <= len(codes.values):
        return 1.0
    repeats = 1.0
    if abs(others.values[-1] - others.values[0]) > 2 * len(others.values) * _step(others.values):
        repeats = float(np.median(others.cases))  # scattered values that all repeat describe groups of rows
    return float((len(codes.values) / slots) ** max(codes.cases.sum() / repeats - 1, 0))


def _step(values: np.ndarray) -> float:
    """The spacing of the grid that the values lie on."""
    steps = abs(np.diff(values))
    if (steps == np.floor(steps)).all() and steps.max() < 2**53:
        return float(np.gcd.reduce(steps.astype(np.int64)))
    return float(steps.min())


def _is_scale(others: Tally) -> bool:
    """Whether the values count up from 0 or 1 with none left out."""
    return others.values.min() in (0, 1) and bool((abs(np.diff(others.values)) == 1).all())


def _beside_a_scale(codes: Tally, others: Tally) -> bool:
    return _is_scale(others) and bool(codes.cases.sum() < others.cases.sum())


def _are_prices(others: Tally) -> bool:
    magnitudes = abs(others.values)
    nines = (np.floor(magnitudes) % 10 == 9) | (magnitudes % 1 > 0.985)
    return bool(others.cases[nines].sum() > MOST_ENDING_IN_NINE * others.cases.sum())


def _unusual_suspects(column: Tally, other_end: int) -> Iterator[Suspects]:
    """Whole numbers that repeat far from the rest, such as 0 among weights. They may be real."""
    for size in range(1, min(MOST_CODES, len(column.values)) + 1):
        last = column.values[size - 1]
        if column.cases[size - 1] < 2 or last != np.floor(last):
            return
        if column.cases[:size].sum() > MOST_SHARE * column.cases.sum():
            return
        if (others := _others(column, size, other_end)) is None:
            return
        codes = Tally(column.values[:size], column.cases[:size])
        gap, span = _gap_and_span(codes, others)
        if size == 1 and last < 0 and _is_scale(others):
            apart = gap > span
        elif size == 1 and last <= 0 < others.values[0] and len(others.values) > MOST_CODES:
            apart = last < 0 or gap > ZERO_GAP * _spread(others)
        else:
            least = REMOTE_GAP if len(others.values) > MOST_CODES else DOSE_STEP
            if _is_scale(others):
                least = REMOTE_GAP
            apart = gap > max(least * span, 10 * abs(last - codes.values[0]), 10)
        if apart:
            chance = _chance_of_heap(codes, others) * (span / (span + gap)) ** 2
            yield Suspects(tuple(codes.values.tolist()), chance, True, _beside_a_scale(codes, others))


def _spread(column: Tally) -> float:
    unit, shares = abs(column.values).max(), column.cases / column.cases.sum()
    values = column.values / unit  # squares of the user's units could overflow
    return float(unit * np.sqrt((values - values @ shares) ** 2 @ shares))
