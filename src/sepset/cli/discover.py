"""`sepset discover`."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

import sepset
from sepset.cli.groups import with_groups
from sepset.cli.knowledge import KnowledgeOptions, split_names
from sepset.cli.output import OutputOptions
from sepset.cli.reading import TableOptions
from sepset.cli.running import SearchOptions, TableFile, auto_or, showing_progress


def _text(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help)


@dataclass(frozen=True)
class GraphOptions:
    """The options that only a search for a graph has."""

    method: Annotated[str, _text("--method", "NAME", "auto, refine, p3pc, peel, pc-stable, pc or fci.")] = (
        "auto"
    )
    hidden: Annotated[bool, typer.Option("--hidden", help="Allow for hidden causes, and give a PAG.")] = False
    min_effect: Annotated[
        str, _text("--min-effect", "R", "The weakest partial correlation that earns an edge.")
    ] = "auto"
    presume: Annotated[
        bool, typer.Option("--presume/--no-presume", help="Direct edges from what their columns are called.")
    ] = True
    intervention: Annotated[
        list[str] | None, _text("--intervention", "VALUE=A,B", "What an environment acted on. Repeatable.")
    ] = None
    time: Annotated[
        list[str] | None, _text("--time", "COLUMN", "Each row's time; repeat it for a date and an hour.")
    ] = None
    no_time: Annotated[
        bool, typer.Option("--no-time", help="Take the rows as independent, even if they follow a date.")
    ] = False
    lags: Annotated[str, _text("--lags", "N", "The largest lag, in steps.")] = "auto"
    season: Annotated[str, _text("--season", "N,M", "The cycles to remove, in steps; 0 for none.")] = "auto"
    difference: Annotated[
        list[str] | None, _text("--difference", "A,B", "Use these columns' changes. Repeatable.")
    ] = None
    screen: Annotated[str, _text("--screen", "NAME", "The test for large sets.")] = "auto"
    c1: Annotated[int | None, _text("--c1", "N", "P3PC's large sets per pair (3).")] = None
    c2: Annotated[int | None, _text("--c2", "N", "Variables left out of each large set (4).")] = None

    def keywords(self) -> dict[str, Any]:
        options = {
            name: value for name, value in vars(self).items() if name not in ("intervention", "no_time")
        }
        periods = [auto_or(int, "--season", period) for period in self.season.split(",")]
        return options | {
            "min_effect": auto_or(float, "--min-effect", self.min_effect),
            "lags": auto_or(int, "--lags", self.lags),
            "season": periods[0] if len(periods) == 1 else periods,
            "time": self._time(),
            "difference": [name for entry in self.difference or () for name in split_names(entry)] or None,
            "interventions": _interventions(self.intervention or []) or None,
        }

    def _time(self) -> list[str] | str | bool | None:
        if not self.time:
            return False if self.no_time else None
        if self.no_time:
            raise sepset.InputError("--time and --no-time do not work together. Leave one of them out.")
        return self.time[0] if len(self.time) == 1 else self.time


def _interventions(entries: list[str]) -> dict[str, list[str]]:
    targets: dict[str, list[str]] = {}
    for entry in entries:
        value, equals, names = entry.rpartition("=")
        if not equals:
            raise sepset.InputError(
                f"--intervention takes VALUE=A,B, as in --intervention drug=akt, not {entry!r}."
            )
        targets.setdefault(value, []).extend(split_names(names) if names else [])
    return targets


def run_search(
    data: Any, graph: GraphOptions, search: SearchOptions, knowledge: Any, table: TableOptions
) -> Any:
    """`discover` on a table that has been read."""
    options = graph.keywords() | table.column_options()
    with search.keywords() as common:
        return sepset.discover(data, knowledge=knowledge, **common, **options)


@with_groups
def discover(
    file: TableFile,
    *,
    output: OutputOptions,
    known: KnowledgeOptions,
    graph: GraphOptions,
    search: SearchOptions,
    table: TableOptions,
) -> None:
    """Find which columns directly cause which."""
    output.check(file, "graph", known.knowledge)
    output.check_graph(pag=graph.hidden or graph.method == "fci", lagged=bool(graph.time))
    knowledge = known.read()
    with showing_progress():
        data = table.read(file)
    output.check_header(data, table.column_options())
    output.deliver(run_search(data, graph, search, knowledge, table))
