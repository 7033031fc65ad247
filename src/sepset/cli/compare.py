"""`sepset compare`: a found graph against the true one, or one run against another."""

import json
from pathlib import Path
from typing import Annotated

import typer

import sepset


def compare(
    first: Annotated[Path, typer.Argument(metavar="FIRST", help="A saved result, or any graph file.")],
    second: Annotated[
        Path, typer.Argument(metavar="SECOND", help="The true graph, or another saved result.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_given: Annotated[bool, typer.Option("--as-given", help="Keep every arrow of a DAG.")] = False,
) -> None:
    """Score a found graph against the true one, or see what changed between two runs.

    Prints the edges that differ and their number, and against a true graph also precision and recall.
    A DAG is replaced by its CPDAG, or beside a PAG by its PAG; a saved result is taken as it is.
    """
    comparison = sepset.compare(first, second, as_given=as_given)
    print(json.dumps(comparison.to_dict(), indent=2) if as_json else comparison)
