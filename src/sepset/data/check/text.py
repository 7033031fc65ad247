"""Columns with text in them: categories, numbers with stray words, dates and identifiers."""

import math
import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from sepset._errors import InputError, quoted
from sepset.data.check.column import Column, Reason
from sepset.data.limits import FEW_LEVELS
from sepset.data.read.cells import count_levels, decimal_mark, is_ambiguous, looks_numeric, relabel, to_number
from sepset.data.read.gaps import GAP_WORDS, distinct_numbers, gap_words, note_gap_words
from sepset.data.source import Remarks, Words, spell

ROWS_PER_LEVEL = 5  # with fewer, on average, text of many levels can support no test

_INFINITE = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)
_WITH_UNIT = re.compile(r"([$€£¥] ?)?([-+−]?[\d.,]*\d)( ?[%$€£¥]| ?°[CF]?| [^\W\d][\w/]{0,7})?")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt|[+-]\d\d(:?\d\d)?)?"
_DAY = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|(19|20)\d\d-[01]\d"
    rf"|([a-z]+, )?(\d\d?(st|nd|rd|th|\.)?[- ]{_MONTH}|{_MONTH} \d\d?(st|nd|rd|th)?),?[- ]\d\d(\d\d)?"
)
_DATE = re.compile(rf"({_DAY})(,?[t ]{_TIME})?|{_TIME}", re.IGNORECASE)


def type_words(name: str, raw: Words, wanted: str | None, remarks: Remarks) -> Column | np.ndarray:
    """Type a column that has text in it, or return its numbers if that is all it holds."""
    if raw.declared and wanted == "number":
        raw = _with_numbers(raw, list(map(to_number, raw.words)))
    counts = _word_counts(raw)
    if raw.numbers is None and not raw.declared and wanted != "category":
        raw = _read_spelled_numbers(name, raw, list(counts), wanted, remarks)
        counts = counts if raw.numbers is None else _word_counts(raw)
    numbers = distinct_numbers(raw)

    quantity = wanted == "number" or (not wanted and len(numbers) > FEW_LEVELS)
    if not (raw.declared or (wanted == "category" and not len(numbers))):
        gaps = gap_words(counts, len(numbers), quantity)
        note_gap_words(name, gaps, len(numbers), remarks)
        counts = {word: count for word, count in counts.items() if word not in gaps}

    if not counts or (len(numbers) and wanted != "category" and all(map(_INFINITE.fullmatch, counts))):
        return _numbers_of(raw, counts)
    if raw.numbers is not None or wanted == "number":
        _judge_mixture(name, raw, counts, quantity, wanted, remarks)
    column = _categories(name, raw, counts, numbers, wanted)
    if not column.reason and not raw.declared:
        _note_lookalikes(name, counts, remarks)
    return column


def _word_counts(raw: Words) -> dict[str, int]:
    return {word: count for word, count in zip(raw.words, count_levels(raw.codes, len(raw.words))) if count}


def _with_numbers(raw: Words, values: list[float]) -> Words:
    """The column with each word replaced by its value, unless that is NaN."""
    recode = [i if math.isnan(value) else -1 for i, value in enumerate(values)]
    return Words(relabel(raw.codes, recode), raw.words, np.array([*values, math.nan])[raw.codes])


def _read_spelled_numbers(
    name: str, raw: Words, words: list[str], wanted: str | None, remarks: Remarks
) -> Words:
    """Read words that are all true or false, or all amounts in one unit such as "12%", as numbers."""
    words = [word for word in words if word not in GAP_WORDS]
    if words and all(word.lower() in ("false", "true") for word in words):
        return _with_numbers(raw, [{"false": 0, "true": 1}.get(w.lower(), math.nan) for w in raw.words])
    if len(words) <= (0 if wanted else FEW_LEVELS) or not any(map(_WITH_UNIT.fullmatch, words[:20])):
        return raw
    parts = {word: match.groups("") for word in words if (match := _WITH_UNIT.fullmatch(word))}
    units = {(before + after).strip() for before, _, after in parts.values()}
    if len(units) > 1 or len(parts) < 0.9 * len(words):
        return raw
    amounts = [amount for _, amount, _ in parts.values()]
    mark = decimal_mark(amounts[:1000])
    if mark is None and (unclear := next((a for a in amounts if "," in a and is_ambiguous(a)), None)):
        raise InputError(
            f"Column {name!r} holds {unclear!r}, whose comma may mark decimals or thousands. Write its "
            "values as plain numbers."
        )
    values = [to_number(parts[word][1], mark) if word in parts else math.nan for word in raw.words]
    if all(map(math.isnan, values)):
        return raw
    if unit := units.pop():
        remarks.add("Read as numbers, without their unit", f"{name!r} ({unit})")
    return _with_numbers(raw, values)


def _note_lookalikes(name: str, words: Iterable[str], remarks: Remarks) -> None:
    seen: dict[str, str] = {}
    for word in sorted(words):
        other = seen.setdefault(unicodedata.normalize("NFKC", word).casefold().rstrip("."), word)
        if other != word:
            remarks.add(
                "Levels that differ only in spelling are kept apart",
                f"{name!r} ({other[:40]!r} and {word[:40]!r})",
                "If they mean the same, spell them alike.",
            )
            return


def _numbers_of(raw: Words, infinite: dict[str, int]) -> np.ndarray:
    numbers = np.full(len(raw.codes), np.nan) if raw.numbers is None else raw.numbers
    for word in infinite:
        numbers = np.where(raw.codes == raw.words.index(word), float(word), numbers)
    return numbers


def _judge_mixture(
    name: str, raw: Words, counts: dict[str, int], quantity: bool, wanted: str | None, remarks: Remarks
) -> None:
    """Refuse a quantity with stray words in it, and warn of any other column that is mostly numbers."""
    numbers = 0 if raw.numbers is None else np.count_nonzero(~np.isnan(raw.numbers))
    words = sum(counts.values())
    misspelled = not wanted and len(counts) > FEW_LEVELS and all(map(looks_numeric, counts))
    if wanted == "number" or misspelled or (quantity and (len(counts) <= 5 or words <= 0.1 * numbers)):
        row = int(np.argmax(np.array([*(word in counts for word in raw.words), False])[raw.codes]))
        word = raw.words[raw.codes[row]][:40]
        others = f" ({words:,} of its cells are not numbers)" if words > 1 else ""
        hint = " If the row is a second line of the header, remove it." if row == 0 else ""
        if looks_numeric(word):
            hint = " If the decimal mark is misread, name it with read_table's decimal= or --decimal."
        raise InputError(
            f"Column {name!r} should hold numbers, but row {row + 1:,} holds {word!r}{others}. Correct the "
            "cell, name it as missing (missing= or --missing), or make the column a category (types= or "
            f"--type).{hint}"
        )
    if not wanted and numbers >= words:
        remarks.add(
            "Numbers mixed with words, and so read as text",
            f"{name!r} ({quoted((word[:40] for word in sorted(counts)), 3)})",
            "If the words mean missing, name them with missing= or --missing.",
        )


def _categories(
    name: str, raw: Words, counts: dict[str, int], numbers: np.ndarray, wanted: str | None
) -> Column:
    """Code the levels in order, numbers before words, so that the codes do not depend on the container."""
    words = sorted(counts)
    if raw.declared and not any(math.isnan(to_number(word)) for word in words):
        words.sort(key=float)
    position = {word: len(numbers) + i for i, word in enumerate(words)}
    codes = relabel(raw.codes, [position.get(word, -1) for word in raw.words])
    level_counts = [counts[word] for word in words]
    if raw.numbers is not None and len(numbers):
        codes = np.where(np.isnan(raw.numbers), codes, np.searchsorted(numbers, raw.numbers)).astype(
            codes.dtype
        )
        level_counts = count_levels(codes, len(numbers) + len(words))

    present, levels = sum(level_counts), len(level_counts)
    column = Column(name, "category", codes, len(codes) - present, level_counts)
    if levels == 1:
        column.reason = Reason.CONSTANT
    elif wanted:
        pass
    elif not raw.declared and _are_dates(words):
        column.kind, column.reason = "date", Reason.DATE
    elif levels > 2 and levels >= 0.95 * present:
        column.kind, column.reason = "text", Reason.IDENTIFIER
    elif levels > FEW_LEVELS and present < ROWS_PER_LEVEL * levels:
        column.kind, column.reason = "text", Reason.MANY_LEVELS
    return column


def _are_dates(words: list[str]) -> bool:
    sample = words[:: 1 + len(words) // 50]
    return sum(bool(_DATE.fullmatch(word)) for word in sample) >= 0.8 * len(sample)


def without_codes(raw: Words, words: set[str], numbers: list[float]) -> Words:
    """The column with the user's missing-value codes made missing."""
    words = words | {*map(spell, numbers)}
    recode = [-1 if word in words or to_number(word) in numbers else i for i, word in enumerate(raw.words)]
    values = None if raw.numbers is None else np.where(np.isin(raw.numbers, numbers), np.nan, raw.numbers)
    return Words(relabel(raw.codes, recode), raw.words, values, raw.declared)
