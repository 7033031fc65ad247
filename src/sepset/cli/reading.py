"""The options of every command that reads a table."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from sepset._errors import InputError

Names = list[str] | None


def _option(*flags: str, metavar: str | None = None, help: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, show_default=False)


@dataclass(frozen=True)
class TableOptions:
    """How to read the file, and what to do with its columns."""

    types: Annotated[
        Names,
        _option("--type", metavar="NAME=KIND", help="Make a column a number or a category. Repeatable."),
    ] = None
    columns: Annotated[
        Names, _option("--columns", metavar="A,B", help="Use only these columns. Repeatable.")
    ] = None
    drop: Annotated[Names, _option("--drop", metavar="A,B", help="Leave these columns out. Repeatable.")] = (
        None
    )
    missing: Annotated[
        Names,
        _option("--missing", metavar="CODE", help="A value that means missing, such as -200. Repeatable."),
    ] = None
    delimiter: Annotated[
        str | None,
        _option("--delimiter", metavar="CHAR", help="What separates cells: a character, tab or space."),
    ] = None
    decimal: Annotated[str | None, _option("--decimal", metavar="CHAR", help="The decimal mark: . or ,")] = (
        None
    )
    encoding: Annotated[
        str | None, _option("--encoding", metavar="NAME", help="The text encoding, such as cp1252.")
    ] = None
    header: Annotated[
        bool | None, _option("--header/--no-header", help="Whether the first row holds the column names.")
    ] = None
    skip: Annotated[int | None, _option("--skip", metavar="N", help="Lines to skip above the table.")] = None
    sheet: Annotated[str | None, _option("--sheet", metavar="NAME", help="The workbook's sheet to read.")] = (
        None
    )
    correlation: Annotated[
        bool,
        _option("--correlation", help="The file is a correlation or covariance matrix, row count first."),
    ] = False

    def read(self, path: Any) -> Any:
        """The file's contents, in a form that every search accepts as data. "-" is standard input."""
        from sepset.data.read.files import read_source

        return read_source(
            path,
            delimiter=self.delimiter,
            decimal=self.decimal,
            encoding=self.encoding,
            header=self.header,
            skip=self.skip,
            sheet=self.sheet,
            correlation=self.correlation,
        )

    def column_options(self) -> dict[str, Any]:
        """The `types`, `columns`, `drop` and `missing` keywords."""
        types = {}
        for entry in self.types or ():
            name, equals, kind = entry.rpartition("=")
            if not equals:
                raise InputError(f"--type takes NAME=number or NAME=category, not {entry!r}.")
            types[name] = kind
        return {"types": types or None, "columns": self.columns, "drop": self.drop, "missing": self.missing}
