"""`result.explain` for every pair, in a form that fits in a page. assets/pairs.js reads it.

Edges and other special pairs carry their whole explanation. The rest are too many for that, so each
carries its numbers and points to a template, which is a real explanation with its particulars blanked.
Nothing here knows the wording, or the p-values at which it changes: both are found by asking `explain`.
"""

import base64
import functools
import gzip
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sepset._errors import format_p, printable
from sepset.graph.graph import Pair
from sepset.results.graph_record import GraphRecord
from sepset.results.pairs import EdgeFrequency
from sepset.search.evidence import ALL_OTHERS, MOST_VARIABLES_SAVED_IN_FULL, STEPS, pair_keys
from sepset.view.explanation import Explanation, explain
from sepset.view.scene import Link

_BLANK_ROWS, _BLANK_P = 987_654_321, 0.987
_BLANK_SHARES = EdgeFrequency(0.11, 0.22, 0.33, 0.44)
_MOST_ASKED_SINGLY = 1000  # up to here every pair is asked, which takes about 0.1 s


def explained(result: GraphRecord, links: list[Link]) -> dict[str, Any]:
    """Variables are numbered in search order; `searched` gives that number for each node of the graph."""
    index, size = result._index, len(result._variables)
    special = {_key(index[a], index[b], size): str(explain(result, a, b)) for a, b in special_pairs(result)}
    order = sorted(range(size), key=result._rank.__getitem__)
    searched = [index[name] for name in result.graph.nodes]
    pairs = {
        "searched": searched,
        "order": order,
        "others": {v: printable(result._label(v)) for v in sorted({*order} - {*searched})},
        "special": special,
        **_ordinary(result, searched, np.fromiter(special, np.int64)),
        **_frequencies(result),
    }
    lagged = {i: str(explain(result, *link[:2], link.lag)) for i, link in enumerate(links) if link.lag}
    return {"pairs": pairs, "lagged": lagged}


def special_pairs(result: GraphRecord) -> list[Pair]:
    """The edges, as drawn, and the other same-time pairs with a remark of their own."""
    names, lags, nodes = result._variables, result._lags, set(result.graph.nodes)
    candidates = [
        *(edge[:2] for edge in result.graph.edges),
        *(link.pair for link in result.weak_links if not link.lag),
        *sorted(result._overruled),
        *((refusal.cause, refusal.effect) for refusal in result.refused),
        *((names[x], names[y]) for x, y in sorted(result._remarks) if not lags[x] and not lags[y]),
    ]
    pairs: dict[frozenset[str], Pair] = {}
    for pair in candidates:
        pairs.setdefault(frozenset(pair), pair)
    return [pair for ends, pair in pairs.items() if len(ends & nodes) == 2]


def _ordinary(result: GraphRecord, searched: list[int], special: np.ndarray) -> dict[str, Any]:
    records, rest, size = result._evidence.records, result._evidence.unrecorded, len(result._variables)
    x, y = np.divmod(records.keys, size)
    log_p, rows, left_out = records.log_p, records.rows, records.steps == STEPS.index("screen")
    screened = pair_keys(size, *np.array([*result._screened], np.int64).reshape(-1, 2).T)
    if complete := size <= MOST_VARIABLES_SAVED_IN_FULL:  # the records, then every pair in order
        every: tuple[np.ndarray, ...] = np.triu_indices(size, 1)
        values = rest.values(*every)
    else:  # the records, then one unsaved pair, which stands for them all
        every = _free_pair(size, searched, np.concatenate([records.keys, special, screened]))
        values = np.full((len(every[0]), 2), np.nan)
    x, y = np.concatenate([x, every[0]]), np.concatenate([y, every[1]])
    log_p, rows = np.concatenate([log_p, values[:, 0]]), np.concatenate([rows, values[:, 1]])
    left_out = np.concatenate([left_out, np.full(len(values), rest.given == ALL_OTHERS)])

    keys = pair_keys(size, x, y)
    ordinary = np.isin(x, searched) & np.isin(y, searched) & ~np.isin(keys, special)
    ordinary[len(records.keys) :] &= ~np.isin(keys[len(records.keys) :], records.keys)
    order = np.flatnonzero(ordinary)
    if len(order) <= _MOST_ASKED_SINGLY:
        groups = list(order[:, None])
    else:
        order = order[np.argsort(log_p[order])]
        steps = np.pad(records.steps, (0, len(values)), constant_values=len(STEPS))
        traits = np.stack([left_out, np.isin(keys, screened), np.isnan(log_p), np.isnan(rows)])
        kinds = (np.packbits(traits, axis=0)[0] + 256 * steps.astype(int))[order]
        groups = [order[kinds == each] for each in np.unique(kinds)]

    def template_of(i: int) -> str:
        said = explain(result, result._variables[x[i]], result._variables[y[i]])
        if np.isnan(rows[i]):
            said = replace(said, p_value=None, rows=None, remarks=(), dependent=False)
        return _template(said)

    forms, templates = _forms(groups, template_of, len(keys))
    arrays = {
        "gaps": np.diff(records.keys, prepend=0),
        "sizes": records.sets.sizes(),
        "members": records.sets.members,
        "leftOut": left_out,
        "forms": forms,
        "p": _three_digits(np.exp(log_p)) * ordinary,
        "rows": np.nan_to_num(rows),
    }
    return {
        "templates": templates,
        "complete": complete,
        "arrays": {name: _compressed(array) for name, array in arrays.items()},
        "parents": None if rest.parents is None else [rest.parents.at(v) for v in range(size)],
        "rank": None if rest.rank is None else rest.rank.tolist(),
    }


def _key(x: int, y: int, size: int) -> int:
    return min(x, y) * size + max(x, y)


def _free_pair(size: int, variables: list[int], taken: np.ndarray) -> tuple[np.ndarray, ...]:
    for x in variables:
        if len(free := np.setdiff1d(pair_keys(size, x, np.setdiff1d(variables, x)), taken)):
            return np.divmod(free[:1], size)
    return np.divmod(taken[:0], size)


def _forms(
    groups: list[np.ndarray], template_of: Callable[[int], str], size: int
) -> tuple[np.ndarray, list[str]]:
    """Each pair's place among the templates. A group is sorted by p, and is halved until its ends agree."""
    forms = np.zeros(size, np.uint32)
    templates: dict[str, int] = {}
    template_of = functools.cache(template_of)
    while groups:
        group = groups.pop()
        first, *others = (template_of(int(group[i])) for i in (0, len(group) // 2, -1))
        if all(other == first for other in others):
            forms[group] = templates.setdefault(first, len(templates))
        else:
            groups += np.array_split(group, 2)
    return forms, list(templates)


def _template(example: Explanation) -> str:
    blank = replace(example, a="{a}", b="{b}", given=("{given}",), frequency=None)
    if blank.rows is not None:
        blank = replace(blank, rows=_BLANK_ROWS)
    if blank.p_value is not None and blank.p_value >= 1e-300:
        blank = replace(blank, p_value=_BLANK_P)
    text = str(blank).replace(format_p(_BLANK_P), format_p(_BLANK_P).replace(str(_BLANK_P), "{p}"))
    return text.replace(f"{_BLANK_ROWS:,}", "{rows}")


def _frequencies(result: GraphRecord) -> dict[str, Any]:
    """The line about resamples, and each pair's percentages, with the lower number as `a`."""
    if result.frequencies is None:
        return {"shareLine": None}
    blank = Explanation("{a}", "{b}", None, (), (), None, None, "", (), None, pag=result.graph.is_pag)
    line = str(replace(blank, frequency=_BLANK_SHARES)).removeprefix(str(blank))
    for field, share in _BLANK_SHARES._asdict().items():
        line = line.replace(f"{share:.0%}", f"{{{field}}}%")
    index, shares = result._index, {}
    for (a, b), found in result.frequencies.items():
        ordered = found if index[a] < index[b] else found.reversed()
        shares[_key(index[a], index[b], len(result._variables))] = [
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
