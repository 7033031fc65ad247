"""`sepset test`."""

import dataclasses
import json
import math
from typing import Annotated

import typer

import sepset
from sepset.cli.discover import split_names
from sepset.cli.groups import with_groups
from sepset.cli.reading import TableOptions
from sepset.cli.running import AsJson, Seed, TableFile, TestName, showing_progress


@with_groups
def test(
    file: TableFile,
    x: Annotated[str, typer.Argument(metavar="X")],
    y: Annotated[str, typer.Argument(metavar="Y")],
    given: Annotated[
        list[str] | None, typer.Option("--given", metavar="A,B", help="Columns to condition on. Repeatable.")
    ] = None,
    test: TestName = "auto",
    seed: Seed = 0,
    as_json: AsJson = False,
    *,
    table: TableOptions,
) -> None:
    """Test whether two columns are independent, given others."""
    options = table.column_options()
    if options.pop("columns") or options.pop("drop"):
        raise sepset.InputError(
            "A test reads only the columns that it names, so leave out --columns and --drop."
        )
    names = [name for entry in given or () for name in split_names(entry)]
    with showing_progress():
        outcome = sepset.ci_test(table.read(file), x, y, names, test, seed=seed, **options)
    fields = {
        name: None if value == -math.inf else value for name, value in dataclasses.asdict(outcome).items()
    }
    print(json.dumps(fields) if as_json else outcome)
