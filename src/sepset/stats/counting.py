"""Counting the cells of a contingency table, by bitsets or by rows. Both give the same counts."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from sepset._kernel import leaf, routine
from sepset.stats.layout import Layout

MOST_CELLS = 1 << 20  # in a dense table
_MOST_STRATA = 1 << 12
_MOST_WHOLE_STRATA = 32  # at each depth
_ROWS_PER_SPLIT = 12  # about how many rows are counted in the time that one more stratum takes
_WORDS_AT_ONCE = 4  # about how many a vector counts, in the time that one listed word takes


class Strata(NamedTuple):
    """One thread's scratch: the rows split by the first d variables of the last table, for each depth d.

    A rare stratum lists only its non-empty words, so it costs little and an empty one nothing. A common one
    has an entry for every word, in order, which vector instructions count several at a time.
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


def new_strata(layout: Layout, variables: int) -> Strata:
    """Scratch for tables of up to this many variables."""
    rows, depths = layout.codes.shape[1], min(variables, _MOST_STRATA.bit_length())
    per_stratum = [np.zeros((depths, _MOST_STRATA + 1), np.int64) for _ in range(3)]
    entries = rows + (_MOST_WHOLE_STRATA + 1) * (rows // 64)
    words, masks = np.empty((depths, entries), np.uint32), np.empty((depths, entries), np.uint64)
    masks[0, : rows // 64] = np.iinfo(np.uint64).max
    starts, cells, totals = per_stratum
    starts[0, 1] = rows // 64
    order, held, sizes = np.zeros(variables, np.int64), np.full(depths + 1, -1), np.ones(depths, np.int64)
    index, counts = np.empty((2, rows), np.int32), np.empty(MOST_CELLS + 1, np.int64)
    return Strata(order, held, sizes, starts, cells, totals, words, masks, index, counts)


@intrinsic
def _vector_popcount(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def _popcount(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        count = builder.ctpop(args[0])
        # Empty assembly keeps the caller's loop scalar: vectorised, it gathers, at half the speed on Skylake.
        return builder.asm(count.callee.function_type, "", "=r,0", [count], side_effect=False)

    return types.int64(types.uint64), generate


@routine
def count_cells(layout: Layout, strata: Strata, variables: int, shares_strata: bool) -> None:
    """Fill `strata.counts` with the table of `strata.order[:variables]`, over its complete rows.

    With `shares_strata`, the next tables will differ only in their last variables.
    """
    cells, by_bits = 1, variables <= len(strata.sizes)
    for i in range(variables):
        by_bits &= layout.first_bits[strata.order[i]] >= 0 and cells <= _MOST_STRATA
        cells *= layout.levels[strata.order[i]]
    for cell in range(cells):
        strata.counts[cell] = 0
    last = strata.order[variables - 1]
    # Bitsets cost up to a step per cell and word; rows cost about a step each.
    by_bits &= shares_strata or cells * _ROWS_PER_SPLIT <= layout.codes.shape[1]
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
    levels, whole = layout.levels[variable], len(layout.weights)
    out, size = np.uint64(0), 0
    for stratum in range(strata.sizes[depth]):
        first, last = starts[depth, stratum], starts[depth, stratum + 1]
        for level in range(levels):
            bits, total = np.uint64(layout.first_bits[variable] + level), 0
            if last - first == whole:
                total, entries = _split_whole(layout, strata, depth, np.uint64(first), bits, out)
                out += np.uint64(entries)
            else:
                for entry in range(np.uint64(first), np.uint64(last)):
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


@leaf
def _split_whole(
    layout: Layout, strata: Strata, depth: int, first: Any, bits: Any, out: Any
) -> tuple[int, int]:
    """Write the part of a whole stratum that has one level. Return its total, and how many entries it has."""
    masks, whole, total, occupied = strata.masks, len(layout.weights), 0, 0
    for word in range(np.uint64(whole)):
        mask = masks[depth + 1, out + word] = masks[depth, first + word] & layout.bits[bits, word]
        total += _vector_popcount(mask) * layout.weights[word]
        occupied += mask != 0
    if occupied * _WORDS_AT_ONCE >= whole and out < _MOST_WHOLE_STRATA * whole:
        return total, whole
    entry = out
    for word in range(np.uint64(whole if occupied else 0)):
        mask = masks[depth + 1, out + word]
        strata.words[depth + 1, entry], masks[depth + 1, entry] = word, mask
        entry += np.uint64(mask != 0)
    return total, occupied


@routine
def _count_last(layout: Layout, strata: Strata, depth: int, variable: int) -> None:
    words, masks, starts = strata.words, strata.masks, strata.starts
    levels, whole = layout.levels[variable], np.uint64(len(layout.weights))
    by_subtraction = depth > 0 and layout.gaps[variable] == 0  # level 0 is what the others leave
    for stratum in range(strata.sizes[depth]):
        cell, left = strata.cells[depth, stratum] * levels, strata.totals[depth, stratum]
        first, last = np.uint64(starts[depth, stratum]), np.uint64(starts[depth, stratum + 1])
        for level in range(int(by_subtraction), levels):
            bits, total = np.uint64(layout.first_bits[variable] + level), 0
            if last - first == whole:
                for word in range(whole):
                    mask = masks[depth, first + word] & layout.bits[bits, word]
                    total += _vector_popcount(mask) * layout.weights[word]
            else:
                for entry in range(first, last):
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
