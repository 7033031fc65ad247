"""The options that say how a table is to be read, and what its rows are."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields

Name = Hashable  # of a column; it is compared as a string
Names = Iterable[Name] | Name
Saved = bool | str | list[str] | dict[str, "Saved"]

ROW_ROLES = ("weights", "cluster", "environment", "unit", "time")  # the options that each name a column


@dataclass(frozen=True, eq=False)
class Reading:
    """As the user gave them. `discover` says what each one means."""

    types: Mapping[Name, str] | None = None
    columns: Names | None = None
    drop: Names | None = None
    missing: Mapping[Name, object] | Iterable[object] | object | None = None
    counts: Name | None = None
    keep_odd_rows: bool = False
    weights: Name | None = None
    cluster: Name | None = None
    environment: Name | None = None
    interventions: Mapping[Hashable, Names] | None = None
    time: Sequence[Name] | Name | bool | None = None
    unit: Name | None = None
    lags: int | str = "auto"
    season: Sequence[float] | float | str = "auto"
    difference: Names | bool | None = None

    def given(self) -> dict[str, object]:
        """The options that are not at their defaults."""
        return {
            field.name: value
            for field in fields(self)
            if not is_default(value := getattr(self, field.name), field.default)
        }

    def saved(self) -> dict[str, Saved]:
        """The options that were given, as plain JSON values."""
        return {option: _plain(value) for option, value in self.given().items()}


def is_default(value: object, default: object) -> bool:
    """A user's value may be an array, which `==` would compare cell by cell."""
    if isinstance(default, bool):
        return bool(value) == default
    return value is None or (isinstance(value, str) and value == default)


def _plain(value: object) -> Saved:
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(item) for item in value]
    return value if isinstance(value, bool) else str(value)
