"""Survey weights that are not given as such: a column, or the counts."""

import re

import numpy as np

from sepset._errors import InputError, quoted
from sepset._notice import Notice
from sepset.data.check.aside import Aside
from sepset.data.check.record import DataCheck
from sepset.data.reading import Reading
from sepset.data.source import RawColumn, Source
from sepset.data.table import Table

# Names that surveys give their weights: "sampling_weight", "pwgt", "perwt", "WTMEC2YR", "_LLCPWT".
_KIND = (
    r"(sampl(e|ing)|samp|survey|svy|design|post_?strat\w*|final|fnl|fin|person|pers?|household|hh|pop\w*|"
    r"prob\w*|analy\w+|cross_?sec\w*|panel|base|raked?|calib\w*|psp|llcp|asec|[padx])"
)
_SURVEY_NAME = re.compile(
    rf"_?{_KIND}[ ._-]?(weights?|wgh?ts?|wts?)[ ._-]?\d*|(weights?|wgh?t|wt)[ ._-]?(final|sampl\w+|survey)|"
    r"wt(mec|int|saf|drd?1?|ss|finl|fa)\w*|p?wgtp\d*|ipt?w"
)
_PLAIN_NAME = re.compile(r"(.*[ ._-])?(w|pw|wts?|weights?)\d*|.*wgh?t\d*")  # a body has one too
# The rest were tuned on Rdatasets.
_EXACTLY_ONE, _ABOUT_ONE = 1e-7, 0.03  # weights are often scaled to a mean of 1
_LEAST_SPREAD = 0.3  # the standard deviation over the mean; people's own weights have about 0.2
_LEAST_POPULATION = 1500  # the median of weights that add up to a population
_MOST_ZEROS = 0.2
_MOST_ROWS, _LEAST_ROWS = 2000, 30
_LARGE_COUNT, _HUGE_COUNT, _MANY_ROWS = 10, 100, 200  # the counts are those that 95% of the rows reach
_SPARSE = 0.01  # the rows, over the combinations of values that they could have


def survey_weight_warnings(source: Source, table: Table, check: DataCheck, reading: Reading) -> list[Notice]:
    """Name the columns that look like survey weights, unless the user has typed or dropped them."""
    if reading.weights is not None or reading.counts is not None or source.rows < _LEAST_ROWS:
        return []
    mean_of_one = {table.names[v] for v in np.flatnonzero(abs(table.center - 1) < _EXACTLY_ONE).tolist()}
    suspects = [
        name
        for name, raw in zip(source.names, source.columns)
        if (name in mean_of_one or "w" in name.lower())
        and _looks_like_weights(name, raw, name in mean_of_one)
    ]
    if suspects:
        settled = {column.name for column in check.columns if column.aside in (Aside.DROPPED, Aside.ROLE)}
        suspects = sorted(set(suspects) - settled - set(map(str, reading.types or ())))
    if not suspects:
        return []
    finding = (
        f"{quoted(suspects, 5)} {'looks' if len(suspects) == 1 else 'look'} like survey weights. Without "
        "them, the answer describes the sample and not its population, and selection can make false links."
    )
    remedy = f"If so, pass weights={suspects[0]!r} or --weights. If not, give its type with types= or --type."
    return [Notice("looks-like-weights", finding, remedy, suspects)]


def _looks_like_weights(name: str, raw: RawColumn, has_mean_of_one: bool) -> bool:
    name = name.lower()[:60]
    survey_name, plain_name = _SURVEY_NAME.fullmatch(name), _PLAIN_NAME.fullmatch(name)
    if not (survey_name or plain_name or has_mean_of_one) or not isinstance(raw, np.ndarray):
        return False
    values = raw[np.isfinite(raw)].astype(np.float64)
    if not len(values) or values.min() < 0 or np.mean(values == 0) > _MOST_ZEROS or not np.ptp(values):
        return False
    mean, varied = values.mean(), values.std() > _LEAST_SPREAD * values.mean()
    unrounded = np.mean(abs(values * 1000 - np.round(values * 1000)) > 0.05) > 0.3  # unlike a scale's reading
    if not (survey_name or plain_name):
        return bool(unrounded)
    if abs(mean - 1) < _ABOUT_ONE:
        return True
    if survey_name:
        return bool(varied or unrounded)
    inverse_chances = unrounded and (values.min() >= 1 or 0.5 < mean < 2)
    return bool(varied and (inverse_chances or np.median(values) > _LEAST_POPULATION))


def count_warnings(table: Table, name: str) -> list[Notice]:
    """Refuse or name counts that are survey weights.

    Where the columns allow far more combinations than there are rows, a real table of frequencies has many
    rows of one case. Large counts on nearly all rows then mean that each row is one case with a weight.
    """
    assert table.counts is not None
    least = np.quantile(table.counts, 0.05)
    step = -(-table.rows // _MOST_ROWS)
    distinct = [len(np.unique(values[::step])) for values in table.columns]
    sparse = table.rows >= _LEAST_ROWS and np.log(table.rows / _SPARSE) < np.log(distinct).sum()
    measured = table.rows >= _MANY_ROWS and max(distinct) > 0.9 * table.rows / step
    if not (_SURVEY_NAME.fullmatch(name.lower()[:60]) or (least >= _LARGE_COUNT and (sparse or measured))):
        return []
    finding = (
        f"The counts in {name!r} look like survey weights: they make {table.cases:,} cases of "
        f"{table.rows:,} rows. A weighted row is still one case, so counts would overstate the evidence."
    )
    remedy = f"use weights={name!r} or --weights in place of the counts."
    if measured and least >= _HUGE_COUNT:
        raise InputError(f"{finding} To allow for them, {remedy}")
    return [Notice("counts-like-weights", finding, f"If they are weights, {remedy}", [name])]
