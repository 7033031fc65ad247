"""A search's graph, by index, with the reason for each arrow."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from sepset.design.design import Fact

IndexPair = tuple[int, int]
# Why an arrow was wanted: "knowledge", "collider" or a Meek rule, and the variables that show it.
Reason = tuple[str, tuple[int, ...]]


@dataclass(frozen=True)
class Oriented:
    """An edge at a variable that is no node is left out of the result."""

    edges: list[tuple[int, int, str]]  # a, b and a kind of edge
    pag: bool = False
    reasons: Mapping[IndexPair, Reason] = field(default_factory=dict)
    remarks: Mapping[IndexPair, tuple[Fact, ...]] = field(default_factory=dict)  # what else decided a pair
    settled: Collection[IndexPair] = ()  # arrows that need no data, as after an experiment
    # Each arrow that was wanted and not drawn, with "conflict", "cycle" or "knowledge".
    refused: Mapping[IndexPair, tuple[Reason, str]] = field(default_factory=dict)
    dropped: Sequence[IndexPair] = ()  # edges whose one allowed direction closes a cycle
    overruled: Sequence[IndexPair] = ()  # arrows that data draw and knowledge forbids
    imposed: Sequence[tuple[int, int, int]] = ()  # colliders that only knowledge draws
