"""Warnings that the rows are not independent draws: copies, units and series.

Every run on a table pays for this, so each check reads a bounded part of it, and leaves early if it can.
"""

import contextlib
import math
from collections.abc import Iterator

import numpy as np

from sepset._errors import InputError, quoted
from sepset._notice import Notice
from sepset.audit.neighbours import ADJACENT, SEASONAL, alike_columns, ranks_of
from sepset.data.check.record import DataCheck
from sepset.data.source import RawColumn, Source, Stamps, Words
from sepset.data.table import Table

_LEAST_ROWS = 30
_MOST_ROWS, _MOST_COLUMNS, _MOST_CANDIDATES = 5000, 16, 8
_MOST_DATES_PARSED = 20_000
# The rest were tuned on simulated tables and on 30 real ones.
_LEAST_COPIES = 0.05  # of the rows; they inflate each statistic by a tenth
_MANY_VALUES, _CHANCE_OF_COPY, _NEAR_COPIES = 20, 0.01, 0.1
_LEAST_UNITS, _FEWEST_ROWS_EACH, _MOST_ROWS_EACH = 25, 1.5, 50
_MOST_UNEVEN = 0.7  # the spread of the units' sizes, over their mean
_LEAST_UNIT_SHARE = 0.25  # of a column's variance

_HARM = "Links may then be false, and intervals too narrow."


def dependent_row_warnings(table: Table, check: DataCheck, source: Source) -> list[Notice]:
    """`source` supplies the dates and identifiers that the table has set aside."""
    roles = table.roles
    if not table.columns or roles.time is not None or table.counts is not None:
        return []
    origin = roles.origin if source.rows != table.rows else None
    if roles.cluster is not None:  # rows may be alike within a cluster, so one stands for each
        firsts = np.sort(np.unique(roles.cluster, return_index=True)[1])
        table, origin = table.take(firsts), firsts if origin is None else origin[firsts]
    if table.rows < _LEAST_ROWS:
        return []
    if share := _share_of_copies(table):
        return [_about_copies(share)]
    aside = _keys_set_aside(check, source, origin)
    dates = [column.name for column in check.columns if column.kind == "date" and column.name in aside]
    if roles.unit is None and (unit := _repeated_unit(table, check, aside, dates)) is not None:
        return [_about_units(unit)]
    for clock, rows in _orders(table, aside, dates):
        keys = [_codes(raw, rows) for raw in list(aside.values())[:_MOST_CANDIDATES]]
        keys += [role[rows] for role in (table.roles.environment, table.roles.unit) if role is not None]
        # A weekly or yearly pattern may leave each row unlike the last.
        tried = (ADJACENT, *SEASONAL) if dates else (ADJACENT,)
        if alike := next(filter(None, (alike_columns(table, rows, keys, lags) for lags in tried)), None):
            row_numbers = [name for name, raw in aside.items() if _counts_up(raw)]
            clock = clock or next(iter(dates or row_numbers), None)
            return [_about_neighbours([table.names[v] for v in alike], clock)]
    return []


def _keys_set_aside(check: DataCheck, source: Source, rows: np.ndarray | None) -> dict[str, RawColumn]:
    """The unused columns that could order the rows or name their units, on these rows of the source."""
    keys = {
        column.name: raw
        for column, raw in zip(check.columns, source.columns)
        if column.aside and column.kind in ("date", "text", "number") and not column.missing
    }
    if rows is None:
        return keys
    return dict(zip(keys, Source(list(keys), list(keys.values()), source.rows).take(rows).columns))


def _about_copies(share: float) -> Notice:
    finding = (
        f"About {share:.0%} of the rows repeat another row exactly, which chance cannot explain. Each copy "
        f"counts as fresh evidence. {_HARM}"
    )
    remedy = "Drop the copies. If they are separate cases, give a column of counts with counts= or --counts."
    return Notice("repeated-rows", finding, remedy, values={"share": share})


def _about_units(unit: str) -> Notice:
    finding = (
        f"The rows that share a value of {unit!r} are alike in most columns, as repeated measurements are, "
        f"so they are not independent. {_HARM}"
    )
    remedy = (
        f"To compare rows within each, pass unit={unit!r} or --unit. To compare between them too, pass "
        f"cluster={unit!r} or --cluster."
    )
    return Notice("repeated-units", finding, remedy, [unit])


def _about_neighbours(columns: list[str], clock: str | None) -> Notice:
    finding = f"Neighbouring rows are alike in {quoted(columns, 3)}, so the rows are not independent. {_HARM}"
    remedy = (
        "If they are repeated measurements or batches, name that column with unit=, cluster= or "
        f"environment=. If they are a series, a graph or an effect takes time={repr(clock) if clock else ''} "
        "or --time."
    )
    return Notice("neighbouring-rows-alike", finding, remedy, columns, {"clock": clock})


def _share_of_copies(table: Table) -> float:
    """Categories and rounded numbers repeat by chance, so only rows of rare values count."""
    numbers = np.flatnonzero(table.levels == 0)[:_MOST_COLUMNS].tolist()
    sizes = []
    for v in numbers:
        values = np.sort(table.columns[v])
        sizes.append(np.count_nonzero(values[1:] > values[:-1]) + 1)
        if sizes[-1] > (1 - _LEAST_COPIES) * table.rows:
            return 0.0
    varied = [v for size, v in sorted(zip(sizes, numbers), reverse=True) if size > _MANY_VALUES]
    if len(varied) < 2:
        return 0.0
    rows = _lowest(-table.columns[varied[0]])  # chosen by value, so that copies come together
    chosen = [*varied, *[v for v in range(len(table.names)) if v not in varied][:_MOST_COLUMNS]]
    codes = np.array([np.unique(table.columns[v][rows], return_inverse=True)[1] for v in chosen])
    terms = codes * np.random.default_rng(0).integers(2**62, size=(len(codes), 1))  # a hash: it may wrap
    _, firsts, counts = np.unique(terms.sum(axis=0), return_index=True, return_counts=True)
    shares = [np.bincount(values)[values] / len(firsts) for values in codes[: len(varied), firsts]]
    rare = len(firsts) * np.prod(shares, axis=0) < _CHANCE_OF_COPY
    rare &= counts < _LEAST_COPIES * len(rows)  # one very common row, as of zeros, is a state
    copies = int((counts[rare] - 1).sum())
    # Where close relations make repeats likely, many more rows agree in all columns but one.
    near = len(firsts) - len(np.unique(terms[1:].sum(axis=0)))
    return copies / len(rows) if copies >= max(_LEAST_COPIES * len(rows), near / _NEAR_COPIES) else 0.0


def _repeated_unit(
    table: Table, check: DataCheck, aside: dict[str, RawColumn], dates: list[str]
) -> str | None:
    """The column of many values, with few rows each, that accounts for most of the other columns."""
    candidates = {name: _codes(raw, slice(None)) for name, raw in aside.items() if name not in dates}
    whole = (table.levels >= _LEAST_UNITS) | _whole_numbers(table)
    named = {table.names[v] for v in np.flatnonzero(whole & (table.gaps == 0))}
    candidates |= {name: table.columns[table.index[name]] for name in check.used if name in named}
    shares = {
        name: _share_between(table, values, table.index.get(name))
        for name, values in list(candidates.items())[:_MOST_CANDIDATES]
    }
    best = max(shares, key=shares.__getitem__, default=None)
    return best if best is not None and shares[best] >= _LEAST_UNIT_SHARE else None


def _whole_numbers(table: Table) -> np.ndarray:
    """The number columns that begin with whole numbers."""
    heads = np.array([values[:4] for values in table.columns], np.float64)
    return (table.levels == 0) & (heads == np.floor(heads)).all(axis=1)


def _share_between(table: Table, values: np.ndarray, own: int | None) -> float:
    """The share of variance that lies between these groups, in the median column."""
    rows = _lowest(values)
    distinct, groups, sizes = np.unique(values[rows], return_inverse=True, return_counts=True)
    if len(sizes) < _LEAST_UNITS or not _FEWEST_ROWS_EACH <= sizes.mean() <= _MOST_ROWS_EACH:
        return 0.0
    if own is not None and not table.levels[own] and not _are_labels(distinct, sizes):
        return 0.0
    between, within = _variances(table, own, rows, groups, sizes).T
    shares = np.sort(between / np.maximum(between + within, 1e-12))
    return float(shares[(len(shares) - 1) // 2]) if len(shares) >= 2 else 0.0


def _variances(
    table: Table, own: int | None, rows: np.ndarray, groups: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """For some other columns: the variance of their ranks between the groups, and within. All of it is 1/12.

    The first comes from the steps between successive means, to which a quantity such as age adds nothing.
    """
    weights, found = 1 / (1 / sizes[1:] + 1 / sizes[:-1]), []
    for v in (v for v in range(0, len(table.names), -(-len(table.names) // _MOST_COLUMNS)) if v != own):
        ranks = np.nan_to_num(ranks_of(table.columns[v][rows]), nan=0.5)
        means = np.bincount(groups, ranks) / sizes
        within = ((ranks - means[groups]) ** 2).sum() / (len(rows) - len(sizes))
        steps = (weights * np.diff(means) ** 2).mean()  # as large as `within`, by chance
        beyond_chance = steps > within * (1 + 4 * math.sqrt(3 / len(sizes)))
        found.append(((steps - within) / (2 * weights.mean()) if beyond_chance else 0.0, within))
    return np.array(found).reshape(-1, 2)


def _are_labels(distinct: np.ndarray, sizes: np.ndarray) -> bool:
    """Whether numbers look like units' numbers: whole, and either consecutive or about equally common."""
    even = np.ptp(distinct) < 2 * len(distinct) or sizes.std() < _MOST_UNEVEN * sizes.mean()
    return bool(even and (distinct == np.floor(distinct)).all())


def _orders(
    table: Table, aside: dict[str, RawColumn], dates: list[str]
) -> Iterator[tuple[str | None, np.ndarray]]:
    """The first rows as they are listed, then by a date or a row number, which undoes a shuffle."""
    yield None, np.arange(min(table.rows, _MOST_ROWS))
    for name in (dates or [name for name, raw in aside.items() if isinstance(raw, np.ndarray)])[:1]:
        from sepset.data.read.stamps import stamps_of

        raw, times = aside[name], None
        if not (isinstance(raw, Words) and len(raw.words) > _MOST_DATES_PARSED):
            with contextlib.suppress(InputError):
                times = raw if isinstance(raw, np.ndarray) else stamps_of(raw, name)
        if times is not None and (times[1:] < times[:-1]).any():
            rows = np.random.default_rng(0).permutation(_lowest(times))  # ties must not keep a sorted order
            yield name, rows[np.argsort(times[rows], kind="stable")]


def _lowest(values: np.ndarray) -> np.ndarray:
    """The rows with the lowest values; all of them, in a short table."""
    if len(values) <= _MOST_ROWS:
        return np.arange(len(values))
    return np.argpartition(values, _MOST_ROWS)[:_MOST_ROWS]


def _codes(raw: RawColumn, rows: np.ndarray | slice) -> np.ndarray:
    """Numbers that are equal where the cells are."""
    if isinstance(raw, Words):
        codes = raw.codes[rows]
        return codes if raw.numbers is None else np.where(codes < 0, raw.numbers[rows], -0.5 - codes)
    return raw.values[rows].view(np.int64) if isinstance(raw, Stamps) else np.asarray(raw)[rows]


def _counts_up(raw: RawColumn) -> bool:
    return isinstance(raw, np.ndarray) and bool((raw[1:] > raw[:-1]).all())
