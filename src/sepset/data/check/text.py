"""Columns with text in them: categories, numbers with stray words, dates and identifiers."""

import math
import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from sepset._errors import InputError, quoted
from sepset.data.check.amounts import read_amounts
from sepset.data.check.aside import Aside
from sepset.data.check.column import Column, one_value
from sepset.data.limits import FEW_LEVELS
from sepset.data.read.cells import (
    LONG,
    count_cases,
    count_levels,
    distinct_numbers,
    looks_numeric,
    relabel,
    to_number,
    with_numbers,
)
from sepset.data.read.gaps import gap_words, is_gap
from sepset.data.read.levels import labels_of
from sepset.data.read.stamps import are_stamps
from sepset.data.remarks import Remarks
from sepset.data.source import Words

ROWS_PER_LEVEL = 5  # with fewer, on average, text of many levels can support no test

_INFINITE = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)
_CENSORED = re.compile(
    r"[<>≤≥]=? ?[\w.,][\w., /]*|n\.?d\.?|[bu]?l?(dl|lod|lo?q|ql)|(not |un|non-?)detect\w*|(below|above) .+",
    re.IGNORECASE,
)
_BEYOND_LIMIT = (
    "A value below a detection limit is low, and one above it is high. Neither is missing, and calling it "
    "so can make or hide edges. Put a number in its place, such as half the limit for a low one."
)


def type_words(
    name: str, raw: Words, wanted: str | None, weights: np.ndarray | None, remarks: Remarks
) -> Column | np.ndarray:
    """Type a column that has text in it, or return its numbers if that is all it holds."""
    if wanted == "number":
        raw = with_numbers(raw, raw.stands_for or _values(name, raw.words, remarks))
    counts = _word_counts(raw, weights)
    if counts and not raw.declared and wanted != "category":
        if raw.numbers is None and is_boolean(raw):
            spelled = with_numbers(raw, [{"false": 0, "true": 1}.get(w.lower(), math.nan) for w in raw.words])
        else:
            spelled = read_amounts(name, raw, list(counts), wanted, remarks)
        raw, counts = spelled, counts if spelled is raw else _word_counts(spelled, weights)
    numbers = distinct_numbers(raw)

    quantity = wanted == "number" or (not wanted and len(numbers) > FEW_LEVELS)
    if not (raw.declared or (wanted == "category" and not len(numbers))):
        gaps = gap_words(counts, len(numbers), quantity)
        if gaps:
            remedy = (
                "" if len(numbers) else "If it is a level, make the column a category with types= or --type."
            )
            remarks.add("gap-words", f"Read {quoted(sorted(gaps))} as missing in", name, remedy)
        counts = {word: count for word, count in counts.items() if word not in gaps}

    if not counts or (len(numbers) and wanted != "category" and all(map(_INFINITE.fullmatch, counts))):
        return _numbers_of(raw, counts)
    if len(numbers) or wanted == "number":
        _judge_mixture(name, raw, counts, quantity, wanted, weights, remarks)
    column = _categories(name, raw, counts, numbers, wanted, weights)
    if not column.aside and not raw.declared:
        _note_lookalikes(name, counts, remarks)
    return column


def is_boolean(raw: Words) -> bool:
    words = (word for word in raw.words if not is_gap(word))
    first = next(words, "")
    return first.lower() in ("false", "true") and all(word.lower() in ("false", "true") for word in words)


def _values(name: str, words: list[str], remarks: Remarks) -> list[float]:
    """The numbers that words spell. Very long ones are counted from the least, which keeps them apart."""
    values = list(map(to_number, words))
    numerals = [word for word, value in zip(words, values) if not math.isnan(value)]
    if not numerals or not all(word.isdecimal() and int(word) >= LONG for word in numerals):
        return values
    least = min(map(int, numerals))
    remarks.add("long-numbers-shifted", "To keep every digit, the least value is taken from", name)
    return [float(int(word) - least) if word.isdecimal() else math.nan for word in words]


def _word_counts(raw: Words, weights: np.ndarray | None) -> dict[str, int]:
    counts = count_levels(raw.codes, len(raw.words), weights)
    return {word: count for word, count in zip(raw.words, counts) if count}


def _note_lookalikes(name: str, words: Iterable[str], remarks: Remarks) -> None:
    seen: dict[str, str] = {}
    for word in sorted(words):
        other = seen.setdefault(unicodedata.normalize("NFKC", word).casefold().rstrip("."), word)
        if other != word:
            remarks.add(
                "lookalike-levels",
                "Levels that differ only in spelling are kept apart",
                name,
                "If they mean the same, spell them alike.",
                f"{other[:40]!r} and {word[:40]!r}",
            )
            return


def _numbers_of(raw: Words, infinite: dict[str, int]) -> np.ndarray:
    numbers = np.full(len(raw.codes), np.nan) if raw.numbers is None else raw.numbers
    for word in infinite:
        numbers = np.where(raw.codes == raw.words.index(word), float(word), numbers)
    return numbers


def _judge_mixture(
    name: str,
    raw: Words,
    counts: dict[str, int],
    quantity: bool,
    wanted: str | None,
    weights: np.ndarray | None,
    remarks: Remarks,
) -> None:
    """Refuse a quantity with stray words in it, and warn of any other column that is mostly numbers."""
    numbers = 0 if raw.numbers is None else count_cases(~np.isnan(raw.numbers), weights)
    words = sum(counts.values())
    misspelled = not wanted and len(counts) > FEW_LEVELS and all(map(looks_numeric, counts))
    censored = all(map(_CENSORED.fullmatch, counts))
    stray = censored or len(counts) <= 5 or words <= 0.1 * numbers
    if wanted == "number" or misspelled or (quantity and stray):
        row = int(np.argmax(np.array([*(word in counts for word in raw.words), False])[raw.codes]))
        word = raw.words[raw.codes[row]][:40]
        others = f" ({words:,} of its cells are not numbers)" if words > 1 else ""
        remedy = (
            "Correct the cell, name it as missing (missing= or --missing), or make the column a category "
            "(types= or --type)."
        )
        if _CENSORED.fullmatch(word):
            remedy = f"{_BEYOND_LIMIT} If the cell was not measured at all, use missing= or --missing."
        elif looks_numeric(word):
            remedy += " If the decimal mark is misread, name it with read_table's decimal= or --decimal."
        elif row == 0:
            remedy += " If the row is a second line of the header, remove it."
        raise InputError(
            f"Column {name!r} should hold numbers, but row {row + 1:,} holds {word!r}{others}. {remedy}"
        )
    if not wanted and numbers >= words:
        remarks.add(
            "numbers-among-words",
            "Numbers mixed with words, and so read as text",
            name,
            "Values beyond a limit stay as levels of their own."
            if censored
            else "If the words mean missing, name them with missing= or --missing.",
            quoted((word[:40] for word in sorted(counts)), 3),
        )


def _categories(
    name: str,
    raw: Words,
    counts: dict[str, int],
    numbers: np.ndarray,
    wanted: str | None,
    weights: np.ndarray | None,
) -> Column:
    """Code the levels in order, numbers before words, so that the codes do not depend on the container."""
    words = list(counts) if raw.ordered else sorted(counts)
    if raw.declared and not raw.ordered and not any(math.isnan(to_number(word)) for word in words):
        words.sort(key=to_number)
    position = {word: len(numbers) + i for i, word in enumerate(words)}
    codes = relabel(raw.codes, [position.get(word, -1) for word in raw.words])
    level_counts = [counts[word] for word in words]
    if raw.numbers is not None and len(numbers):
        codes = np.where(np.isnan(raw.numbers), codes, np.searchsorted(numbers, raw.numbers)).astype(
            codes.dtype
        )
        level_counts = count_levels(codes, len(numbers) + len(words), weights)

    present, levels = sum(level_counts), len(level_counts)
    missing = (len(codes) if weights is None else int(weights.sum())) - present
    if levels == 1:
        return one_value(name, "category", codes >= 0, words[0], present, missing, wanted)
    column = Column(name, "category", codes, missing, level_counts, labels=(*labels_of(numbers), *words))
    if wanted:
        pass
    elif not raw.declared and are_stamps(words):
        column.kind, column.aside = "date", Aside.DATE
    elif levels > 2 and levels >= 0.95 * present:
        column.kind, column.aside = "text", Aside.IDENTIFIER
    elif levels > FEW_LEVELS and present < ROWS_PER_LEVEL * levels:
        column.kind, column.aside = "text", Aside.MANY_LEVELS
    return column
