"""`sepset reproduce`: run one of the two source studies again."""

import textwrap
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sepset._errors import printable, unknown
from sepset.cli.running import Seed, showing_progress

_STUDIES = ("p3pc", "blankets")
_INDENT = 15
_WIDTH = 100


def reproduce(
    study: Annotated[str, Argument(metavar="STUDY", help="p3pc or blankets.")],
    networks: Annotated[
        Path | None,
        Option(metavar="DIR", help="A folder of the bnlearn repository's networks, such as alarm.bif."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="A new folder for the tables and figures. [default: sepset-STUDY-N]"),
    ] = None,
    quick: Annotated[bool, Option("--quick", help="A smaller run: seconds, not minutes.")] = False,
    seed: Seed = 0,
    n_jobs: Annotated[int, Option(metavar="N", help="How many processes; -1 for all cores.")] = -1,
) -> None:
    """Run a source study again, and judge each of its claims."""
    if study not in _STUDIES:
        raise unknown("study", study, _STUDIES)
    with showing_progress():
        run = import_module(f"sepset.studies.{study}.study").reproduce(networks, out, quick, seed, n_jobs)
    for claim, verdict, evidence in run.verdicts:
        print(f"{verdict:<{_INDENT}}{claim}")
        print(textwrap.indent(textwrap.fill(f"({evidence})", _WIDTH - _INDENT), " " * _INDENT))
    if quick:
        print("\nThis quick run has few samples, so a close verdict may differ in the full one.")
    print(f"\nThe tables and figures are in {printable(str(run.folder))}")
