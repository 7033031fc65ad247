"""The ways out that a Result and a Blanket share. Drawing loads only when something is drawn."""

from typing import cast

from sepset._files import FilePath
from sepset.results.blanket_record import BlanketRecord
from sepset.results.graph_record import GraphRecord
from sepset.results.saving import to_json


class Outputs:
    @property
    def _record(self) -> GraphRecord | BlanketRecord:
        return cast(GraphRecord | BlanketRecord, self)

    def save(self, path: FilePath) -> None:
        """Write a file, whose extension chooses the format.

        Args:
            path: `.json` keeps everything, for `sepset.load`. `.html` is a report, and `.svg`, `.png` and
                `.pdf` are pictures. A graph can also go to any graph file, such as `.csv` or `.graphml`.
        """
        from sepset.view.writing import save

        save(self._record, path)

    def to_json(self) -> str:
        """The text that `save` writes to a `.json` file."""
        return to_json(self._record)

    def _repr_svg_(self) -> str:
        from sepset.view.drawn import notebook_svg

        return notebook_svg(self._record)

    def _repr_html_(self) -> str:
        from sepset.view.drawn import notebook_html

        return notebook_html(self._record)
