"""Notices in the making, while a table is read and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sepset._notice import Notice, Value


@dataclass
class _Shared:
    """One fault, and the columns that have it."""

    code: str
    fault: str
    remedy: str
    values: Mapping[str, Value] | None
    columns: list[str] = field(default_factory=list)
    items: list[str] = field(default_factory=list)

    def notice(self) -> Notice:
        finding = f"{self.fault}: {', '.join(self.items)}."
        return Notice(self.code, finding, self.remedy, dict.fromkeys(self.columns), self.values)


class Remarks:
    """Collects notices. Columns with the same fault share one, which names each."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, ...], _Shared | Notice] = {}

    def add(
        self,
        code: str,
        fault: str,
        column: str,
        remedy: str = "",
        detail: str = "",
        values: Mapping[str, Value] | None = None,
    ) -> None:
        """The text reads "FAULT: 'column' (detail), 'other'. REMEDY". `fault` quotes the `values`."""
        shared = self._entries.setdefault((code, fault, remedy), _Shared(code, fault, remedy, values))
        assert isinstance(shared, _Shared)
        shared.columns.append(column)
        shared.items.append(f"{column!r} ({detail})" if detail else repr(column))

    def append(self, notice: Notice) -> None:
        """Add a notice that is complete as it is."""
        self._entries[notice.code, notice] = notice

    def notices(self) -> tuple[Notice, ...]:
        entries = self._entries.values()
        return tuple(entry if isinstance(entry, Notice) else entry.notice() for entry in entries)
