"""Value labels and missing codes, as Stata, SPSS and R's haven keep them beside a column."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sepset.data.read.cells import code_type
from sepset.data.source import Declared, RawColumn, Words, spell

Range = tuple[float, float]

_LEAST_SORTED_LEVELS = 4  # an order that a person chose is alphabetical by chance once in 24 times


def as_declared(
    raw: RawColumn, declared: Declared, ranges: Sequence[Range] = (), words: Sequence[str] = ()
) -> tuple[RawColumn, Declared]:
    """The column with its value labels, and with gaps for the missing `ranges` and `words`."""
    if isinstance(raw, Words):
        return _without_words(raw, words), declared
    if not isinstance(raw, np.ndarray):
        return raw, declared
    absent = np.zeros(len(raw), bool)
    for low, high in ranges:
        absent |= (raw >= low) & (raw <= high)
    if absent.any():
        declared = replace(declared, missing=tuple(map(float, np.unique(raw[absent]))))
        raw = np.where(absent, np.nan, raw)
    return _with_value_labels(raw, declared.value_labels), declared


def _without_words(raw: Words, missing: Sequence[str]) -> Words:
    gone = [i for i, word in enumerate(raw.words) if word in missing]
    return replace(raw, codes=np.where(np.isin(raw.codes, gone), -1, raw.codes)) if gone else raw


def _with_value_labels(raw: np.ndarray, labels: Mapping[float, str]) -> RawColumn:
    """A column whose values all have labels is a category, in their order. Any other stays as it is."""
    if not labels:
        return raw
    present = raw == raw
    distinct = np.unique(raw[present])
    values = list(map(float, distinct))
    if not values or any(value not in labels for value in values):
        return raw
    words = [labels[value].strip() for value in values]
    if "" in words or len(set(words)) < len(words):
        words = [f"{spell(value)} {word}".strip() for value, word in zip(values, words)]
    codes = np.where(present, np.searchsorted(distinct, raw), -1).astype(code_type(len(words)))
    return Words(codes, words, declared=True, ordered=shows_order(words), stands_for=values)


def shows_order(levels: Sequence[str]) -> bool:
    """Whether a file's list of levels is an order, and not what Stata's `encode` or the like has sorted."""
    return len(levels) < _LEAST_SORTED_LEVELS or not is_only_sorted(levels)


def is_only_sorted(levels: Sequence[str]) -> bool:
    """Whether levels follow the alphabet, as Apr, Aug, Dec do, with no numbers in them that count up too."""
    numbers = [[int(digits) for digits in re.findall(r"\d{1,18}", level)] for level in levels]
    if all(numbers) and all(earlier < later for earlier, later in pairwise(numbers)):
        return False
    # Locales differ on capitals, and on whether accents, spaces and punctuation count.
    folded = [level.casefold() for level in levels]
    bare = [re.sub(r"\W", "", unicodedata.normalize("NFKD", level)) for level in folded]
    return any(keys == sorted(keys) for keys in (list(levels), folded, bare))
