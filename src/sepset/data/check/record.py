"""The data check: each column's type, and what is done with it."""

import html
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sepset._errors import printable
from sepset._notice import Notice
from sepset._saved_notices import notices_from_dict, notices_to_dict
from sepset.data.check.aside import Aside

_NOTEBOOK_ROWS = 200
_DOES_NOT_VARY = (Aside.CONSTANT, Aside.TICK_BOX, Aside.BACKGROUND)


class ColumnCheck(NamedTuple):
    """What one input column holds.

    Attributes:
        name: The column's name.
        kind: "number", "category", "text", "date", "empty", "other", or "unread" if it was left out.
        levels: How many distinct values a category or a text column has; otherwise 0.
        missing: How many cases have no value.
        used: Whether it takes part.
        note: Why it is set aside, or how it was typed, in words that may change.
        aside: Why it is set aside, as a string that does not change, such as "constant"; otherwise None.
    """

    name: str
    kind: str
    levels: int
    missing: int
    used: bool
    note: str
    aside: Aside | None = None

    def to_dict(self) -> dict[str, Any]:
        saved = self._asdict()
        aside = saved.pop("aside")
        return saved if aside in (None, Aside.UNRECORDED) else saved | {"aside": str(aside)}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "ColumnCheck":
        aside = None if saved["used"] else Aside(saved.get("aside", Aside.UNRECORDED))
        return cls(
            saved["name"],
            saved["kind"],
            saved["levels"],
            saved["missing"],
            saved["used"],
            saved["note"],
            aside,
        )


@dataclass(frozen=True, repr=False)
class DataCheck:
    """What the data check found. It holds no rows. Print it to read it.

    Attributes:
        columns: Every input column, in input order.
        rows: How many cases the table has.
        warnings: The notices about the table.
    """

    columns: tuple[ColumnCheck, ...]
    rows: int
    warnings: tuple[Notice, ...] = ()

    @property
    def used(self) -> tuple[str, ...]:
        """The names of the columns that take part, in input order."""
        return tuple(column.name for column in self.columns if column.used)

    @property
    def held_fixed(self) -> tuple[str, ...]:
        """The columns that are set aside because they do not vary, so that they confound nothing."""
        return tuple(column.name for column in self.columns if column.aside in _DOES_NOT_VARY)

    def with_warnings(self, notices: Iterable[Notice]) -> "DataCheck":
        """With these notices added."""
        return replace(self, warnings=(*self.warnings, *notices))

    def setting_aside(self, notes: Mapping[str, str], aside: Aside) -> "DataCheck":
        """With these columns out of use, and their notes replaced."""
        columns = (
            c._replace(used=False, note=notes[c.name], aside=aside) if c.name in notes else c
            for c in self.columns
        )
        return replace(self, columns=tuple(columns))

    def with_notes(self, notes: dict[str, str]) -> "DataCheck":
        """With these notes added, by column."""
        columns = (
            c._replace(note="; ".join(filter(None, [c.note, notes[c.name]]))) if c.name in notes else c
            for c in self.columns
        )
        return replace(self, columns=tuple(columns))

    def to_dict(self) -> dict[str, Any]:
        columns = [column.to_dict() for column in self.columns]
        return {"rows": self.rows, "columns": columns, **notices_to_dict(self.warnings)}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "DataCheck":
        return cls(
            tuple(map(ColumnCheck.from_dict, saved["columns"])), saved["rows"], notices_from_dict(saved)
        )

    def _headline(self) -> str:
        return f"{self.rows:,} rows; {len(self.used):,} of {len(self.columns):,} columns used"

    def __repr__(self) -> str:
        return f"<DataCheck: {self._headline()}>"

    def _repr_html_(self) -> str:
        head, *body = self._cells()
        rows = [("th", head), *(("td", row) for row in body[:_NOTEBOOK_ROWS])]
        lines = ("".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) for tag, row in rows)
        notes = [f"Warning: {printable(warning)}" for warning in self.warnings]
        if len(body) > _NOTEBOOK_ROWS:
            notes.insert(0, f"The first {_NOTEBOOK_ROWS} columns are shown. Print the check to see all.")
        # The classes keep a notebook from setting a name between dollar signs as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{self._headline()}</p>'
            f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
            f"{''.join(f'<p>{html.escape(note)}</p>' for note in notes)}</div>"
        )

    def _cells(self) -> list[tuple[str, ...]]:
        cells: list[tuple[str, ...]] = [("Column", "Type", "Levels", "Missing", "Used", "Note")]
        for name, kind, levels, missing, used, note, _ in self.columns:
            counts = (f"{count:,}" if count else "" for count in (levels, missing))
            cells.append((printable(name), kind, *counts, "yes" if used else "no", printable(note)))
        return cells

    def __str__(self) -> str:
        cells = self._cells()
        width = min(40, max(len(row[0]) for row in cells))
        lines = [
            "{:{width}}  {:8}  {:>7}  {:>9}  {:4}  {}".format(*row, width=width).rstrip() for row in cells
        ]
        warnings = [f"Warning: {printable(warning)}" for warning in self.warnings]
        return "\n\n".join("\n".join(part) for part in ([self._headline()], lines, warnings) if part)
