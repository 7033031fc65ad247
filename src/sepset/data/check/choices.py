"""The user's choices about columns, checked against the table's names."""

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sepset._errors import InputError, unknown
from sepset.data.check.aside import Aside
from sepset.data.source import distinct_names

KINDS = ("number", "category")
TYPES = (*KINDS, "log")


class LeftOut(NamedTuple):
    aside: Aside
    note: str


@dataclass(frozen=True)
class Choices:
    types: dict[str, str]
    left_out: dict[str, LeftOut]
    protected: set[str]
    missing: dict[str | None, set[str]]  # the codes of each column, and under None those of all

    def missing_in(self, name: str) -> set[str]:
        return self.missing.get(None, set()) | self.missing.get(name, set())

    def keeps_codes(self, name: str) -> bool:
        """Whether the user says that no value is a code, with an empty list for the column or the table."""
        return any(key in self.missing and not self.missing[key] for key in (None, name))


def read_choices(
    names: list[str],
    types: Any = None,
    columns: Any = None,
    drop: Any = None,
    missing: Any = None,
    protect: Any = None,
    counts: Any = None,
    roles: Mapping[Any, str] | None = None,
) -> Choices:
    known = dict.fromkeys(names)

    def existing(given: Any) -> list[str]:
        chosen = list(map(str, _items(given)))
        for name in chosen:
            if name not in known:
                raise unknown("column", name, known)
        return chosen

    if not isinstance(types, Mapping | None):
        raise InputError(
            "types must map column names to 'number', 'category' or 'log', as in {'age': 'number'}."
        )
    kinds = dict(zip(existing(types), types.values())) if types else {}
    for kind in kinds.values():
        if not isinstance(kind, str) or kind not in TYPES:
            raise unknown("column type", kind, TYPES)

    def listed(given: Any) -> list[str]:
        """Split "a,b", as the command line allows, unless it is itself a name."""
        entries = map(str, _items(given))
        return existing(
            name for entry in entries for name in ([entry] if entry in known else entry.split(","))
        )

    protected = set(existing(protect))
    left_out = dict.fromkeys(listed(drop), LeftOut(Aside.DROPPED, "dropped"))
    if dropped := sorted(protected & left_out.keys()):
        raise InputError(
            f"Column {dropped[0]!r} is needed, but it is dropped. Take it out of drop= or --drop."
        )
    if columns is not None:
        chosen = protected.union(listed(columns))
        left_out |= {
            name: LeftOut(Aside.NOT_CHOSEN, "not chosen")
            for name in names
            if name not in chosen and name not in left_out
        }

    if not isinstance(counts, str | numbers.Integral | None):
        raise InputError(f"counts must be the name of a column, not a {type(counts).__name__}.")
    notes = {**(roles or {}), **({} if counts is None else {counts: "the count of each row"})}
    for name, note in zip(existing(notes), notes.values()):
        if name in protected:
            raise InputError(f"Column {name!r} is {note}, so it cannot be a variable too. Choose another.")
        left_out[name] = LeftOut(Aside.ROLE, note)
    remedy = "Give each its own name, or leave them all out with drop= or --drop."
    distinct_names((name for name in names if name not in left_out), remedy)

    codes = _missing_codes(missing, known)
    existing([name for name in codes if name is not None])
    return Choices(kinds, left_out, protected, codes)


def _missing_codes(missing: Any, known: Mapping[str, None]) -> dict[str | None, set[str]]:
    """From a list, in which "hbp=2" is a code of one column, or from a mapping of names to codes."""
    given = missing.items() if isinstance(missing, Mapping) else [(None, missing)]
    codes: dict[str | None, set[str]] = {}
    for column, listed in given:
        items = _items(listed)
        if listed is not None and not items:
            codes.setdefault(None if column is None else str(column), set())
        for code in items:
            if not isinstance(code, str | numbers.Real):
                raise InputError(
                    "missing must be a list of numbers and strings, or map column names to such lists, "
                    f"not {missing!r}."
                )
            name, word = None if column is None else str(column), str(code)
            cuts = [i for i, mark in enumerate(word) if mark == "=" and word[:i] in known]
            if name is None and cuts:
                name, word = word[: cuts[-1]], word[cuts[-1] + 1 :]
            codes.setdefault(name, set())
            if word.strip():
                codes[name].add(word.strip())
    return codes


def _items(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
