"""The user's choices about columns, checked against the table's names."""

import contextlib
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sepset._errors import InputError, unknown

KINDS = ("number", "category")


@dataclass(frozen=True)
class Choices:
    types: dict[str, str]
    left_out: dict[str, str]  # name: the note that says so
    protected: set[str]
    missing_words: set[str]
    missing_numbers: list[float]


def read_choices(
    names: list[str], types: Any, columns: Any, drop: Any, missing: Any, protect: Any
) -> Choices:
    known = dict.fromkeys(names)

    def existing(given: Any) -> list[str]:
        chosen = list(map(str, _items(given)))
        for name in chosen:
            if name not in known:
                raise unknown("column", name, known)
        return chosen

    if not isinstance(types, Mapping | None):
        raise InputError("types must map column names to 'number' or 'category', as in {'age': 'number'}.")
    kinds = dict(zip(existing(types), types.values())) if types else {}
    for kind in kinds.values():
        if not isinstance(kind, str) or kind not in KINDS:
            raise unknown("column type", kind, KINDS)

    def listed(given: Any) -> list[str]:
        """Split "a,b", as the command line allows, unless it is itself a name."""
        entries = map(str, _items(given))
        return existing(
            name for entry in entries for name in ([entry] if entry in known else entry.split(","))
        )

    protected = set(existing(protect))
    left_out = dict.fromkeys(listed(drop), "dropped")
    if dropped := sorted(protected & left_out.keys()):
        raise InputError(
            f"Column {dropped[0]!r} is needed, but it is dropped. Take it out of drop= or --drop."
        )
    if columns is not None:
        chosen = protected.union(listed(columns))
        left_out |= {name: "not chosen" for name in names if name not in chosen}

    words, values = set(), []
    for code in _items(missing):
        if isinstance(missing, Mapping) or not isinstance(code, str | numbers.Real):
            raise InputError(f"missing must be a list of numbers and strings, not {missing!r}.")
        words.add(str(code).strip())
        with contextlib.suppress(ValueError):
            values.append(float(code))
    return Choices(kinds, left_out, protected, words, values)


def _items(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
