"""`sepset check`: how a file's columns would be typed and used."""

import json
from dataclasses import replace
from typing import Annotated

import typer

import sepset
from sepset._notice import emit
from sepset.cli.groups import with_groups
from sepset.cli.reading import TableOptions
from sepset.cli.running import showing_progress


@with_groups
def check(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The table, or - for standard input.")],
    table: TableOptions,
    as_json: Annotated[bool, typer.Option("--json", help="Print the check as JSON.")] = False,
) -> None:
    """Show each column's type, and what a search would do with it."""
    options = table.column_options()
    with showing_progress():
        found = sepset.check(table.read(file), **options)
    emit(found.warnings)
    print(json.dumps(found.to_dict(), indent=2) if as_json else replace(found, warnings=()))
