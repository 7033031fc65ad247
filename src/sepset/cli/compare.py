"""`sepset compare`: a found graph against the true one."""

import json
from pathlib import Path
from typing import Annotated

import typer

import sepset


def compare(
    found: Annotated[Path, typer.Argument(metavar="FOUND", help="A saved result, or any graph file.")],
    true: Annotated[Path, typer.Argument(metavar="TRUE", help="The true graph's file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score a found graph against the true one.

    Prints the structural Hamming distance, and precision and recall for edges and for arrows.
    A DAG is replaced by its CPDAG; a saved result is taken as it is.
    """
    comparison = sepset.compare(found, true)
    print(json.dumps(comparison.to_dict(), indent=2) if as_json else comparison)
