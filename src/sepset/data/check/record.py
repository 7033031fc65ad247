"""The data check: each column's type, and what is done with it."""

import html
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sepset._errors import printable

_NOTEBOOK_ROWS = 200


class ColumnCheck(NamedTuple):
    """What one input column holds."""

    name: str
    kind: str  # "number", "category", "text", "date", "empty", "other", or "unread" if left out
    levels: int  # distinct values of a category or text column; otherwise 0
    missing: int
    used: bool
    note: str  # why it is set aside, or how it was typed


@dataclass(frozen=True, repr=False)
class DataCheck:
    """Every input column, in input order, and the warnings about them. It holds no rows."""

    columns: tuple[ColumnCheck, ...]
    rows: int
    warnings: tuple[str, ...] = ()

    @property
    def used(self) -> tuple[str, ...]:
        """The names of the columns that take part, in input order."""
        return tuple(column.name for column in self.columns if column.used)

    def with_notes(self, notes: dict[str, str]) -> "DataCheck":
        """With these notes added, by column."""
        columns = (
            c._replace(note="; ".join(filter(None, [c.note, notes[c.name]]))) if c.name in notes else c
            for c in self.columns
        )
        return replace(self, columns=tuple(columns))

    def to_dict(self) -> dict[str, Any]:
        columns = [column._asdict() for column in self.columns]
        return {"rows": self.rows, "columns": columns, "warnings": list(self.warnings)}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "DataCheck":
        columns = (ColumnCheck(*(column[key] for key in ColumnCheck._fields)) for column in saved["columns"])
        return cls(tuple(columns), saved["rows"], tuple(saved["warnings"]))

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
        for name, kind, levels, missing, used, note in self.columns:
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
