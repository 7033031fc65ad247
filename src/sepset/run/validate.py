"""`validate`: what a table says of a graph that you already have."""

import difflib
import json
import numbers
import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import PurePath

from sepset._errors import InputError, quoted
from sepset._files import FilePath, check_writable, write_atomically
from sepset._notice import Notice, emit
from sepset._saved import envelope
from sepset._saved_notices import notices_to_dict
from sepset.audit.account import notices_of
from sepset.audit.validation import validation_of
from sepset.audit.validation_record import ValidationRecord
from sepset.data.check.prepare import load
from sepset.data.reading import Name, Names, Reading
from sepset.data.source import Source
from sepset.design.design import Design
from sepset.design.time.short_panel import LONG_PANEL, is_short_panel
from sepset.design.time.steps import lag_range, with_lags
from sepset.graph.graph import Graph
from sepset.graph.reading import read_graph
from sepset.graph.separation import Member
from sepset.graph.walk import refuse_cycle
from sepset.parallel.opening import open_pool
from sepset.run.planning import design_of
from sepset.run.study import Purpose, Study, open_study
from sepset.view.drawing import Drawing
from sepset.view.sheet import Sheet, check_sheet_path
from sepset.view.validation_sheet import validation_sheet
from sepset.view.validation_words import paragraphs, terminal_text


@dataclass(frozen=True, eq=False, repr=False)
class Validation(ValidationRecord):
    """What `validate` returns. Print it for the verdict, the violations and the edits.

    Attributes:
        graph: The graph as it was given.
        hidden: Its nodes that no test could hold fixed: the latent ones, and those that the table lacks.
        violations: The independences that fail, with the pair most in need of an edge first.
        unsupported: The (cause, effect) arrows that the data do not show. One from the past has its lag too.
        edits: Changes that would mend the graph, in the order to make them.
        unmended: How many violations would be left after those edits.
        tests: How many independences the graph implies, and were tested.
        untestable: How many more had too few rows.
        alpha: The chance that a true graph has any violation.
        rows: The size of the table.
        warnings: What limits the verdict.
    """

    def __repr__(self) -> str:
        return terminal_text(self)

    def to_dict(self) -> dict[str, object]:
        """The outcome as plain JSON values."""
        unsupported = [dict(zip(("cause", "effect", "lag"), (*arrow, 0))) for arrow in self.unsupported]
        return {
            **envelope("validation"),
            "consistent": self.consistent,
            "violations": [
                asdict(each) | {"pair": [*each.pair], "given": [*each.given]} for each in self.violations
            ],
            "unsupported": unsupported,
            "edits": [edit._asdict() for edit in self.edits],
            "unmended": self.unmended,
            "hidden": list(self.hidden),
            "tests": self.tests,
            "untestable": self.untestable,
            "alpha": self.alpha,
            "rows": self.rows,
            **notices_to_dict(self.warnings),
        }

    def to_json(self) -> str:
        """`to_dict` as text."""
        return json.dumps(self.to_dict(), indent=2)

    def draw(self) -> Drawing:
        """The graph, with its violations and its unsupported arrows marked."""
        return self._sheet().draw()

    def save(self, path: FilePath) -> None:
        """Write a .json file, an .html page, or the picture as .svg, .png or .pdf."""
        if check_output(path) == ".json":
            write_atomically(path, self.to_json() + "\n")
        else:
            self._sheet().save(path)

    def _repr_html_(self) -> str:
        return self._sheet().cell()

    def _sheet(self) -> Sheet:
        return validation_sheet(self, paragraphs(self))


def check_output(path: FilePath) -> str:
    """Refuse a path that a validation could not be written to, and return its extension."""
    if PurePath(path).suffix.lower() != ".json":
        return check_sheet_path(path)
    check_writable(path)
    return ".json"


def validate(
    data: object,
    graph: object,
    *,
    alpha: float = 0.05,
    types: Mapping[Name, str] | None = None,
    missing: object = None,
    counts: Name | None = None,
    weights: Name | None = None,
    cluster: Name | None = None,
    environment: Name | None = None,
    interventions: Mapping[Hashable, Names] | None = None,
    unit: Name | None = None,
    time: Sequence[Name] | Name | None = None,
    season: Sequence[float] | float | str = "auto",
    difference: Names | None = None,
    n_jobs: int = -1,
) -> Validation:
    """Test a graph against a table, whatever the shapes of its links.

    Each pair that the graph keeps apart is tested given the later one's parents. Columns that are not in
    the graph are not read.

    Args:
        data: A frame, a 2-D array or a path, as for `discover`.
        graph: A `Graph`, a `Result`, or the file of either. It may have undecided edges, hidden causes and
            lags. Latent nodes, and nodes that the table lacks, are hidden.
        alpha: The chance that a true graph has any violation.
        types: As in `discover`, like the arguments from here to `difference`.
        n_jobs: The number of threads, or -1 for all. It does not change the result.

    Returns:
        The violations, the arrows that the data do not show, and the edits that would mend the graph.
    """
    if isinstance(alpha, bool) or not isinstance(alpha, numbers.Real) or not 1e-100 <= float(alpha) < 1:
        raise InputError(f"alpha must be a number between 0 and 1, such as 0.05, not {alpha!r}.")
    tested = _graph_of(graph)
    if tested.lagged and time is None:
        raise InputError("The graph has lags, so name the column of times with time= or --time.")
    reading = Reading(
        types=types,
        missing=missing,
        counts=counts,
        weights=weights,
        cluster=cluster,
        environment=environment,
        interventions=interventions,
        unit=unit,
        time=time,
        season=season,
        difference=difference,
    )
    study, columns = _study_of(data, tested, reading)
    design = _lagged(design_of(study), tested)
    notices = [*study.notices, *notices_of(design.facts, design.table.names), *_about(tested, study, columns)]
    with open_pool(n_jobs) as pool:
        record = validation_of(tested, design, float(alpha), notices, pool)
    emit(record.warnings)
    return Validation(**vars(record))


def _graph_of(given: object) -> Graph:
    graph = read_graph(given) if isinstance(given, str | os.PathLike) else getattr(given, "graph", given)
    if not isinstance(graph, Graph):
        raise InputError(
            f"graph must be a sepset.Graph, a result of discover or a path, not a {type(given).__name__}."
        )
    refuse_cycle(((a, b) for a, b, kind in graph.edges if kind in ("->", "o->")), "graph's arrows")
    return graph


def _study_of(data: object, graph: Graph, reading: Reading) -> tuple[Study, tuple[str, ...]]:
    """The study of the graph's columns, and the names of all the table's."""
    source = None if isinstance(data, Graph) else load(data)
    if not isinstance(source, Source):
        raise InputError("A graph is tested on a table's rows, and a DAG or a correlation matrix has none.")
    roles = [reading.counts, reading.weights, reading.cluster, reading.environment, reading.unit]
    roles += reading.time if isinstance(reading.time, list | tuple) else [reading.time]
    unread = {*graph.latent, *(str(role) for role in roles if role is not None)}
    columns = [name for name in source.names if name in graph.nodes and name not in unread]
    if len(columns) < (1 if graph.lagged else 2):
        raise InputError(
            f"The table has too few of the graph's nodes to test it. The graph has {quoted(graph.nodes, 8)}, "
            f"and the table {quoted(source.names, 8)}. Give them the same names."
        )
    # A frame may keep a role in its index, which only the frame itself shows.
    opened = source if isinstance(data, str | os.PathLike) else data
    study = open_study(opened, replace(reading, columns=columns), Purpose(adapts=False))
    return study, tuple(source.names)


def _lagged(design: Design, graph: Graph) -> Design:
    """One step further back than the graph goes, where the rows allow it, to show a lag that it lacks."""
    table = design.table
    if table.roles.time is None:
        return design
    if is_short_panel(table):
        raise InputError(
            f"With fewer than {LONG_PANEL} waves, a unit's own level passes for memory, so a graph over time "
            "cannot be tested. Test a graph without lags, with unit= or --unit alone."
        )
    longest = max((lag for _, _, lag in graph.lagged), default=0)
    lags = max(longest, min(longest + 1, lag_range(table, None)[1]))
    return with_lags(design, lag_range(table, lags)[0], may_shorten=False)


def _about(graph: Graph, study: Study, columns: tuple[str, ...]) -> Iterator[Notice]:
    """A node that the table lacks is hidden, unless its name was only misspelt."""
    spare = {name.casefold(): name for name in columns if name not in graph.nodes}
    for name in graph.nodes:
        if name in graph.latent or name in study.table.index or name in study.table.roles.named.values():
            continue
        if name in columns and name in study.set_aside:
            finding = f"{name!r} is taken as hidden, since its column is left out: {study.set_aside[name]}."
            yield Notice("node-left-out", finding, "See `sepset check` for how to keep it.", [name])
        elif name not in columns and (near := difflib.get_close_matches(name.casefold(), spare, 1, 0.8)):
            finding = f"{name!r} is taken as hidden, since the table has no such column."
            yield Notice("node-not-in-table", finding, f"If you meant {spare[near[0]]!r}, rename it.", [name])
    yield from Member(graph).notices
