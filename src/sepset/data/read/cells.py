"""Cells of text become numbers where they spell one, and words where they do not."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from sepset.data.source import Words

_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, '’\xa0\u202f]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. '’\xa0\u202f]\d{3})+(,\d*)?"),
}
_WIDE_MARKS = str.maketrans("−－．，", "--.,")
_OWED = re.compile(r"\(([\d.,]+)\)|([\d.,]+)-")  # negative numbers as accountants write them
_EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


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


def is_ambiguous(text: str) -> bool:
    """Whether a number's one mark could be a decimal mark or a thousands separator."""
    return bool(_EITHER_MARK.fullmatch(text.strip()))


def split_labels(codes: np.ndarray, labels: Sequence[str], declared: bool = False) -> Words:
    """Sort a dictionary-coded column's labels into numbers and words. A blank label is missing."""
    stripped = [label.strip() for label in labels]
    values = [math.nan] * len(labels) if declared else list(map(to_number, stripped))
    words: dict[str, int] = {}
    recode = [
        words.setdefault(label, len(words)) if label and math.isnan(value) else -1
        for label, value in zip(stripped, values)
    ]
    numbers = None if all(map(math.isnan, values)) else np.array([*values, math.nan])[codes]
    return Words(relabel(codes, recode), list(words), numbers, declared)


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


def count_levels(codes: np.ndarray, levels: int) -> list[int]:
    """How many cells hold each code from 0."""
    if levels <= 12 and len(codes) > 2000:  # comparing is vectorised, and bincount is not
        return [int(np.count_nonzero(codes == level)) for level in range(levels)]
    return np.bincount(codes.astype(np.intp) + 1, minlength=levels + 1)[1:].tolist()
