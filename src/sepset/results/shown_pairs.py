"""`result.explain` for every pair, in a form that fits in a page. assets/pairs.js reads it.

Edges and other special pairs carry their whole explanation. The rest are too many for that, so each
carries its numbers and points to a template, which is a real explanation with its particulars blanked.
"""

import base64
import gzip
import math
from dataclasses import replace
from typing import Any

import numpy as np

from sepset._errors import format_p
from sepset.graph.graph import Pair
from sepset.results.explanation import EdgeFrequency, Explanation
from sepset.results.result import Result
from sepset.search.evidence import ALL_OTHERS, MOST_VARIABLES_SAVED_IN_FULL, STEPS, Evidence, pair_keys

_BLANK_ROWS, _BLANK_P = 987_654_321, 0.987
_BLANK_SHARES = EdgeFrequency(0.11, 0.22, 0.33, 0.44)
_BATCH = 200
_LEFT_OUT = 1  # the bit of a form which says that the pair's set lists the variables not conditioned on


def special_explanations(result: Result) -> dict[Pair, Explanation]:
    """For the edges, as drawn, and the pairs with a remark of their own."""
    graph = result.graph
    refused = [(refusal.cause, refusal.effect) for refusal in result.refused]
    pairs: dict[frozenset[str], Pair] = {}
    for pair in (*graph.directed, *graph.undirected, *sorted(result._overruled), *refused):
        pairs.setdefault(frozenset(pair), pair)
    listed = list(pairs.values())
    said: dict[Pair, Explanation] = {}
    narrow = _narrowed(result, listed)
    for start in range(0, len(listed), _BATCH):
        batch = listed[start : start + _BATCH]
        explain = _narrowed(narrow, batch).explain
        said |= {pair: explain(*pair) for pair in batch}
    return said


def _narrowed(result: Result, pairs: list[Pair]) -> Result:
    """The result with only these pairs' evidence, since each explanation scans all that there is."""
    evidence, wanted = result._evidence, {*pairs, *(pair[::-1] for pair in pairs)}
    rows = evidence.locate(*_indices(result, pairs))
    return replace(
        result,
        _evidence=Evidence(evidence.records.take(np.sort(rows[rows >= 0])), evidence.unrecorded),
        screened=tuple(pair for pair in result.screened if pair in wanted),
        refused=tuple(refusal for refusal in result.refused if refusal[:2] in wanted),
    )


def pair_data(result: Result, special: dict[Pair, Explanation]) -> dict[str, Any]:
    """Variables are numbered in search order; `searched` gives that number for each node of the graph."""
    records, rest, size = result._evidence.records, result._evidence.unrecorded, len(result._variables)
    x, y = np.divmod(records.keys, size)
    log_p, rows, left_out = records.log_p, records.rows, records.steps == STEPS.index("screen")
    rest_left_out = rest.given == ALL_OTHERS
    if complete := size <= MOST_VARIABLES_SAVED_IN_FULL:  # the records, then every pair in order
        every: tuple[np.ndarray, ...] = np.triu_indices(size, 1)
        values = rest.values(*every)
    else:  # the records, then one unsaved pair, which stands for them all
        every = _unrecorded_pair(result, special)
        values = np.full((len(every[0]), 2), np.nan)
    x, y = np.concatenate([x, every[0]]), np.concatenate([y, every[1]])
    log_p, rows = np.concatenate([log_p, values[:, 0]]), np.concatenate([rows, values[:, 1]])
    left_out = np.concatenate([left_out, np.full(len(values), rest_left_out)])

    keys, p = pair_keys(size, x, y), np.exp(log_p)
    screened = np.isin(keys, pair_keys(size, *_indices(result, list(result.screened))))
    traits = left_out, screened, p < 0.05, np.isnan(p), np.isnan(rows), p < 1e-300
    forms = sum(trait.astype(np.uint8) << bit for bit, trait in enumerate(traits))
    ordinary = ~np.isin(keys, pair_keys(size, *_indices(result, list(special))))
    ordinary[len(records.keys) :] &= ~np.isin(keys[len(records.keys) :], records.keys)
    templates = {}
    for form, first in zip(*np.unique(np.asarray(forms)[ordinary], return_index=True)):
        i = np.flatnonzero(ordinary)[first]
        example = result.explain(result._variables[x[i]], result._variables[y[i]])
        unsaved = replace(example, p_value=None, rows=None, remarks=()) if np.isnan(rows[i]) else example
        templates[int(form)] = _template(unsaved)

    arrays = {
        "gaps": np.diff(records.keys, prepend=0),
        "sizes": records.sets.sizes(),
        "members": records.sets.members,
        "forms": forms,
        "p": _three_digits(p) * ordinary,
        "rows": np.nan_to_num(rows),
    }
    index = result._index
    return {
        "searched": [index[name] for name in result.graph.nodes],
        "special": {int(pair_keys(size, index[a], index[b])): str(said) for (a, b), said in special.items()},
        "templates": templates,
        "leftOut": _LEFT_OUT,
        "complete": complete,
        "arrays": {name: _compressed(array) for name, array in arrays.items()},
        "parents": None if rest.parents is None else [rest.parents.at(v) for v in range(size)],
        "rank": None if rest.rank is None else rest.rank.tolist(),
        **_frequencies(result),
    }


def _indices(result: Result, pairs: list[Pair]) -> np.ndarray:
    index = result._index
    return np.array([(index[a], index[b]) for a, b in pairs], np.int64).reshape(-1, 2).T


def _unrecorded_pair(result: Result, special: dict[Pair, Explanation]) -> tuple[np.ndarray, ...]:
    size = len(result._variables)
    special_keys = pair_keys(size, *_indices(result, [*special, *result.screened]))
    taken = np.concatenate([result._evidence.records.keys, special_keys])
    for x in range(size):
        if len(free := np.setdiff1d(x * size + np.arange(x + 1, size), taken)):
            return np.divmod(free[:1], size)
    return np.divmod(taken[:0], size)


def _template(example: Explanation) -> str:
    blank = replace(example, a="{a}", b="{b}", given=("{given}",), frequency=None)
    if blank.rows is not None:
        blank = replace(blank, rows=_BLANK_ROWS)
    if blank.p_value is not None and blank.p_value >= 1e-300:
        blank = replace(blank, p_value=_BLANK_P)
    text = str(blank).replace(format_p(_BLANK_P), format_p(_BLANK_P).replace(str(_BLANK_P), "{p}"))
    return text.replace(f"{_BLANK_ROWS:,}", "{rows}")


def _frequencies(result: Result) -> dict[str, Any]:
    """The line about resamples, and each pair's percentages, with the lower number as `a`."""
    if result.frequencies is None:
        return {"shareLine": None}
    blank = Explanation("{a}", "{b}", None, (), (), None, None, "", (), None)
    line = str(replace(blank, frequency=_BLANK_SHARES)).removeprefix(str(blank))
    for field, share in _BLANK_SHARES._asdict().items():
        line = line.replace(f"{share:.0%}", f"{{{field}}}%")
    index, shares = result._index, {}
    for (a, b), found in result.frequencies.items():
        ordered = found if index[a] < index[b] else found.reversed()
        shares[int(pair_keys(len(index), index[a], index[b]))] = [
            int(f"{share:.0%}"[:-1]) for share in ordered
        ]
    return {"shareLine": line, "shares": shares}


def _three_digits(p: np.ndarray) -> np.ndarray:
    """0.0123 becomes 2123: the power of ten below zero, then three digits, rounded as Python prints them."""
    p = np.where(p >= 1e-300, p, 1)
    power = -np.floor(np.log10(p))
    digits = p * 10**power * 100
    codes = power * 1000 + np.round(digits)
    for i in np.flatnonzero((np.abs(digits % 1 - 0.5) < 1e-6) | (digits > 999) | (digits < 100)):
        mantissa, exponent = f"{p[i]:.2e}".split("e")
        codes[i] = -int(exponent) * 1000 + math.floor(float(mantissa) * 100 + 0.5)
    return codes


def _compressed(values: Any) -> str:
    """As 32-bit numbers, split into their four bytes' planes, of which most are constant."""
    planes = np.ascontiguousarray(values, "<u4").view(np.uint8).reshape(-1, 4).T
    return base64.b64encode(gzip.compress(planes.tobytes(), compresslevel=4, mtime=0)).decode()
