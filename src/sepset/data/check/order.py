"""The search order, which comes from the columns' values alone, and the copies that it brings together."""

import hashlib
import itertools
from collections import defaultdict

import numpy as np

from sepset.data.check.aside import Aside
from sepset.data.check.association import Tie
from sepset.data.check.choices import Choices
from sepset.data.check.column import Column
from sepset.data.read.cells import relabel
from sepset.data.remarks import Remarks

SAME_KURTOSIS = 1e-6  # as a ratio: closer values are a tie, since rounding could order them either way
SAME_PROJECTION = 1e-3
SAME_CELL = 1e-5  # in standard deviations


def order_numbers(
    columns: list[Column], center: np.ndarray, scale: np.ndarray, kurtosis: np.ndarray, projection: np.ndarray
) -> list[Tie]:
    """Group the columns that are affine copies of each other, and order the groups by their kurtosis."""
    order = np.argsort(kurtosis)
    tie = np.zeros(len(columns), np.int64)
    tie[order[1:]] = np.cumsum(np.diff(np.log(kurtosis[order])) > SAME_KURTOSIS)
    order = np.lexsort((projection, tie))
    close = (np.diff(tie[order]) == 0) & (np.diff(projection[order]) < SAME_PROJECTION)

    def standard(i: int) -> np.ndarray:
        return (columns[i].values - center[i]) / scale[i]

    groups: list[list[int]] = []
    first_candidate = 0
    for i, near in zip(order.tolist(), [False, *close.tolist()]):
        if not near:
            first_candidate = len(groups)
            groups.append([i])
            continue
        values = standard(i)
        for group in groups[first_candidate:]:
            if _same_but_for_sign(values, standard(group[0])):
                group.append(i)
                break
        else:
            groups.append([i])
    ties = itertools.groupby(groups, lambda group: tie[group[0]])
    return [[[columns[i] for i in sorted(group)] for group in tied] for _, tied in ties]


def _same_but_for_sign(a: np.ndarray, b: np.ndarray) -> bool:
    if not np.array_equal(np.isnan(a), np.isnan(b)):
        return False
    return not (abs(a - b) > SAME_CELL).any() or not (abs(a + b) > SAME_CELL).any()


def order_categories(columns: list[Column]) -> list[Tie]:
    """Group the columns that differ only in their labels, and order the groups by their counts."""
    by_counts = defaultdict(list)
    for column in columns:
        by_counts[column.levels, *sorted(column.counts or ())].append(column)
    ties = []
    for _, tied in sorted(by_counts.items()):
        by_pattern = defaultdict(list)
        for column in tied:
            by_pattern[_pattern(column) if len(tied) > 1 else b""].append(column)
        ties.append([by_pattern[pattern] for pattern in sorted(by_pattern)])
    return ties


def _pattern(column: Column) -> bytes:
    """A digest of the column with its levels numbered as they first appear."""
    codes = column.values
    if column.levels <= 12:
        first = np.array([np.argmax(codes == level) for level in range(column.levels)])
    else:
        first = np.unique(codes, return_index=True)[1][-column.levels :]
    return hashlib.sha256(relabel(codes, first.argsort().argsort().tolist()).tobytes()).digest()


def settle_copies(copies: list[Column], choices: Choices, keep: bool, remarks: Remarks) -> list[Column]:
    """Which of a group of copies, given in input order, stay in use."""
    needed = [column for column in copies if column.name in choices.protected]
    original = (needed or copies)[0]
    kept = [column for column in copies if keep or column is original or column in needed or column.forced]
    for column in copies:
        if column is original:
            continue
        column.note = f"a copy of {original.name!r}"
        detail = f"of {original.name!r}"
        if column in kept:
            remedy = "A copy hides its original's edges; drop one of each pair."
            remarks.add("copy-in-use", "Copies that stay in use", column.name, remedy, detail)
        else:
            column.aside = Aside.COPY
            remedy = "To keep the other instead, use drop= or --drop."
            remarks.add("copied-column", "Set aside as a copy", column.name, remedy, detail)
    return kept
