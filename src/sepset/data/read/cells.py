"""Cells of text become numbers where they spell one, and words where they do not."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from sepset.data.source import Words, spell

_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, '’\xa0\u202f]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. '’\xa0\u202f]\d{3})+(,\d*)?"),
}
_WIDE_MARKS = str.maketrans("−－．，", "--.,")
_OWED = re.compile(r"\(([\d.,]+)\)|([\d.,]+)-")  # negative numbers as accountants write them
_EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
LONG = 1e15  # from here on a float may not hold a whole number's every digit
_LONG = re.compile(r"[+-]?\d{16,}")


def to_number(text: str, decimal: str | None = None) -> float:
    """The finite number that `text` spells, or NaN. Thousands may be grouped once `decimal` is known."""
    if not text.isascii():
        text = text.translate(_WIDE_MARKS)
    if text.endswith((")", "-")) and (owed := _OWED.fullmatch(text)):
        text = f"-{owed[1] or owed[2]}"
    if decimal and text[-1:].isdigit() and _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^\d{decimal}-]", "", text)
    if decimal == ",":
        text = text.replace(".", "_").replace(",", ".")
    try:
        number = float(text)
    except ValueError:
        return math.nan
    return number if math.isfinite(number) and "_" not in text else math.nan


def looks_numeric(text: str) -> bool:
    return not (math.isnan(to_number(text, ".")) and math.isnan(to_number(text, ",")))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most cells show, or None if none shows one. 1,234 and 1.234 show neither."""
    votes = {".": 0, ",": 0}
    for cell in map(str.strip, cells):
        if ("." in cell or "," in cell) and not _EITHER_MARK.fullmatch(cell):
            for mark in votes:
                votes[mark] += not math.isnan(to_number(cell, mark))
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def ambiguous_number(column: Sequence[str]) -> str:
    """A cell whose mark may set off decimals or thousands, in a column that shows no decimal mark; or ""."""
    unclear = next(filter(_EITHER_MARK.fullmatch, map(str.strip, column)), "")
    # Points are taken as decimal unless, as in 987 and 1.234, only some of a column's cells have one.
    return unclear if "," in unclear or any(cell.strip().isdecimal() for cell in column) else ""


def cell_number(text: str, decimal: str | None = None) -> float:
    """As `to_number`, but a very long whole number is left as a word, for `settle_long_numbers`."""
    number = to_number(text, decimal)
    return math.nan if abs(number) >= LONG and _LONG.fullmatch(text) else number


def split_labels(codes: np.ndarray, labels: Sequence[str], declared: bool = False) -> Words:
    """Sort a dictionary-coded column's labels into numbers and words. A blank label is missing."""
    stripped = [label.strip() for label in labels]
    values = [math.nan] * len(labels) if declared else list(map(cell_number, stripped))
    words: dict[str, int] = {}
    recode = [
        words.setdefault(label, len(words)) if label and math.isnan(value) else -1
        for label, value in zip(stripped, values)
    ]
    numbers = None if all(map(math.isnan, values)) else np.array([*values, math.nan])[codes]
    column = Words(relabel(codes, recode), list(words), numbers, declared)
    return column if declared else settle_long_numbers(column)


def settle_long_numbers(raw: Words) -> Words:
    """Very long whole numbers become floats, unless that would merge two, or they are identifiers."""
    long = {word: float(word) for word in raw.words if len(word) > 15 and _LONG.fullmatch(word)}
    if not long:
        return raw
    once_each = raw.numbers is None and len(raw.words) == np.count_nonzero(raw.codes >= 0)
    if len(set(long.values())) == len(long) and not (once_each and len(set(map(len, long))) == 1):
        return with_numbers(raw, [long.get(word, math.nan) for word in raw.words])
    return Words(*all_as_words(raw))


def with_numbers(raw: Words, values: Sequence[float]) -> Words:
    """The column with each word replaced by its value, unless that is NaN."""
    words = [word for word, value in zip(raw.words, values) if math.isnan(value)]
    position = {word: i for i, word in enumerate(words)}
    numbers = np.array([*values, math.nan])[raw.codes]
    if raw.numbers is not None:
        numbers = np.where(raw.codes < 0, raw.numbers, numbers)
    return Words(relabel(raw.codes, [position.get(word, -1) for word in raw.words]), words, numbers)


def all_as_words(raw: Words) -> tuple[np.ndarray, list[str]]:
    """Codes and labels for every cell: the numbers in order, then the words."""
    if raw.numbers is None:
        return raw.codes, raw.words
    numbers = distinct_numbers(raw)
    codes = np.where(raw.codes < 0, -1, raw.codes.astype(np.intp) + len(numbers))
    codes = np.where(np.isnan(raw.numbers), codes, np.searchsorted(numbers, raw.numbers))
    labels = [*map(spell, numbers.tolist()), *raw.words]
    return codes.astype(code_type(len(labels))), labels


def distinct_numbers(raw: Words) -> np.ndarray:
    return np.empty(0) if raw.numbers is None else np.unique(raw.numbers[~np.isnan(raw.numbers)])


def code_type(levels: int) -> type[np.signedinteger]:
    return np.int8 if levels <= 127 else np.int16 if levels <= 32767 else np.int32


def relabel(codes: np.ndarray, recode: Sequence[int]) -> np.ndarray:
    """Replace each code c by recode[c], in the narrowest type. The code -1 stays."""
    dtype = code_type(max(recode, default=0) + 1)
    if list(recode) == list(range(len(recode))):
        return codes.astype(dtype, copy=False)
    if codes.dtype == np.int8 and dtype is np.int8:  # several times faster than indexing
        table = np.full(256, -1, np.int8)
        table[: len(recode)] = recode
        return np.frombuffer(bytearray(codes.tobytes().translate(table.tobytes())), np.int8)
    return np.array([*recode, -1], dtype)[codes]


def count_levels(codes: np.ndarray, levels: int, weights: np.ndarray | None = None) -> list[int]:
    """How many cases hold each code from 0. `weights` are the cases in each row, where it is not one."""
    if weights is not None:
        return np.bincount(codes.astype(np.intp) + 1, weights, levels + 1)[1:].astype(np.int64).tolist()
    if levels <= 12 and len(codes) > 2000:  # comparing is vectorised, and bincount is not
        return [int(np.count_nonzero(codes == level)) for level in range(levels)]
    return np.bincount(codes.astype(np.intp) + 1, minlength=levels + 1)[1:].tolist()


def count_cases(chosen: np.ndarray, weights: np.ndarray | None) -> int:
    """How many cases the rows of a mask stand for."""
    return int(np.count_nonzero(chosen) if weights is None else weights[chosen].sum())
