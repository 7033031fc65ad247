"""What the user knows before the search: tiers, forbidden arrows and required arrows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sepset._errors import InputError
from sepset.graph.graph import Pair, name_pair, refuse_cycle


@dataclass(frozen=True, init=False)
class Knowledge:
    """Background knowledge, by name. Contradictions are refused here.

    No arrow may point from a later tier to an earlier one; a variable in no tier is free.
    Forbidding (a, b) leaves b -> a possible, and forbidding both ways removes the edge.
    """

    tiers: tuple[tuple[str, ...], ...]
    forbidden: tuple[Pair, ...]
    required: tuple[Pair, ...]

    def __init__(
        self,
        tiers: Iterable[Iterable[Any]] | None = None,
        forbidden: Iterable[Iterable[Any]] | None = None,
        required: Iterable[Iterable[Any]] | None = None,
    ) -> None:
        object.__setattr__(self, "tiers", tuple(_tier(tier) for tier in tiers or ()))
        object.__setattr__(self, "forbidden", tuple(dict.fromkeys(map(name_pair, forbidden or ()))))
        object.__setattr__(self, "required", tuple(dict.fromkeys(map(name_pair, required or ()))))
        self._refuse_contradictions()

    def _refuse_contradictions(self) -> None:
        tier_of: dict[str, int] = {}
        for number, tier in enumerate(self.tiers):
            for name in tier:
                if tier_of.setdefault(name, number) != number:
                    raise InputError(f"The knowledge puts {name!r} in two tiers. Keep it in one.")
        if both := sorted(set(self.required) & set(self.forbidden)):
            a, b = both[0]
            raise InputError(f"The knowledge both requires and forbids {a!r} -> {b!r}. Remove one of them.")
        refuse_cycle(self.required, "required arrows")
        for a, b in self.required:
            if a in tier_of and b in tier_of and tier_of[a] > tier_of[b]:
                raise InputError(
                    f"The knowledge requires {a!r} -> {b!r}, but puts {a!r} in a later tier. "
                    "Remove the arrow or change the tiers."
                )

    def __bool__(self) -> bool:
        return bool(any(self.tiers) or self.forbidden or self.required)


def _tier(names: Any) -> tuple[str, ...]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(f"Each tier is a list of names, as in tiers=[['a'], ['b', 'c']], not {names!r}.")
    return tuple(map(str, names))
