"""`sepset effect`."""

from dataclasses import fields
from typing import Annotated, Any

import typer

import sepset
from sepset._errors import unknown
from sepset._notice import emit
from sepset.cli.discover import GraphOptions, run_search
from sepset.cli.groups import with_groups
from sepset.cli.knowledge import KnowledgeOptions, split_names
from sepset.cli.reading import TableOptions
from sepset.cli.running import AsJson, SearchOptions, TableFile, showing_progress

_ABOUT_ROWS = ("environment", "intervention", "unit", "seed")  # flags of a search that an effect reads too


def _text(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help)


@with_groups
def effect(
    file: TableFile,
    cause: Annotated[str, typer.Argument(metavar="CAUSE", help="The column to set.")],
    target: Annotated[str, typer.Argument(metavar="OUTCOME", help="The column to watch.")],
    graph_file: Annotated[
        str | None, _text("--graph", "FILE", "A saved result or your own graph, in place of a search.")
    ] = None,
    values: Annotated[str | None, _text("--values", "LOW,HIGH", "The cause's two values to compare.")] = None,
    level: Annotated[
        str | None, _text("--level", "LEVEL", "The outcome's level, whose share to give.")
    ] = None,
    adjust: Annotated[
        list[str] | None, _text("--adjust", "A,B", "Adjust for these instead; '' for none. Repeatable.")
    ] = None,
    learner: Annotated[
        str | None, _text("--learner", "NAME", "trees, to fit boosted trees where the cause is a category.")
    ] = None,
    as_json: AsJson = False,
    *,
    known: KnowledgeOptions,
    graph: GraphOptions,
    search: SearchOptions,
    table: TableOptions,
) -> None:
    """Say what happens to one column if another is changed, and what to adjust for."""
    from sepset.results.effect import check_question, effect_of

    held = None if adjust is None else [name for entry in adjust for name in split_names(entry)]
    check_question(cause, target, held)
    pair = None if values is None else split_names(values)
    if pair is not None and len(pair) != 2:
        raise sepset.InputError(
            f"--values takes two values of the cause, as in --values 10,20, not {values!r}."
        )
    if graph.time:
        raise sepset.InputError("An effect over time is not supported yet. `discover` gives each arc's size.")
    if graph_file is not None:
        _refuse_search_flags(known, graph, search)
    asked: dict[str, Any] = {"values": pair, "level": level, "adjust": held, "learner": learner}
    knowledge = known.read()
    with showing_progress():
        data = table.read(file)
    for name in (cause, target, *(held or ())):
        if name not in data.names:
            raise unknown("column", name, data.names)
    if graph_file is None:
        found = effect_of(run_search(data, graph, search, knowledge, table), cause, target, **asked)
        emit(found.warnings)
    else:
        asked |= {name: graph.keywords()[name] for name in ("environment", "interventions", "unit")}
        asked |= table.column_options() | {"seed": search.seed or None}
        found = sepset.effect(data, cause, target, graph=graph_file, **asked)
    print(found.to_json() if as_json else found)


def _refuse_search_flags(*groups: Any) -> None:
    for group in groups:
        for field in fields(group):
            if field.name not in _ABOUT_ROWS and getattr(group, field.name) != field.default:
                raise sepset.InputError(
                    f"--{field.name.replace('_', '-')} steers a search, and with --graph there is none. "
                    "Leave out one or the other."
                )
