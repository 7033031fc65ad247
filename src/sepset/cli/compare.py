"""`sepset compare`: a found graph against the true one, or one run against another."""

import json
from pathlib import Path
from typing import Annotated

import typer

import sepset


def compare(
    found: Annotated[Path, typer.Argument(metavar="FOUND", help="A saved result, or any graph file.")],
    true: Annotated[Path, typer.Argument(metavar="TRUE", help="The true graph's file, or another run's.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    as_given: Annotated[bool, typer.Option("--as-given", help="Keep every arrow of a DAG.")] = False,
) -> None:
    """Score a found graph against the true one, or see what changed between two runs.

    Prints the structural Hamming distance, precision and recall, and the edges that differ.
    A DAG is replaced by its CPDAG, or beside a PAG by its PAG; a saved result is taken as it is.
    """
    comparison = sepset.compare(found, true, as_given=as_given)
    print(json.dumps(comparison.to_dict(), indent=2) if as_json else comparison)
