"""The options of every command that reads a table."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from sepset._errors import InputError

Names = list[str] | None
Text = str | None
_ROLES = ("counts", "weights", "cluster", "environment", "unit")
_READING = ("delimiter", "decimal", "encoding", "header", "skip", "sheet", "correlation", "transpose")


def _option(flag: str, metavar: str | None, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, show_default=False)


@dataclass(frozen=True)
class TableOptions:
    """How to read the file, and what to do with its columns."""

    types: Annotated[
        Names, _option("--type", "NAME=KIND", "Make a column a number, a category or a log. Repeatable.")
    ] = None
    columns: Annotated[Names, _option("--columns", "A,B", "Use only these columns. Repeatable.")] = None
    drop: Annotated[Names, _option("--drop", "A,B", "Leave these columns out. Repeatable.")] = None
    missing: Annotated[
        Names,
        _option(
            "--missing",
            "CODE",
            "A value that means missing: -200, or age=999 for one column. Repeatable. "
            "--missing age= keeps the codes that would be taken for no answer.",
        ),
    ] = None
    counts: Annotated[
        Text, _option("--counts", "COLUMN", "The column that says how many cases each row stands for.")
    ] = None
    weights: Annotated[Text, _option("--weights", "COLUMN", "The column of survey weights.")] = None
    cluster: Annotated[
        Text, _option("--cluster", "COLUMN", "The column that says which rows were sampled together.")
    ] = None
    environment: Annotated[
        Text, _option("--environment", "COLUMN", "Each row's condition, batch or site.")
    ] = None
    unit: Annotated[Text, _option("--unit", "COLUMN", "Who or what each row measures.")] = None
    delimiter: Annotated[
        Text, _option("--delimiter", "CHAR", "What separates cells: a character, tab or space.")
    ] = None
    decimal: Annotated[Text, _option("--decimal", "CHAR", "The decimal mark: . or ,")] = None
    encoding: Annotated[Text, _option("--encoding", "NAME", "The text encoding, such as cp1252.")] = None
    header: Annotated[
        bool | None, _option("--header/--no-header", None, "Whether the first row holds the column names.")
    ] = None
    skip: Annotated[int | None, _option("--skip", "N", "Lines to skip above the table.")] = None
    sheet: Annotated[Text, _option("--sheet", "NAME", "The workbook's sheet, or the R object, to read.")] = (
        None
    )
    correlation: Annotated[
        bool,
        _option("--correlation", None, "The file is a correlation or covariance matrix, row count first."),
    ] = False

    transpose: Annotated[
        bool, _option("--transpose", None, "Each row is a variable, named by the first column.")
    ] = False

    def read(self, path: Any) -> Any:
        """The file's contents, in a form that every search accepts as data. "-" is standard input."""
        from sepset.data.read.files import read_source

        return read_source(path, **{name: getattr(self, name) for name in _READING})

    def column_options(self) -> dict[str, Any]:
        """The `types`, `columns`, `drop` and `missing` keywords, and the roles of columns that are given."""
        types = {}
        for entry in self.types or ():
            name, equals, kind = entry.rpartition("=")
            if not equals:
                raise InputError(f"--type takes NAME=number, NAME=category or NAME=log, not {entry!r}.")
            types[name] = kind
        options = {
            "types": types or None,
            "columns": self.columns,
            "drop": self.drop,
            "missing": self.missing,
        }
        return options | {role: getattr(self, role) for role in _ROLES if getattr(self, role) is not None}
