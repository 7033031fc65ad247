"""What only the command line knows of a run, and a report shows."""

from typing import NamedTuple


class Origin(NamedTuple):
    table: str | None = None  # the file's name, without its folder
    command: str | None = None
