"""`sepset drivers`."""

from typing import Annotated

import typer

from sepset._notice import emit
from sepset.cli.discover import GraphOptions
from sepset.cli.effect import Level, Sheets, check_sheets, opened
from sepset.cli.groups import with_groups
from sepset.cli.knowledge import KnowledgeOptions
from sepset.cli.reading import TableOptions
from sepset.cli.running import AsJson, SearchOptions, TableFile


@with_groups
def drivers(
    file: TableFile,
    target: Annotated[str, typer.Argument(metavar="OUTCOME", help="The column to explain.")],
    level: Level = None,
    sheets: Sheets = None,
    as_json: AsJson = False,
    *,
    known: KnowledgeOptions,
    graph: GraphOptions,
    search: SearchOptions,
    table: TableOptions,
) -> None:
    """Rank every column by its effect on one outcome."""
    from sepset.run.drivers_search import drivers_from

    check_sheets(sheets, file, known.knowledge)
    with opened(file, known, graph, search, table) as (data, reading, searching):
        found = drivers_from(data, reading, searching, target, level)
    emit(found.warnings)
    print(found._json() if as_json else found)
    for path in sheets or ():
        found.save(path)
