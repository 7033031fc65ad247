"""The options that give background knowledge."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

import sepset


@dataclass(frozen=True)
class KnowledgeOptions:
    exogenous: Annotated[
        list[str] | None,
        Option("--exogenous", metavar="A,B", help="Columns that no other column causes. Repeatable."),
    ] = None
    outcome: Annotated[
        list[str] | None,
        Option("--outcome", metavar="A,B", help="Columns that cause no other column. Repeatable."),
    ] = None
    tier: Annotated[
        list[str] | None,
        Option(
            "--tier", metavar="A,B", help="Columns that no later tier can cause; '*' is the rest. Repeatable."
        ),
    ] = None
    forbid: Annotated[
        list[str] | None, Option("--forbid", metavar="A,B", help="Forbid the arrow A -> B. Repeatable.")
    ] = None
    require: Annotated[
        list[str] | None, Option("--require", metavar="A,B", help="Require the arrow A -> B. Repeatable.")
    ] = None
    knowledge: Annotated[
        str | None, Option("--knowledge", metavar="FILE", help="A knowledge file: Tetrad's, or .json.")
    ] = None

    def read(self) -> Any:
        known = sepset.read_knowledge(self.knowledge) if self.knowledge else sepset.Knowledge()
        if known.tiers and self.tier:
            raise sepset.InputError("Give the tiers in the --knowledge file or with --tier, not in both.")
        return known | sepset.Knowledge(
            [split_names(tier) for tier in self.tier or ()],
            [_arrow("--forbid", entry) for entry in self.forbid or ()],
            [_arrow("--require", entry) for entry in self.require or ()],
            exogenous=_columns("--exogenous", self.exogenous),
            outcomes=_columns("--outcome", self.outcome),
        )


def split_names(entry: str) -> list[str]:
    """Names between commas. One that holds a comma goes in double quotes, as in CSV."""
    import csv

    try:
        return next(csv.reader([entry], skipinitialspace=True))
    except csv.Error:
        raise sepset.InputError(f"Cannot find the names in {entry[:80]!r}. Write them as a,b.") from None


def _columns(flag: str, entries: list[str] | None) -> list[str]:
    if "" in (entries or ()):
        raise sepset.InputError(f"{flag} takes the names of columns, as in {flag} age,sex.")
    return [name for entry in entries or () for name in split_names(entry)]


def _arrow(flag: str, entry: str) -> list[str]:
    names = [name.strip() for name in entry.split("->")] if "->" in entry else split_names(entry)
    if len(names) != 2:
        raise sepset.InputError(
            f"{flag} takes a cause and an effect, as in {flag} price,sales, not {entry!r}."
        )
    return names
