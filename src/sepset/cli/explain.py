"""`sepset explain`."""

from typing import Annotated

import typer

import sepset


def explain(
    saved: Annotated[str, typer.Argument(metavar="RESULT", help="A result saved with -o r.json.")],
    names: Annotated[
        list[str], typer.Argument(metavar="NAME...", help="Two variables of a graph, or one for a blanket.")
    ],
) -> None:
    """Say why two variables are joined or not, or why one is in a blanket or not."""
    result = sepset.load(saved)
    wanted, kind = (2, "graph") if isinstance(result, sepset.Result) else (1, "blanket")
    if len(names) != wanted:
        raise sepset.InputError(
            f"{saved!r} holds a {kind}, so give {'two names' if wanted == 2 else 'one name'}."
        )
    print(result.explain(*names))
