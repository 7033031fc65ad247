"""`Result.drivers`: every column's effect on one outcome."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from sepset._errors import InputError, whole_number
from sepset._files import FilePath
from sepset.audit.prior.earliness import Prior
from sepset.data.reading import Name, Reading
from sepset.data.table import Table
from sepset.effects.beliefs import Beliefs
from sepset.effects.drivers import ranked
from sepset.effects.record import Driver, Ranking
from sepset.parallel.opening import open_pool
from sepset.results.graph_record import GraphRecord
from sepset.run.effect_rows import bearing_on, rows_for_result
from sepset.view import drivers_text
from sepset.view.effect_json import ranking_json

if TYPE_CHECKING:
    from sepset._notice import Notice
    from sepset.view.drawing import Drawing
    from sepset.view.sheet import Sheet


class Drivers(pd.DataFrame):
    """A frame with a row for each column, the clearest driver first. A part or a copy of it is a plain frame.

    Its columns are `cause`, `status`, `estimate`, `low` and `high` (the 95% interval), `start` and `end` (the
    values compared), `per_unit`, `verdict`, `rests_on` and `note`.
    """

    _metadata = ["_ranking"]  # noqa: RUF012
    _ranking: Ranking

    @property
    def warnings(self) -> "tuple[Notice, ...]":
        """What limits the ranking."""
        return self._ranking.warnings

    def draw(self) -> "Drawing":
        """A plot of the estimates and their intervals, to show or to `save`."""
        return self._sheet().draw()

    def save(self, path: FilePath) -> None:
        """Write a page (.html), or the plot alone (.svg, .png or .pdf)."""
        self._sheet().save(path)

    def _sheet(self) -> "Sheet":
        from sepset.view.drivers_sheet import drivers_sheet

        return drivers_sheet(self._ranking)

    def _json(self) -> str:
        return ranking_json(self._ranking, str(self))

    def __str__(self) -> str:
        return drivers_text.text(self._ranking)

    def _repr_html_(self) -> str:
        return self._sheet().cell()


def drivers_of(
    result: GraphRecord, outcome: Name, *, level: object = None, data: object = None, n_jobs: int = -1
) -> Drivers:
    """`Result.drivers`, whose caller issues the warnings."""
    ranking = ranking_of(result, outcome, level=level, data=data, n_jobs=n_jobs)
    numbers = dict.fromkeys(["estimate", "low", "high", "per_unit"], float)
    found = Drivers(pd.DataFrame(ranking.drivers, columns=Driver._fields).astype(numbers))
    found._ranking = ranking
    return found


def ranking_of(
    result: GraphRecord,
    outcome: Name,
    *,
    among: Collection[str] | None = None,
    level: object = None,
    data: object = None,
    n_jobs: int = -1,
) -> Ranking:
    """Of the columns `among`, or else of all."""
    refuse_series(bool(result.settings.get("time")))
    name = str(outcome)
    table, beliefs, notices = rows_for_result(result, data, Reading(), (name,))
    assert beliefs is not None
    beliefs = _less_what_the_names_deny(beliefs, result, table)
    causes = [
        v for v in result.graph.nodes if v != name and v in table.index and (among is None or v in among)
    ]
    with open_pool(n_jobs) as pool:
        found = ranked(
            table, beliefs, name, level, causes, whole_number("seed", result.settings.get("seed", 0), 0), pool
        )
    return replace(found, warnings=(*bearing_on(notices, table, {name, *causes}), *found.warnings))


def _less_what_the_names_deny(beliefs: Beliefs, result: GraphRecord, table: Table) -> Beliefs:
    """On real tables the data often put a price before a lot's size. The names are the better guide."""
    given = result.settings.get("given")
    if isinstance(given, dict) and given.get("presume") is False:
        return beliefs
    prior = result._prior or Prior(table)  # a saved result has none
    known = [arrow for arrow in beliefs.resisted if set(arrow) <= table.index.keys()]
    return replace(beliefs, resisted=[(a, b) for a, b in known if prior.lead(a, b) >= 0])


def refuse_series(timed: bool) -> None:
    if timed:
        raise InputError(
            "In a series an effect builds up over time, so no one number ranks the columns. Ask `effect` of "
            "each, with a horizon."
        )
