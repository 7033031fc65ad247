"""Where a command's result goes."""

import os
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Annotated, Any

import typer

from sepset._errors import InputError, printable, unknown, whole_number
from sepset._files import check_writable
from sepset.cli.running import AsJson

Outputs = Annotated[
    list[str] | None,
    typer.Option(
        "--output",
        "-o",
        metavar="PATH",
        help="Write a file: .json, .html, .svg, .png or .pdf; for a graph also .csv, .dot, .graphml, .gml, "
        ".dagitty or .tetrad. Repeatable.",
    ),
]
Around = Annotated[
    list[str] | None,
    typer.Option("--around", metavar="NAME", help="Draw only a graph's part near this variable. Repeatable."),
]
Steps = Annotated[
    int | None, typer.Option("--steps", metavar="N", help="How many edges away --around reaches (1).")
]
MinStrength = Annotated[
    float | None,
    typer.Option("--min-strength", metavar="R", help="Draw no edge with a smaller partial correlation."),
]
Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="Also print the method that ran, and what it cost.")
]


@dataclass
class OutputOptions:
    outputs: Outputs = None
    around: Around = None
    steps: Steps = None
    min_strength: MinStrength = None
    as_json: AsJson = False
    verbose: Verbose = False

    def __post_init__(self) -> None:
        self._table: str | None = None

    def check(self, source: str, kind: str, *other_inputs: str | None) -> None:
        """Refuse a bad path before the work starts. `kind` is "graph", "blanket" or "plain graph"."""
        if self.verbose and self.as_json:
            raise InputError("The JSON holds the method and its cost already, so leave out --verbose.")
        self._table = None if source == "-" else Path(source).name
        if self.outputs:
            from sepset.view.writing import extension_for

            check_outputs(self.outputs, [source, *other_inputs])
            for path in self.outputs:
                extension_for(path, kind)
        if self.steps is not None:
            whole_number("--steps", self.steps, 1)
            if not self.around:
                raise InputError("--steps counts edges from the --around variables, so give --around too.")
        if self.min_strength is not None:
            from sepset.view.scene import check_strength

            check_strength("--min-strength", self.min_strength)
        for flag, given in (("--around", self.around), ("--min-strength", self.min_strength is not None)):
            if given and kind == "blanket":
                raise InputError(f"A blanket is always drawn whole, so leave out {flag}.")
            if given and not any(map(_is_drawn, self.outputs or ())):
                raise InputError(f"{flag} chooses what to draw, so add a picture, as in -o graph.svg.")

    def check_graph(self, *, pag: bool, lagged: bool) -> None:
        """Refuse, before the search, a format that cannot hold the kind of graph that it will give."""
        from sepset.graph.formats.writing import check_holds

        for path in self.outputs or ():
            if not _is_drawn(path):
                check_holds(PurePath(path).suffix, pag=pag, lagged=lagged)

    def check_header(self, data: Any, column_options: dict[str, Any]) -> None:
        """Refuse, before the search, what the names of a table that has been read already rule out."""
        from sepset.data.check.choices import read_choices

        roles = dict(column_options)
        choices = {option: roles.pop(option, None) for option in ("types", "columns", "drop", "missing")}
        left_out = {*read_choices(list(data.names), **choices).left_out, *roles.values()}
        self.check_names([name for name in data.names if name not in left_out])

    def check_names(self, names: Iterable[str]) -> None:
        from sepset.graph.formats.writing import check_names

        known = dict.fromkeys(names)
        for name in self.around or ():
            if name not in known:
                raise unknown("variable for --around", name, known)
        for path in self.outputs or ():
            if not _is_drawn(path):
                check_names(known, PurePath(path).suffix)

    def deliver(self, result: Any) -> None:
        """Write the files, then print, so that a closed pipe loses none of them."""
        failures = self.write(result, searched=True)
        if failures and not any(_is_json(path) and path not in failures for path in self.outputs or ()):
            failures[""] = _rescue(result)
        try:
            print(result.to_json() if self.as_json else f"{self._text(result)}\n", end="", flush=True)
        finally:
            raise_failures(failures)

    def _text(self, result: Any) -> str:
        from sepset.results.graph_record import GraphRecord
        from sepset.view.terminal import text
        from sepset.view.terminal_blanket import blanket_text

        if isinstance(result, GraphRecord):
            return text(result, sys.argv[1:], self.verbose)
        return blanket_text(result, self.verbose)

    def write(self, subject: Any, searched: bool) -> dict[str, str]:
        """Write every output that can be written, and return the reasons why the others could not."""
        if not self.outputs:
            return {}
        from sepset.view.drawn import scene_of
        from sepset.view.writing import save

        table, command = (self._table, sys.argv[1:]) if searched else (None, None)
        failures = {}
        # JSON first, since all the others can be made again from it.
        for path in sorted(self.outputs, key=lambda path: not _is_json(path)):
            try:
                cut = (self.around or self.min_strength) and _is_drawn(path)
                choices = self.around or None, self.steps or 1, self.min_strength or 0
                save(subject, path, scene_of(subject, *choices) if cut else None, table, command)
            except Exception as error:  # whatever it is, the other outputs are still wanted
                reason = str(error) if isinstance(error, InputError) else f"{error!r}."
                failures[path] = reason if repr(path) in reason else f"Cannot write {path!r}: {reason}"
            else:
                print(printable(f"Wrote {path}"), file=sys.stderr)
        return failures


def check_outputs(paths: Iterable[str], inputs: Iterable[str | None]) -> None:
    """Refuse a path that cannot be written, that is one of the inputs, or that is given twice."""
    sources, taken = list(filter(None, inputs)), set()
    for path in paths:
        target = check_writable(path)
        if any(_same_file(target, source) for source in sources):
            raise InputError(f"Writing {path!r} would replace the input. Choose another --output.")
        # Without case, since many file systems ignore it.
        if (key := str(target).casefold()) in taken:
            raise InputError(f"{path!r} is an output twice. Give each --output its own file.")
        taken.add(key)


def raise_failures(failures: dict[str, str]) -> None:
    if failures:
        raise InputError(" ".join(failures.values()))


def _rescue(result: Any) -> str:
    """Keep a search's work when it has not been saved, and say where."""
    try:
        with tempfile.NamedTemporaryFile("w", prefix="sepset-", suffix=".json", delete=False) as file:
            file.write(result.to_json())
    except OSError:
        return "The result could not be kept in the temporary folder either."
    from sepset.view.commands import shell_line

    return f"The result is kept, so `sepset export {shell_line([file.name])} -o PATH` needs no new search."


def _is_json(path: str) -> bool:
    return PurePath(path).suffix.lower() == ".json"


def _is_drawn(path: str) -> bool:
    from sepset.view.writing import DRAWN_EXTENSIONS

    return PurePath(path).suffix.lower() in DRAWN_EXTENSIONS


def _same_file(target: Path, source: str) -> bool:
    """By identity rather than by name, which links and `< table.csv` would get past."""
    try:
        return os.path.samestat(
            target.stat(), os.fstat(0) if source == "-" else Path(source).expanduser().stat()
        )
    except OSError:
        return False
