"""`sepset export`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import sepset
from sepset.cli.output import Around, MinStrength, OutputOptions, Outputs, Steps, raise_failures


def export(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A saved result or blanket, or any graph file.")
    ],
    outputs: Outputs = None,
    around: Around = None,
    steps: Steps = None,
    min_strength: MinStrength = None,
) -> None:
    """Write a saved result in other formats, with no new search, or convert a graph file."""
    if not outputs:
        raise sepset.InputError("Say what to write, as in -o report.html or -o graph.svg.")
    from sepset.view.writing import kind_of

    subject = _open(file)
    output = OutputOptions(outputs, around, steps, min_strength)
    output.check(file, kind_of(subject))
    if graph := getattr(subject, "graph", None):
        output.check_graph(pag=graph.is_pag, lagged=bool(graph.lagged))
    raise_failures(output.write(subject, searched=False))


def _open(file: str) -> Any:
    from sepset._saved import read_saved

    if Path(file).suffix.lower() != ".json":
        return sepset.read_graph(file)
    try:
        read_saved(file)
    except sepset.InputError:
        return sepset.read_graph(file)
    return sepset.load(file)
