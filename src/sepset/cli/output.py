"""Where a command's result goes."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from sepset._files import check_writable
from sepset.cli.running import AsJson


@dataclass(frozen=True)
class OutputOptions:
    outputs: Annotated[
        list[str] | None, typer.Option("--output", "-o", metavar="PATH", help="Save the result. Repeatable.")
    ] = None
    as_json: AsJson = False

    def check(self, source: str, kind: str) -> None:
        """Refuse a bad path before the work starts. `source` is the input file; `kind` is "graph" or "blanket"."""
        for path in self.outputs or ():
            check_writable(path)

    def deliver(self, result: Any) -> None:
        print(result.to_json() if self.as_json else f"{result}\n", end="", flush=True)
        for path in self.outputs or ():
            result.save(path)
