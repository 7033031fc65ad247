"""The values that the user says mean missing."""

import contextlib
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sepset._errors import InputError, unknown
from sepset.data.check.choices import Choices
from sepset.data.read.cells import LONG, relabel, to_number
from sepset.data.source import RawColumn, Source, Words, spell

_LIST = re.compile(r"-?\d+(, ?-?\d+)+")


def without_missing(source: Source, choices: Choices) -> Source:
    """The table with those values made missing. The user's own data are not changed."""
    if not choices.missing:
        return source
    _refuse_slips(source, choices)
    return without_codes(source, {name: choices.missing_in(name) for name in source.names})


def without_codes(source: Source, codes: Mapping[str, set[str]]) -> Source:
    """The table with these numbers and words of each column made missing."""
    if not codes:
        return source
    columns = [_without(raw, codes.get(name, set())) for name, raw in zip(source.names, source.columns)]
    return replace(source, columns=columns)


def _refuse_slips(source: Source, choices: Choices) -> None:
    """A code that no cell holds is harmless, unless it was meant as a list or as a column's code."""
    for name, codes in choices.missing.items():
        for code in sorted(codes):
            listed, for_column = _LIST.fullmatch(code), name is None and "=" in code[1:]
            if not (listed or for_column):
                continue
            if any(isinstance(raw, Words) and code in raw.words for raw in source.columns):
                continue
            if for_column:
                raise unknown("column in missing= or --missing:", code.rpartition("=")[0], source.names)
            raise InputError(
                f"No cell holds {code!r}. Give each missing code by itself, as a plain number, as in "
                "missing=[998, 999] or --missing=998 --missing=999."
            )


def _without(raw: RawColumn, codes: set[str]) -> RawColumn:
    numbers = []
    for code in codes:
        with contextlib.suppress(ValueError):
            numbers.append(float(code))
    if isinstance(raw, np.ndarray) and raw.dtype != bool:
        for number in numbers:
            coded = raw == number
            raw = np.where(coded, np.nan, raw) if coded.any() else raw
    elif isinstance(raw, Words) and codes:
        words = codes | {spell(number) for number in numbers if abs(number) < LONG}
        values = raw.stands_for or map(to_number, raw.words)
        coded = [
            word in words or (value in numbers and abs(value) < LONG)
            for word, value in zip(raw.words, values)
        ]
        kept = None if raw.numbers is None else np.where(np.isin(raw.numbers, numbers), np.nan, raw.numbers)
        recode = [-1 if gone else i for i, gone in enumerate(coded)]
        return replace(raw, codes=relabel(raw.codes, recode), numbers=kept)
    return raw
