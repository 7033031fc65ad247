"""Values that stand apart and repeat, such as -9, or 998 and 999, which are often codes for missing."""

import re
from typing import NamedTuple

import numpy as np

from sepset.data.check.column import Column
from sepset.data.limits import FEW_LEVELS
from sepset.data.remarks import Remarks
from sepset.data.source import spell

FAR = 4  # standard deviations of the other values, between the nearest of them and the suspects
APART = 0.5  # enough for a usual code, or for a value that is far out in another column
FAR_LEVEL = 10  # for a category: times the range of its other levels
MOST_CODES = 8  # at one end of one column
_USUAL = re.compile(r"9+[4-9]|9*(66|77|88)|([678])\2{2,}|9+\.9+")


class _Suspects(NamedTuple):
    codes: tuple[float, ...]
    distance: float
    usual: bool


def is_usual_code(value: float) -> bool:
    """Whether surveys often use this value for missing: 99, 998, 7777, or a small negative number."""
    return (-9 <= value < 0 and value == int(value)) or bool(_USUAL.fullmatch(spell(abs(value))))


def note_sentinels(columns: list[Column], weights: np.ndarray | None, remarks: Remarks) -> None:
    """Warn of the likely codes in these number columns."""
    found = [(column.name, _suspects(*_tally(column.values, weights))) for column in columns]
    far = {code for _, ends in found for end in ends for s in end if s.distance > FAR for code in s.codes}
    for name, ends in found:
        codes: list[float] = []
        for end in ends:
            likely = (s for s in end if s.distance > (APART if s.usual or far - {0} >= {*s.codes} else FAR))
            codes += next((s.codes for s in likely), ())
        _note_codes(name, codes, remarks)


def note_odd_levels(name: str, distinct: np.ndarray, counts: list[int], remarks: Remarks) -> None:
    """Warn of levels that stand apart from a scale, like 8 and 9 beside 1 to 5."""
    codes: list[float] = []
    values, cases = distinct.astype(np.float64), np.array(counts)
    for sign in (1, -1):
        ordered, repeats = values[::sign], cases[::sign]
        for size in range(min(MOST_CODES, len(values) - 2), 0, -1):
            end, rest = ordered[:size], np.sort(ordered[size:])
            gap = abs(ordered[size] - end[-1])
            scale = rest[rest >= 0]  # the other end may have codes too
            scale = scale[: 1 + np.argmax(np.append(np.diff(scale) != 1, True))]
            beside_scale = len(scale) > 1 and scale[0] in (0, 1) and ordered[size] in scale[[0, -1]]
            if sign > 0:  # -2, -1, 1, 2 is a scale itself
                usual = gap > 1 and end[-1] < 0 and not np.array_equal(-end[::-1], rest)
                usual = usual and all(map(is_usual_code, end))
            else:
                usual = gap > 2 and is_usual_code(-end[0]) and end[0] >= 9
                usual = usual and all(value >= 7 and is_usual_code(-value) for value in end)
            remote = gap > FAR_LEVEL * max(np.ptp(rest), np.ptp(end))
            if size < repeats[:size].sum() < cases.sum() / 2 and (remote or (usual and beside_scale)):
                codes += end.tolist()
                break
    _note_codes(name, codes, remarks)


def _tally(values: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    present = ~np.isnan(values)
    if weights is None:
        return np.unique(values[present], return_counts=True)
    distinct, codes = np.unique(values[present], return_inverse=True)
    return distinct, np.bincount(codes, weights[present])


def _suspects(distinct: np.ndarray, counts: np.ndarray) -> list[list[_Suspects]]:
    """For each end of a column, the runs of its outermost values that could be codes, longest first."""
    ends = []
    next_step = np.diff(distinct).min() if len(distinct) > FEW_LEVELS else 0
    for sign in (1, -1):
        values, cases, runs = distinct[::sign], counts[::sign], []
        usual: list[bool] = []
        for size in range(1, min(MOST_CODES, len(values) - 2) + 1):
            usual.append(is_usual_code(float(values[size - 1])))
            if not (usual[-1] or cases[size - 1] > 1):
                break
            end, gap = values[:size], abs(values[size] - values[size - 1])
            if gap <= next_step or cases[size:].sum() < 10:
                continue
            is_usual = all(usual) and abs(end).min() > 9
            if cases[:size].sum() == size or not (all(usual) or np.ptp(end) < gap / 10):
                continue
            with np.errstate(all="ignore"):
                distance = float(1 / _spread((values[size:] - values[size]) / gap, cases[size:]))
            if sign > 0 and all(usual) and _below_positives(values, cases, size):
                distance, is_usual = max(distance, 2 * APART), True
            if np.isfinite(distance):
                runs.append(_Suspects(tuple(end.tolist()), distance, is_usual))
        ends.append(runs[::-1])
    return ends


def _below_positives(values: np.ndarray, cases: np.ndarray, size: int) -> bool:
    """Whether the first values are the only negative ones, and are not just the next step down."""
    step = np.median(np.diff(values[size : size + 10]))
    apart = values[size] - values[size - 1] > 1.5 * step
    return bool(values[size - 1] < 0 <= values[size] and apart and cases[:size].sum() > size + 1)


def _spread(values: np.ndarray, cases: np.ndarray) -> float:
    shares = cases / cases.sum()
    return np.sqrt((values - values @ shares) ** 2 @ shares)


def _note_codes(name: str, values: list[float], remarks: Remarks) -> None:
    if not values:
        return
    codes = list(map(spell, sorted(set(values))))
    listed = ", ".join(codes)
    fault = f"The value {listed} repeats" if len(codes) == 1 else f"The values {listed} repeat"
    remarks.add(
        "possible-code",
        f"{fault}, far from the others, in",
        name,
        f"If {'it means' if len(codes) == 1 else 'they mean'} missing, say so with missing=[{listed}] or "
        f"{' '.join(f'--missing={code}' for code in codes)}; for one column, missing={{NAME: [{listed}]}} "
        f"or --missing NAME={codes[0]}.",
    )
