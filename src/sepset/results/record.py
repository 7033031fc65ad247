"""What the records of a graph and of a blanket share: how they were found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from sepset._errors import InputError, unknown
from sepset._notice import Notice
from sepset._version import __version__
from sepset.ci.cost import Cost
from sepset.data.check.record import DataCheck
from sepset.graph.knowledge import Knowledge

Json: TypeAlias = "str | int | float | bool | Sequence[Json] | Mapping[str, Json] | None"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RunRecord:
    """Names that start with an underscore are shared within the package, and hidden from its users."""

    method: str
    test: str
    reason: str  # what ran, and why
    settings: Mapping[str, Json]  # what is needed to repeat the run
    cost: Cost
    warnings: list[Notice]
    check: DataCheck | None  # None for an oracle
    knowledge: Knowledge | None
    _variables: Sequence[str]  # in search order, which the evidence's indices follow
    _version: str = __version__  # of the sepset that ran the search

    @property
    def _refits(self) -> int:
        refits = self.settings.get("bootstrap")
        return refits if isinstance(refits, int) else 0

    @cached_property
    def _index(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self._variables)}

    @cached_property
    def _knowledge_by_name(self) -> Knowledge:
        """With its wildcards and its "*" tier spelt out."""
        columns = [column.name for column in self.check.columns] if self.check else []
        return (self.knowledge or Knowledge())._resolved(list(dict.fromkeys(self._variables)), columns)

    def _position(self, name: str) -> int:
        if name in self._index:
            return self._index[name]
        for column in self.check.columns if self.check else ():
            if column.name == name:
                raise InputError(f"The column {name!r} was left out of the search: {column.note}.")
        raise unknown("variable", name, self.check.used if self.check else self._variables)
