"""`sepset validate`."""

from typing import Annotated

import typer

from sepset._errors import InputError
from sepset.cli.discover import GraphOptions
from sepset.cli.groups import with_groups
from sepset.cli.reading import TableOptions
from sepset.cli.running import AsJson, Jobs, TableFile, showing_progress

_OVER_ROWS = ("interventions", "time", "season", "difference")


@with_groups
def validate(
    file: TableFile,
    graph: Annotated[str, typer.Argument(metavar="GRAPH", help="Any graph file, or a saved result.")],
    alpha: Annotated[
        float, typer.Option("--alpha", metavar="P", help="The chance that a true graph has any violation.")
    ] = 0.05,
    outputs: Annotated[
        list[str] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="Write a .json, .html, .svg, .png or .pdf file. Repeatable.",
        ),
    ] = None,
    as_json: AsJson = False,
    n_jobs: Jobs = -1,
    intervention: Annotated[
        list[str] | None,
        typer.Option("--intervention", metavar="VALUE=A,B", help="What an environment acted on. Repeatable."),
    ] = None,
    time: Annotated[
        list[str] | None,
        typer.Option("--time", metavar="COLUMN", help="Each row's time, for a graph with lags."),
    ] = None,
    season: Annotated[
        str, typer.Option("--season", metavar="N,M", help="The cycles to remove, in steps; 0 for none.")
    ] = "auto",
    difference: Annotated[
        list[str] | None,
        typer.Option("--difference", metavar="A,B", help="Use these columns' changes. Repeatable."),
    ] = None,
    *,
    table: TableOptions,
) -> None:
    """Test a graph of your own against a table, and list the edits that would mend it."""
    from sepset.run.validate import check_output, validate

    options = table.column_options()
    if options.pop("columns") or options.pop("drop"):
        raise InputError(
            "The graph says which columns are read, so leave out --columns and --drop. To hide a column, "
            "mark its node as latent."
        )
    rows = GraphOptions(intervention=intervention, time=time, season=season, difference=difference).keywords()
    options |= {name: rows[name] for name in _OVER_ROWS}
    for path in outputs or ():
        check_output(path)
    with showing_progress():
        checked = validate(table.read(file), graph, alpha=alpha, n_jobs=n_jobs, **options)
    for path in outputs or ():
        checked.save(path)
    print(checked.to_json() if as_json else checked)
