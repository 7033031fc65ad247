"""The entry point: it registers the commands, and turns errors into one line and an exit code."""

import os
import sys
import warnings

import typer

from sepset import InputError, SepsetWarning, __version__
from sepset._errors import printable
from sepset.cli.check import check
from sepset.cli.compare import compare
from sepset.cli.simulate import simulate

app = typer.Typer(
    add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)
app.command()(check)
app.command()(simulate)
app.command()(compare)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"sepset {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version and exit."
    ),
) -> None:
    """Find which variables of a table directly cause which, or which ones matter for one target."""


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"warning: {printable(str(message))}", file=sys.stderr)


def main() -> None:
    warnings.showwarning = _show_warning
    warnings.simplefilter("always", SepsetWarning)
    try:
        app(prog_name="sepset")
    except InputError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == 130:  # Ctrl-C: do not wait for a thread that is compiling or fitting
            print("Interrupted.", file=sys.stderr, flush=True)
            os._exit(130)
        raise
