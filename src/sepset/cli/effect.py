"""`sepset effect`."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sepset._errors import InputError
from sepset._notice import emit
from sepset.cli.discover import GraphOptions
from sepset.cli.groups import with_groups
from sepset.cli.knowledge import KnowledgeOptions, split_names
from sepset.cli.output import check_outputs
from sepset.cli.reading import TableOptions
from sepset.cli.running import AsJson, SearchOptions, TableFile, showing_progress

if TYPE_CHECKING:
    from sepset.data.reading import Reading
    from sepset.run.options import Searching

# The flags of a search that an effect reads too.
_ABOUT_ROWS = ("intervention", "time", "no_time", "lags", "season", "difference", "seed", "n_jobs")


def _text(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help)


Level = Annotated[str | None, _text("--level", "LEVEL", "The outcome's level, whose share to give.")]
Sheets = Annotated[
    list[str] | None,
    typer.Option(
        "-o", "--output", metavar="FILE", help="Write a .html page, or a .svg, .png or .pdf plot. Repeatable."
    ),
]


@dataclass(frozen=True)
class QuestionOptions:
    values: Annotated[str | None, _text("--values", "LOW,HIGH", "The cause's two values to compare.")] = None
    level: Level = None
    adjust: Annotated[
        list[str] | None,
        _text("--adjust", "A,B", "Adjust for just these; '' for none. Repeatable."),
    ] = None
    by: Annotated[str | None, _text("--by", "COLUMN", "Give the effect in each group of this column.")] = None
    through: Annotated[
        list[str] | None, _text("--through", "A,B", "Give the part that passes through these. Repeatable.")
    ] = None
    learner: Annotated[str | None, _text("--learner", "NAME", "trees, to always add boosted trees.")] = None
    horizon: Annotated[int | None, _text("--horizon", "N", "With --time, the steps to follow it for.")] = None
    push: Annotated[bool, typer.Option("--push", help="With --time, move the cause once, not for good.")] = (
        False
    )

    def keywords(self) -> dict[str, Any]:
        pair = None if self.values is None else split_names(self.values)
        if pair is not None and len(pair) != 2:
            raise InputError(
                f"--values takes two values of the cause, as in --values 10,20, not {self.values!r}."
            )
        return vars(self) | {"values": pair, "adjust": _names(self.adjust), "through": _names(self.through)}


def _names(entries: list[str] | None) -> list[str] | None:
    return None if entries is None else [name for entry in entries for name in split_names(entry)]


@with_groups
def effect(
    file: TableFile,
    cause: Annotated[str, typer.Argument(metavar="CAUSE", help="The column to set.")],
    target: Annotated[str, typer.Argument(metavar="OUTCOME", help="The column to watch.")],
    graph_file: Annotated[
        str | None, _text("--graph", "FILE", "A saved result or your own graph, in place of a search.")
    ] = None,
    sheets: Sheets = None,
    as_json: AsJson = False,
    *,
    question: QuestionOptions,
    known: KnowledgeOptions,
    graph: GraphOptions,
    search: SearchOptions,
    table: TableOptions,
) -> None:
    """Say what happens to one column if another is changed."""
    from sepset.results.graph_record import GraphRecord
    from sepset.run.effect import effect_from, opened_graph
    from sepset.run.effect_answer import asked_of

    check_sheets(sheets, file, graph_file, known.knowledge)
    if graph_file is not None:
        _refuse_search_flags(known, graph, search)
    subject = None if graph_file is None else opened_graph(graph_file)
    seed = search.seed or (subject.settings.get("seed", 0) if isinstance(subject, GraphRecord) else 0)
    asked = asked_of(cause, target, **question.keywords(), seed=seed)
    with opened(file, known, graph, search, table) as (data, reading, searching):
        found = effect_from(data, reading, asked, subject, searching)
    emit(found.warnings)
    print(found.to_json() if as_json else found)
    for path in sheets or ():
        found.save(path)


def check_sheets(paths: list[str] | None, *inputs: str | None) -> None:
    """Before the work, so that none is lost."""
    if paths:
        from sepset.view.sheet import check_sheet_path

        for path in paths:
            check_sheet_path(path)
        check_outputs(paths, inputs)


@contextlib.contextmanager
def opened(
    file: str, known: KnowledgeOptions, graph: GraphOptions, search: SearchOptions, table: TableOptions
) -> "Iterator[tuple[object, Reading, Searching]]":
    """The table and the flags as the library takes them. Progress is shown while they are held."""
    from sepset.data.reading import Reading
    from sepset.run.options import Searching

    knowledge, about_rows = known.read(), {field.name for field in fields(Reading)}
    with showing_progress():
        data = table.read(file)
    with search.keywords() as common:
        options = graph.keywords() | table.column_options() | common
        reading = Reading(**{name: value for name, value in options.items() if name in about_rows})
        rest = {name: value for name, value in options.items() if name not in about_rows}
        yield data, reading, Searching(**rest, knowledge=knowledge)


def _refuse_search_flags(*groups: Any) -> None:
    for group in groups:
        for field in fields(group):
            if field.name not in _ABOUT_ROWS and getattr(group, field.name) != field.default:
                raise InputError(
                    f"--{field.name.replace('_', '-')} steers a search, and with --graph there is none. "
                    "Leave out one or the other."
                )
