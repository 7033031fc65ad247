"""`sepset discover`."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

import sepset
from sepset.cli.groups import with_groups
from sepset.cli.output import OutputOptions
from sepset.cli.reading import TableOptions
from sepset.cli.running import SearchOptions, TableFile


@dataclass(frozen=True)
class KnowledgeOptions:
    knowledge: Annotated[
        str | None, typer.Option("--knowledge", metavar="FILE", help="A Tetrad knowledge file.")
    ] = None
    tier: Annotated[
        list[str] | None,
        typer.Option("--tier", metavar="A,B", help="Columns that no later tier can cause. Repeatable."),
    ] = None
    forbid: Annotated[
        list[str] | None, typer.Option("--forbid", metavar="A,B", help="Forbid the arrow A -> B. Repeatable.")
    ] = None
    require: Annotated[
        list[str] | None,
        typer.Option("--require", metavar="A,B", help="Require the arrow A -> B. Repeatable."),
    ] = None

    def read(self) -> Any:
        known = sepset.read_knowledge(self.knowledge) if self.knowledge else sepset.Knowledge()
        if known.tiers and self.tier:
            raise sepset.InputError("Give the tiers in the --knowledge file or with --tier, not in both.")
        return sepset.Knowledge(
            known.tiers or [split_names(tier) for tier in self.tier or ()],
            [*known.forbidden, *(_arrow("--forbid", entry) for entry in self.forbid or ())],
            [*known.required, *(_arrow("--require", entry) for entry in self.require or ())],
        )


def split_names(entry: str) -> list[str]:
    """Names between commas. One that holds a comma goes in double quotes, as in CSV."""
    import csv

    return next(csv.reader([entry], skipinitialspace=True))


def _arrow(flag: str, entry: str) -> list[str]:
    names = [name.strip() for name in entry.split("->")] if "->" in entry else split_names(entry)
    if len(names) != 2:
        raise sepset.InputError(
            f"{flag} takes a cause and an effect, as in {flag} price,sales, not {entry!r}."
        )
    return names


@with_groups
def discover(
    file: TableFile,
    method: Annotated[
        str, typer.Option("--method", metavar="NAME", help="auto, refine, p3pc, peel, pc-stable or pc.")
    ] = "auto",
    *,
    output: OutputOptions,
    search: SearchOptions,
    screen: Annotated[
        str, typer.Option("--screen", metavar="NAME", help="The test for large sets.")
    ] = "auto",
    c1: Annotated[
        int | None, typer.Option("--c1", metavar="N", help="P3PC's large sets per pair (3).")
    ] = None,
    c2: Annotated[
        int | None, typer.Option("--c2", metavar="N", help="Variables left out of each large set (4).")
    ] = None,
    known: KnowledgeOptions,
    table: TableOptions,
) -> None:
    """Find which columns directly cause which."""
    output.check(file, "graph", known.knowledge)
    knowledge = known.read()
    with search.keywords() as options:
        options |= table.column_options() | {"screen": screen, "c1": c1, "c2": c2, "knowledge": knowledge}
        data = table.read(file)
        output.check_header(data, table.column_options())
        result = sepset.discover(data, method, **options)
    output.deliver(result)
