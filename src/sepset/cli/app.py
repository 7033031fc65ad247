"""The entry point: it registers the commands, and turns errors into one line and an exit code."""

import errno
import os
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import typer

from sepset import InputError, SepsetWarning, __version__
from sepset._errors import printable
from sepset._waiting import outcome_of
from sepset.cli.blanket import blanket
from sepset.cli.check import check
from sepset.cli.compare import compare
from sepset.cli.discover import discover
from sepset.cli.drivers import drivers
from sepset.cli.effect import effect
from sepset.cli.explain import explain
from sepset.cli.export import export
from sepset.cli.reproduce import reproduce
from sepset.cli.simulate import simulate
from sepset.cli.test import test
from sepset.cli.validate import validate

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(discover)
app.command()(drivers)
app.command()(effect)
app.command()(validate)
app.command()(blanket)
app.command()(explain)
app.command()(export)
app.command()(test)
app.command()(check)
app.command()(simulate)
app.command()(compare)
app.command()(reproduce)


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


def _settle_output() -> None:
    """Let go of what cannot be written, or Python would complain of it again as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _run() -> int:
    try:
        # On Windows, Typer would otherwise expand the "*" of a tier into the folder's files.
        status = int(app(prog_name="sepset", standalone_mode=False, windows_expand_args=False) or 0)
        sys.stdout.flush()
        return status
    except InputError as error:
        message = str(error)
    except typer.TyperException as error:
        message = f"{error.format_message()} See `sepset --help`, or a command's own --help."
    except MemoryError:
        message = "The run does not fit in memory. Use fewer rows or columns."
    except BrokenPipeError:  # the reader has all that it wants
        _settle_output()
        return 1
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        target = repr(error.filename) if error.filename else "the output"
        message = f"Cannot write {target}: {error.strerror}. Make room, or write it elsewhere."
    _settle_output()
    print(f"error: {printable(message)}", file=sys.stderr)
    return 2


def main() -> None:
    warnings.showwarning = _show_warning
    warnings.simplefilter("always", SepsetWarning)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    if len(sys.argv) == 1:
        sys.argv.append("--help")
    # The command runs on another thread, so that Ctrl-C is heard even while LLVM or a reader is busy.
    with ThreadPoolExecutor(1) as executor:
        try:
            status = outcome_of(executor.submit(_run))
        except KeyboardInterrupt:
            print("\nInterrupted.", file=sys.stderr, flush=True)
            os._exit(130)
    sys.exit(status)
