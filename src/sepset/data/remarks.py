"""Notices in the making, while a table is read and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sepset._errors import listed
from sepset._notice import Notice, Value

MOST_NAMED = 50  # in the text; a notice's `columns` hold them all


@dataclass
class _Shared:
    """One fault, and the columns that have it."""

    code: str
    fault: str
    remedy: str
    values: Mapping[str, Value] | None
    items: dict[str, str] = field(default_factory=dict)  # by column

    def notice(self) -> Notice:
        finding = f"{self.fault}: {listed(list(self.items.values()), MOST_NAMED)}."
        return Notice(self.code, finding, self.remedy, self.items, self.values)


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
        shared.items[column] = f"{column!r} ({detail})" if detail else repr(column)

    def append(self, notice: Notice) -> None:
        """Add a notice that is complete as it is."""
        self._entries[notice.code, notice] = notice

    def notices(self) -> tuple[Notice, ...]:
        entries = self._entries.values()
        return tuple(entry if isinstance(entry, Notice) else entry.notice() for entry in entries)
