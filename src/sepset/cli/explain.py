"""`sepset explain`."""

from typing import Annotated

import typer

import sepset


def explain(
    saved: Annotated[str, typer.Argument(metavar="RESULT", help="A result saved with -o r.json.")],
    names: Annotated[
        list[str], typer.Argument(metavar="NAME...", help="Two variables of a graph, or one for a blanket.")
    ],
    lag: Annotated[
        int, typer.Option("--lag", metavar="N", help="How many steps the first is before the second.")
    ] = 0,
) -> None:
    """Say why two variables are joined or not, or why one is in a blanket or not."""
    result = sepset.load(saved)
    wanted, kind = (2, "graph") if isinstance(result, sepset.Result) else (1, "blanket")
    if len(names) != wanted:
        raise sepset.InputError(
            f"{saved!r} holds a {kind}, so give {'two names' if wanted == 2 else 'one name'}."
        )
    if lag and wanted == 1:
        raise sepset.InputError("A blanket has no lags, so leave out --lag.")
    print(result.explain(*names, lag) if lag else result.explain(*names))
