"""What a report is made from, beside its scene."""

from collections.abc import Mapping
from typing import NamedTuple

from sepset.data.check.record import DataCheck
from sepset.data.timeline import Step


class Run(NamedTuple):
    version: str
    reason: str
    step: Step | None  # of a series
    warnings: list[str]
    notes: list[str]  # on how far to trust the result
    check: DataCheck | None  # None for an oracle
    settings: dict[str, str]
    cost: dict[str, str]
    knowledge: Mapping[str, object]  # as a .json knowledge file has it
    outcomes: tuple[str, ...]
    refits: int
    command: list[str]  # the arguments that repeat the run, as far as they are known
    table: str | None = None  # the file's name, without its folder; only the command line knows it
    typed: bool = False  # whether `command` is what the user typed


class Candidate(NamedTuple):
    """A column that is in a blanket, or is not."""

    name: str
    role: str | None  # "neighbor", "spouse", "member" where the method cannot tell which, or None if out
    through: tuple[str, ...]  # the effects that a spouse shares with the target
    undecided: bool
    found: float | None
    p_value: float | None
    explanation: str
    near_miss: bool = False  # it is out, though it still depends on the target
