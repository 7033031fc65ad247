"""The kinds of edge, and the marks at their ends."""

from typing import Any

from sepset._errors import InputError, printable

Pair = tuple[str, str]
Edge = tuple[str, str, str]  # a, b, and a key of MARKS
Arc = tuple[str, str, int]  # a cause, its effect, and how many steps later

TAIL, ARROWHEAD, CIRCLE = "tail", "arrowhead", "circle"
MARKS = {  # each kind of edge: its marks at a and at b
    "->": (TAIL, ARROWHEAD),
    "--": (TAIL, TAIL),
    "<->": (ARROWHEAD, ARROWHEAD),
    "o->": (CIRCLE, ARROWHEAD),
    "o-o": (CIRCLE, CIRCLE),
}


def written(a: str, b: str, kind: str, lag: int = 0) -> str:
    """An edge as the terminal shows it."""
    return printable(f"{a} {kind} {b} (lag {lag})" if lag else f"{a} {kind} {b}")


def selection_bias(a: str, b: str, symbol: str) -> str:
    return (
        f"In a PAG, the edge {a!r} {symbol} {b!r} means selection bias, which sepset assumes away. "
        "Remove it, or give it a circle at each end if only its direction is unknown."
    )


def name_pair(pair: Any) -> Pair:
    try:
        a, b = [] if isinstance(pair, str) else pair
    except (TypeError, ValueError):
        raise InputError(f"{pair!r} is not a pair of names. Write each edge as ('a', 'b').") from None
    return str(a), str(b)
