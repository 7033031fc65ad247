"""`sepset blanket`."""

from typing import Annotated

import typer

import sepset
from sepset.cli.groups import with_groups
from sepset.cli.knowledge import KnowledgeOptions
from sepset.cli.output import OutputOptions
from sepset.cli.reading import TableOptions
from sepset.cli.running import SearchOptions, TableFile


@with_groups
def blanket(
    file: TableFile,
    target: Annotated[str, typer.Option("--target", metavar="NAME", help="The column to explain.")],
    method: Annotated[
        str, typer.Option("--method", metavar="NAME", help="auto, refine, ipc-mb, pcmb, iamb or inter-iamb.")
    ] = "auto",
    *,
    output: OutputOptions,
    search: SearchOptions,
    known: KnowledgeOptions,
    table: TableOptions,
) -> None:
    """Find the few columns that matter for one target: its Markov blanket."""
    output.check(file, "blanket", known.knowledge)
    knowledge = known.read()
    with search.keywords() as options:
        options |= table.column_options() | {"knowledge": knowledge}
        result = sepset.markov_blanket(table.read(file), target, method, **options)
    output.deliver(result)
