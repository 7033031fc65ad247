"""Columns as they arrive from a file or a frame, before they are typed."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sepset._errors import InputError, quoted


@dataclass(frozen=True, eq=False)
class Words:
    """A column with text in it. Each cell is a word, a number, or neither (missing)."""

    codes: np.ndarray  # an index into `words`, or -1
    words: list[str]  # distinct; some may be unused
    numbers: np.ndarray | None = None  # NaN where the cell is not a number
    declared: bool = False  # the user's frame calls it categorical


@dataclass(frozen=True)
class Unusable:
    """A column of dates, lists or the like."""

    kind: str
    missing: int


RawColumn = np.ndarray | Words | Unusable  # an array holds floats, integers or booleans


@dataclass(frozen=True, eq=False)
class Source:
    """A table whose columns are not yet typed, with what its reader had to say."""

    names: list[str]
    columns: list[RawColumn]
    rows: int
    warnings: tuple[str, ...] = ()


def distinct_names(names: Iterable[object]) -> list[str]:
    """Column names as strings; refuses any that repeat."""
    texts = list(map(str, names))
    if len(set(texts)) < len(texts):
        repeated = [name for name, count in Counter(texts).items() if count > 1]
        raise InputError(f"More than one column is named {quoted(repeated, 10)}. Give each its own name.")
    return texts


def spell(number: float) -> str:
    """A number as a user would type it."""
    return repr(float(number)).removesuffix(".0")


class Remarks:
    """Warnings in the making. Columns with the same fault share one, which names each."""

    def __init__(self) -> None:
        self._items: dict[tuple[str, str], list[str]] = {}

    def add(self, fault: str, item: str, remedy: str = "") -> None:
        self._items.setdefault((fault, remedy), []).append(item)

    def messages(self) -> list[str]:
        return [
            f"{fault}: {', '.join(items)}. {remedy}".rstrip()
            for (fault, remedy), items in self._items.items()
        ]
