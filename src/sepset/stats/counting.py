"""Counting the cells of a contingency table, by bitsets or by rows. Both give the same counts."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from sepset._kernel import routine
from sepset._memory import require_memory
from sepset.data.table import GAP, Table

MOST_CELLS = 1 << 20  # in a dense table
_MOST_BITSET_LEVELS = 12
_MOST_STRATA = 1 << 12
_LEAST_ROWS_TO_MERGE = 10_000


class Layout(NamedTuple):
    """The rows, in words of 64. Repeated rows may be merged: a word's rows each stand for `weights[word]`."""

    codes: np.ndarray  # variables by rows; GAP for a missing cell and for padding
    weights: np.ndarray
    levels: np.ndarray
    gaps: np.ndarray
    bits: np.ndarray  # levels by words: which rows have the level
    first_bits: np.ndarray  # per variable: its first row of `bits`, or -1 if it has too many levels
    rows: int


class Strata(NamedTuple):
    """One thread's scratch: the rows split by the first d variables of the last table, for each depth d.

    A stratum lists only its non-empty words, so a rare one costs little and an empty one nothing.
    """

    order: np.ndarray  # the variables of the table to count; its last varies fastest
    held: np.ndarray  # the variables split by so far, then -1
    sizes: np.ndarray  # per depth: how many strata
    starts: np.ndarray  # per depth and stratum: its first entry, its cell and its total
    cells: np.ndarray
    totals: np.ndarray
    words: np.ndarray  # per depth and entry
    masks: np.ndarray
    per_row: np.ndarray  # two numbers per row
    counts: np.ndarray


def build_layout(table: Table, variables: Sequence[int] | None = None) -> Layout:
    """A layout of every variable; or of just these, whose rows repeat far more often."""
    chosen = np.arange(len(table.names)) if variables is None else np.array(variables)
    require_memory(4.0 * table.rows * len(chosen), "Counting this table", "Use fewer rows or columns.")
    rows: Any = slice(table.rows)
    weights = np.ones(-(-table.rows // 64), np.int64)
    filled: Any = rows
    if variables is not None or table.counts is not None or _merging_pays(table, chosen):
        rows, filled, weights = _merged_rows(*_distinct_rows(table, chosen, slice(None)))
    # Untouched pages cost nothing, so the other variables keep their rows and every index stays as it is.
    codes = np.empty((len(table.names), 64 * len(weights)), np.int16)
    widths = np.zeros(len(table.names), np.int64)
    widths[chosen] = table.levels[chosen] * (table.levels[chosen] <= _MOST_BITSET_LEVELS)
    first_bits = np.where(widths > 0, np.cumsum(widths) - widths, -1)
    bits = np.empty((widths.sum(), len(weights)), np.uint64)
    for variable, first, width in zip(chosen.tolist(), first_bits[chosen].tolist(), widths[chosen].tolist()):
        column = np.full(codes.shape[1], GAP, table.columns[variable].dtype)
        column[filled] = table.columns[variable][rows]
        codes[variable] = column
        matches = column == np.arange(width, dtype=column.dtype)[:, None]
        bits[first : first + width] = np.packbits(matches, axis=1, bitorder="little").view(np.uint64)
    return Layout(codes, weights, table.levels, table.gaps, bits, first_bits, table.cases)


def _merging_pays(table: Table, variables: np.ndarray) -> bool:
    if table.rows < _LEAST_ROWS_TO_MERGE:
        return False
    if np.log2(table.levels).sum() < 62:  # one cheap sort, which repays itself even if no row repeats
        return True
    if table.rows < 10 * _LEAST_ROWS_TO_MERGE:
        return False
    repeats = _distinct_rows(table, variables, slice(None, None, table.rows // 8192))[1]
    return bool(len(repeats) < 0.9 * repeats.sum())


def _merged_rows(rows: np.ndarray, repeats: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, their places and the words' weights. A row that occurs 5 times is in words of weight 1 and 4."""
    planes = [rows[repeats & (1 << bit) > 0] for bit in range(int(repeats.max()).bit_length())]
    words = np.array([-(-len(plane) // 64) for plane in planes])
    places = [np.arange(len(plane)) + start for plane, start in zip(planes, 64 * (np.cumsum(words) - words))]
    return np.concatenate(planes), np.concatenate(places), np.repeat(1 << np.arange(len(planes)), words)


def _distinct_rows(table: Table, variables: np.ndarray, rows: slice) -> tuple[np.ndarray, np.ndarray]:
    """One index for each distinct row, in sorted order so that like rows share words, and its count."""
    keys: list[np.ndarray] = []
    counts = None if table.counts is None else table.counts[rows]
    span = math.inf
    for variable, radix in zip(variables, (table.levels + (table.gaps > 0))[variables].tolist()):
        span *= radix
        if span >= 1 << 62:
            keys.append(table.columns[variable][rows].astype(np.int64))
            span = radix
        else:
            keys[-1] *= radix
            keys[-1] += table.columns[variable][rows]
    if len(keys) == 1 and span <= 4 * len(keys[0]):  # few enough to tally without sorting
        cells = keys[0] - keys[0].min()
        repeats = np.bincount(cells, counts).astype(np.int64)
        example = np.empty(len(repeats), np.int64)
        example[cells] = np.arange(len(cells))
        return example[repeats > 0], repeats[repeats > 0]
    order = np.argsort(keys[0]) if len(keys) == 1 else np.lexsort(keys[::-1])
    differs = np.logical_or.reduce([np.diff(key[order]) != 0 for key in keys])
    firsts = np.concatenate([[0], np.flatnonzero(differs) + 1])
    return order[firsts], np.diff(firsts, append=len(order)) if counts is None else np.add.reduceat(
        counts[order], firsts
    )


def new_strata(layout: Layout, variables: int) -> Strata:
    """Scratch for tables of up to this many variables."""
    rows, depths = layout.codes.shape[1], min(variables, _MOST_STRATA.bit_length())
    per_stratum = [np.zeros((depths, _MOST_STRATA + 1), np.int64) for _ in range(3)]
    words, masks = np.empty((depths, rows + 1), np.uint32), np.empty((depths, rows + 1), np.uint64)
    words[0, : rows // 64], masks[0, : rows // 64] = np.arange(rows // 64), np.iinfo(np.uint64).max
    starts, cells, totals = per_stratum
    starts[0, 1] = rows // 64
    order, held, sizes = np.zeros(variables, np.int64), np.full(depths + 1, -1), np.ones(depths, np.int64)
    index, counts = np.empty((2, rows), np.int32), np.empty(MOST_CELLS + 1, np.int64)
    return Strata(order, held, sizes, starts, cells, totals, words, masks, index, counts)


@intrinsic
def _popcount(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        count = builder.ctpop(args[0])
        # Empty assembly keeps the caller's loop scalar: vectorised, it gathers, at half the speed on Skylake.
        return builder.asm(count.callee.function_type, "", "=r,0", [count], side_effect=False)

    return types.int64(types.uint64), generate


@routine
def count_cells(layout: Layout, strata: Strata, variables: int) -> None:
    """Fill `strata.counts` with the table of `strata.order[:variables]`, over its complete rows."""
    cells, by_bits = 1, variables <= len(strata.sizes)
    for i in range(variables):
        by_bits &= layout.first_bits[strata.order[i]] >= 0 and cells <= _MOST_STRATA
        cells *= layout.levels[strata.order[i]]
    for cell in range(cells):
        strata.counts[cell] = 0
    last = strata.order[variables - 1]
    # Bitsets cost up to a step per cell and word; rows cost about a step each.
    if not by_bits or (cells > 256 and layout.levels[last] > 4):
        _count_by_rows(layout, strata, variables)
        return
    for depth in range(variables - 1):
        if strata.held[depth] != strata.order[depth]:
            _split(layout, strata, depth, strata.order[depth])
            strata.held[depth], strata.held[depth + 1] = strata.order[depth], -1
    _count_last(layout, strata, variables - 1, last)


@routine
def _split(layout: Layout, strata: Strata, depth: int, variable: int) -> None:
    words, masks, starts, below = strata.words, strata.masks, strata.starts, depth + 1
    levels = layout.levels[variable]
    out, size = np.uint64(0), 0
    for stratum in range(strata.sizes[depth]):
        for level in range(levels):
            bits, total = np.uint64(layout.first_bits[variable] + level), 0
            for entry in range(np.uint64(starts[depth, stratum]), np.uint64(starts[depth, stratum + 1])):
                word = words[depth, entry]
                mask = masks[depth, entry] & layout.bits[bits, word]
                words[below, out], masks[below, out] = word, mask
                out += np.uint64(mask != 0)
                total += _popcount(mask) * layout.weights[word]
            if total:
                strata.cells[below, size] = strata.cells[depth, stratum] * levels + level
                strata.totals[below, size] = total
                size += 1
                starts[below, size] = out
    strata.sizes[below] = size


@routine
def _count_last(layout: Layout, strata: Strata, depth: int, variable: int) -> None:
    words, masks, starts = strata.words, strata.masks, strata.starts
    levels = layout.levels[variable]
    by_subtraction = depth > 0 and layout.gaps[variable] == 0  # level 0 is what the others leave
    for stratum in range(strata.sizes[depth]):
        cell, left = strata.cells[depth, stratum] * levels, strata.totals[depth, stratum]
        for level in range(int(by_subtraction), levels):
            bits, total = np.uint64(layout.first_bits[variable] + level), 0
            for entry in range(np.uint64(starts[depth, stratum]), np.uint64(starts[depth, stratum + 1])):
                word = words[depth, entry]
                total += _popcount(masks[depth, entry] & layout.bits[bits, word]) * layout.weights[word]
            strata.counts[cell + level] = total
            left -= total
        if by_subtraction:
            strata.counts[cell] = left


@routine
def _count_by_rows(layout: Layout, strata: Strata, variables: int) -> None:
    index, rows = strata.per_row, layout.codes.shape[1]
    for row in range(rows):
        index[0, row] = 0
    for i in range(variables):
        variable = strata.order[i]
        levels = np.int32(layout.levels[variable])
        for row in range(rows):
            code = layout.codes[variable, row]
            index[0, row] = -1 if (code < 0) | (index[0, row] < 0) else index[0, row] * levels + code
    for row in range(rows):
        if index[0, row] >= 0:
            strata.counts[np.uint32(index[0, row])] += layout.weights[row >> 6]


@routine
def sort_complete_rows(
    layout: Layout, strata: Strata, x: int, y: int, z: np.ndarray, k: int
) -> tuple[int, int]:
    """Radix-sort the complete rows by Z. Return the row of `per_row` that lists them, and their number."""
    index, bins, codes = strata.per_row, strata.counts, layout.codes
    side = count = 0
    for row in range(codes.shape[1]):
        index[0, count] = row
        count += codes[x, row] >= 0 and codes[y, row] >= 0
    for i in range(k):
        variable = z[i]
        for level in range(layout.levels[variable] + 1):
            bins[level] = 0
        for j in range(count):
            bins[codes[variable, index[side, j]] + 1] += 1
        bins[0] = 0  # these were the gaps
        for level in range(layout.levels[variable]):
            bins[level + 1] += bins[level]
        for j in range(count):
            code = codes[variable, index[side, j]]
            if code >= 0:
                index[1 - side, bins[code]] = index[side, j]
                bins[code] += 1
        side, count = 1 - side, bins[layout.levels[variable]]
    return side, count
