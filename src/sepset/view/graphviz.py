"""Writing DOT, and running the Graphviz that pygraphviz carries."""

import contextlib
import functools
import html
import json
import os
import threading
from collections.abc import Iterable, Iterator

from sepset._errors import InputError

_LOCK = threading.Lock()  # Graphviz keeps its state in globals


class Markup(str):
    """One of Graphviz's HTML-like labels, which takes angle brackets in place of quotes."""


def statement(subject: str, **attributes: object) -> str:
    """One line of DOT. A user's text may come here only through `label`."""
    listed = " ".join(f"{k}=<{v}>" if isinstance(v, Markup) else f'{k}="{v}"' for k, v in attributes.items())
    return f"{subject} [{listed}]"


def label(lines: Iterable[str], ending: str = "\\n") -> str:
    """Printable lines as a label that shows them as they are: Graphviz reads entities and backslashes."""
    return "".join(html.escape(line).replace("\\", "\\\\") + ending for line in lines)


def run(statements: Iterable[str], engine: str, output: str) -> bytes:
    import pygraphviz

    source = "\n".join(["digraph {", *statements, "}"])
    try:
        with _LOCK, _quietly(), contextlib.closing(pygraphviz.AGraph(string=source)) as graph:
            return bytes(graph.draw(format=output, prog=engine))
    except ValueError as error:
        raise InputError(f"Graphviz failed ({error}). Draw around a few variables, or save a .dot.") from None


@functools.cache
def has_fonts() -> bool:
    """With no font at all, every letter is the same empty box, and a PDF embeds nothing."""
    probe = ["node [shape=plain] iiii WWWW"]
    narrow, wide = json.loads(run(probe, "dot", "json0"))["objects"]
    return narrow["width"] != wide["width"] or b"/FontDescriptor" in run(probe, "dot", "pdf")


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The wheel's old fontconfig complains on standard error of any newer system's settings."""
    with open(os.devnull, "wb") as nowhere:
        kept = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)
