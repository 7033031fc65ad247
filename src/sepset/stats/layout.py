"""A table of categories as counting reads it: in bitsets, and with repeated rows merged."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sepset._memory import require_memory
from sepset.data.table import GAP, Table

_MOST_BITSET_LEVELS = 12
_LEAST_ROWS_TO_MERGE = 10_000
_KEY_BITS, _SHORT_KEY_BITS = 62, 15


class Layout(NamedTuple):
    """The rows, in words of 64. Repeated rows may be merged: a word's rows each stand for `weights[word]`."""

    codes: np.ndarray  # variables by rows; GAP for a missing cell and for padding
    weights: np.ndarray
    levels: np.ndarray
    gaps: np.ndarray
    bits: np.ndarray  # levels by words: which rows have the level
    first_bits: np.ndarray  # per variable: its first row of `bits`, or -1 if it has too many levels
    rows: int


def build_layout(table: Table, variables: Sequence[int] | None = None) -> Layout:
    """A layout of every variable; or of just these, whose rows repeat far more often."""
    chosen = list(range(len(table.names)) if variables is None else variables)
    require_memory(4.0 * table.rows * len(chosen), "Counting this table", "Use fewer rows or columns.")
    columns: Iterator[tuple[int, np.ndarray]] = ((v, table.columns[v]) for v in chosen)
    weights, padding = np.ones(-(-table.rows // 64), np.int64), np.empty(0, np.intp)
    if variables is not None or table.counts is not None or _merging_pays(table, chosen):
        keys, repeats = _distinct_rows(table, chosen, slice(None))
        rows, weights = _by_weight(repeats)
        columns, padding = _decoded(table, chosen, [key[rows] for key in keys]), np.flatnonzero(rows < 0)
    # Untouched pages cost nothing, so the other variables keep their rows and every index stays as it is.
    codes = np.empty((len(table.names), 64 * len(weights)), np.int16)
    widths = np.zeros(len(table.names), np.int64)
    widths[chosen] = np.where(table.levels[chosen] <= _MOST_BITSET_LEVELS, table.levels[chosen], 0)
    first_bits = np.where(widths > 0, np.cumsum(widths) - widths, -1)
    bits = np.empty((widths.sum(), len(weights)), np.uint64)
    levels = np.arange(_MOST_BITSET_LEVELS, dtype=np.int16)[:, None]
    for v, values in columns:
        column, first, width = codes[v], first_bits[v], widths[v]
        column[: len(values)] = values
        column[len(values) :] = column[padding] = GAP
        matches = column == levels[:width]
        bits[first : first + width] = np.packbits(matches, axis=1, bitorder="little").view(np.uint64)
    return Layout(codes, weights, table.levels, table.gaps, bits, first_bits, table.cases)


def _merging_pays(table: Table, variables: list[int]) -> bool:
    if table.rows < _LEAST_ROWS_TO_MERGE:
        return False
    if np.log2(table.levels).sum() < _KEY_BITS:  # one cheap sort, which repays itself even if no row repeats
        return True
    if table.rows < 10 * _LEAST_ROWS_TO_MERGE:
        return False
    repeats = _distinct_rows(table, variables, slice(None, None, table.rows // 8192))[1]
    return bool(len(repeats) < 0.9 * repeats.sum())


def _by_weight(repeats: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows, with -1 for padding, and the words' weights. A row that occurs 5 times has weights 1 and 4."""
    planes = [np.flatnonzero(repeats & (1 << bit) > 0) for bit in range(int(repeats.max()).bit_length())]
    words = [-(-len(plane) // 64) for plane in planes]
    padded = [part for plane in planes for part in (plane, np.full(-len(plane) % 64, -1))]
    return np.concatenate(padded), np.repeat(1 << np.arange(len(planes)), words)


def _digits(table: Table, variables: list[int], bits: int) -> list[list[tuple[int, int]]]:
    """The variables with their radixes, in runs that each fit in a number of so many bits."""
    runs: list[list[tuple[int, int]]] = []
    span = math.inf
    for v, radix in zip(variables, (table.levels + (table.gaps > 0))[variables].tolist()):
        span *= radix
        if span >= 1 << bits:
            runs.append([])
            span = radix
        runs[-1].append((v, radix))
    return runs


def _key(table: Table, variables: list[int], rows: slice) -> np.ndarray:
    """Each row as one number. A few columns at a time are joined in short integers, which move faster."""
    key = np.zeros(len(range(table.rows)[rows]), np.int64)
    for run in _digits(table, variables, _SHORT_KEY_BITS):
        short = np.zeros(len(key), np.int16)
        for v, radix in run:
            short *= radix
            short += table.columns[v][rows]
            if table.gaps[v]:
                short -= GAP
        key *= math.prod(radix for _, radix in run)
        key += short
    return key


def _decoded(table: Table, variables: list[int], keys: list[np.ndarray]) -> Iterator[tuple[int, np.ndarray]]:
    """The columns that these keys were made of."""
    for key, digits in zip(keys, _digits(table, variables, _KEY_BITS)):
        for run in reversed(_digits(table, [v for v, _ in digits], _SHORT_KEY_BITS)):
            key, short = _last_digit(key, math.prod(radix for _, radix in run))
            for v, radix in reversed(run):
                short, codes = _last_digit(short, radix)
                yield v, codes + GAP if table.gaps[v] else codes


def _last_digit(numbers: np.ndarray, radix: int) -> tuple[np.ndarray, np.ndarray]:
    rest = numbers // radix  # vectorised, unlike np.divmod
    return rest, (numbers - rest * radix).astype(np.int16, copy=False)


def _distinct_rows(table: Table, variables: list[int], rows: slice) -> tuple[list[np.ndarray], np.ndarray]:
    """The keys of the distinct rows, sorted so that like rows share words, and how often each occurs."""
    keys = [_key(table, [v for v, _ in run], rows) for run in _digits(table, variables, _KEY_BITS)]
    counts = None if table.counts is None else table.counts[rows]
    if len(keys) == 1 and keys[0].max() <= 4 * len(keys[0]):  # few enough to tally without sorting
        repeats = np.bincount(keys[0], counts).astype(np.int64)
        return [np.flatnonzero(repeats)], repeats[repeats > 0]
    if len(keys) == 1 and counts is None:
        keys[0].sort()
    else:
        order = np.lexsort(keys[::-1])
        keys, counts = [key[order] for key in keys], None if counts is None else counts[order]
    differs = np.logical_or.reduce([key[1:] != key[:-1] for key in keys])
    firsts = np.flatnonzero(np.append(True, differs))
    repeats = np.diff(firsts, append=len(keys[0])) if counts is None else np.add.reduceat(counts, firsts)
    return [key[firsts] for key in keys], repeats
