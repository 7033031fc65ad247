"""What a result and a blanket share: how they were found, and how they are saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sepset._errors import InputError, unknown
from sepset._files import FilePath
from sepset.ci.cost import Cost
from sepset.data.check.record import DataCheck
from sepset.graph.knowledge import Knowledge


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Finding:
    method: str
    test: str
    reason: str  # what ran, and why
    settings: dict[str, Any]  # what is needed to repeat the run
    cost: Cost
    warnings: list[str]
    check: DataCheck | None  # None for an oracle
    knowledge: Knowledge | None
    _variables: Sequence[str]  # in search order, which the evidence's indices follow
    _saved_by: dict[str, Any]

    @cached_property
    def _index(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self._variables)}

    def _position(self, name: str) -> int:
        if name in self._index:
            return self._index[name]
        for column in self.check.columns if self.check else ():
            if column.name == name:
                raise InputError(f"The column {name!r} was left out of the search: {column.note}.")
        raise unknown("variable", name, self.check.used if self.check else self._variables)

    def save(self, path: FilePath) -> None:
        """Write by extension: .json for `sepset.load`, an .html report, .svg, .png, .pdf or a graph file."""
        from sepset.results.outputs import save

        save(self, path)

    def _repr_svg_(self) -> str:
        from sepset.results.outputs import notebook_svg

        return notebook_svg(self)

    def _repr_html_(self) -> str:
        from sepset.results.outputs import notebook_html

        return notebook_html(self)

    def to_json(self) -> str:
        """The saved form."""
        from sepset.results.saved import to_json

        return to_json(self)
