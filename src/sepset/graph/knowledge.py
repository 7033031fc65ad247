"""What the user knows before the search: roles, tiers, forbidden arrows and required arrows."""

import fnmatch
import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from itertools import product
from pathlib import PurePath
from typing import Any

from sepset._errors import InputError, unknown
from sepset._files import FilePath, write_atomically
from sepset.graph.formats import tetrad_knowledge
from sepset.graph.formats.tetrad_knowledge import MOST_PAIRS, REST
from sepset.graph.marks import Pair, name_pair
from sepset.graph.walk import refuse_cycle

Tier = tuple[str, ...] | str


@dataclass(frozen=True, init=False)
class Knowledge:
    """Background knowledge, by name. Contradictions are refused.

    Nothing causes an `exogenous` column but another one, and `outcomes` cause only each other.
    No arrow may point from a later tier to an earlier one. A variable in no tier is free, unless
    one tier is "*": that one holds every column without a tier or a role.
    Forbidding (a, b) leaves b -> a possible, and forbidding both ways removes the edge.
    In a name that is no column's, * matches any text. `a | b` has the knowledge of both.
    """

    tiers: tuple[Tier, ...]
    forbidden: tuple[Pair, ...]
    required: tuple[Pair, ...]
    exogenous: tuple[str, ...]
    outcomes: tuple[str, ...]

    def __init__(
        self,
        tiers: Iterable[Iterable[Any]] | None = None,
        forbidden: Iterable[Iterable[Any]] | None = None,
        required: Iterable[Iterable[Any]] | None = None,
        *,
        exogenous: Iterable[Any] | None = None,
        outcomes: Iterable[Any] | None = None,
    ) -> None:
        object.__setattr__(self, "tiers", tuple(map(_tier, _listed("tiers", tiers))))
        for name, pairs in (("forbidden", forbidden), ("required", required)):
            object.__setattr__(self, name, tuple(dict.fromkeys(map(name_pair, _listed(name, pairs)))))
        for name, names in (("exogenous", exogenous), ("outcomes", outcomes)):
            object.__setattr__(self, name, tuple(dict.fromkeys(map(str, _listed(name, names)))))
        self._refuse_contradictions()

    def _refuse_contradictions(self) -> None:
        tier_of: dict[str, int] = {}
        for number, tier in enumerate(self.tiers):
            for name in tier:
                if tier_of.setdefault(name, number) != number:
                    raise InputError(f"The knowledge puts {name!r} in two tiers. Keep it in one.")
        exogenous, outcomes = set(self.exogenous), set(self.outcomes)
        if twice := sorted(exogenous & outcomes):
            raise InputError(f"The knowledge calls {twice[0]!r} both exogenous and an outcome. Choose one.")
        if both := sorted(set(self.required) & set(self.forbidden)):
            a, b = both[0]
            raise InputError(f"The knowledge both requires and forbids {a!r} -> {b!r}. Remove one of them.")
        refuse_cycle(self.required, "required arrows")
        # With wildcards, who has which role is not known until the table is.
        settled = not any("*" in name for name in self._names())
        if settled and REST in self.tiers:
            rest = {name for pair in self.required for name in pair} - exogenous - outcomes
            tier_of = dict.fromkeys(rest, tier_of[REST]) | tier_of
        for a, b in self.required:
            if a in tier_of and b in tier_of and tier_of[a] > tier_of[b]:
                clash = f"puts {a!r} in a later tier. Remove the arrow or change the tiers"
            elif settled and b in exogenous and a not in exogenous:
                clash = f"calls {b!r} exogenous. Remove one of the two"
            elif settled and a in outcomes and b not in outcomes:
                clash = f"calls {a!r} an outcome. Remove one of the two"
            else:
                continue
            raise InputError(f"The knowledge requires {a!r} -> {b!r}, but {clash}.")

    def __bool__(self) -> bool:
        return bool(any(self.tiers) or self.forbidden or self.required or self.exogenous or self.outcomes)

    def __or__(self, other: "Knowledge") -> "Knowledge":
        if not isinstance(other, Knowledge):
            return NotImplemented
        ours, theirs = ([set(tier) for tier in side.tiers if tier] for side in (self, other))
        if ours and theirs and ours != theirs:
            raise InputError("Each piece of knowledge has tiers of its own. Write them as one list of tiers.")
        return Knowledge(
            self.tiers if ours else other.tiers,
            self.forbidden + other.forbidden,
            self.required + other.required,
            exogenous=self.exogenous + other.exogenous,
            outcomes=self.outcomes + other.outcomes,
        )

    def save(self, path: FilePath) -> None:
        """Write .json, which holds any knowledge, or Tetrad's text (.txt), for `read_knowledge`."""
        extension, saved = PurePath(path).suffix.lower(), self.to_dict()
        refusal = f"Cannot write {str(path)!r}"
        if extension == ".json":
            write_atomically(path, json.dumps(saved) + "\n")
        elif extension not in (".txt", ".tetrad"):
            raise InputError(f"{refusal}: knowledge is saved as .json, .txt or .tetrad.")
        elif fault := tetrad_knowledge.fault(saved):
            raise InputError(f"{refusal}: Tetrad's text cannot hold {fault}. Save it as .json.")
        else:
            write_atomically(path, tetrad_knowledge.render(saved))

    def to_dict(self) -> dict[str, Any]:
        """The constructor's arguments, ready for JSON. Roles are there only if given."""
        roles = {"exogenous": self.exogenous, "outcomes": self.outcomes}
        return {
            "tiers": [tier if tier == REST else list(tier) for tier in self.tiers],
            "forbidden": list(map(list, self.forbidden)),
            "required": list(map(list, self.required)),
            **{role: list(names) for role, names in roles.items() if names},
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Knowledge":
        """The reverse of `to_dict`."""
        keys = [field.name for field in fields(cls)]
        for key in saved:
            if key not in keys:
                raise unknown("kind of knowledge", key, keys)
        return cls(**saved)

    def _names(self) -> list[str]:
        groups = (*self.tiers, *self.forbidden, *self.required, self.exogenous, self.outcomes)
        return list(dict.fromkeys(name for group in groups if group != REST for name in group))

    def _resolved(self, names: Collection[str], unused: Collection[str] = ()) -> "Knowledge":
        """With the "*" tier and the wildcards spelt out as `names`, but for those of forbidden arrows."""
        columns = {*names, *unused}
        wildcards = {name: matching(name, names) for name in self._names() if is_wildcard(name, columns)}

        def spelt(group: Iterable[str]) -> list[str]:
            return [column for name in group for column in wildcards.get(name, [name])]

        def holds_rest(tier: Tier) -> bool:
            return tier == REST or (REST in tier and REST in wildcards)

        exogenous, outcomes = spelt(self.exogenous), spelt(self.outcomes)
        tiers = [spelt(name for name in tier if name != REST or not holds_rest(tier)) for tier in self.tiers]
        placed = {name for group in (*tiers, exogenous, outcomes) for name in group}
        for tier, members in zip(self.tiers, tiers):
            if holds_rest(tier):
                members += [name for name in names if name not in placed]
        sides = [(spelt([a]), spelt([b])) for a, b in self.required]
        if sum(len(causes) * len(effects) for causes, effects in sides) > MOST_PAIRS:
            raise InputError(f"The knowledge requires more than {MOST_PAIRS:,} arrows. Name fewer.")
        required = [(a, b) for side in sides for a, b in product(*side) if a != b]
        return Knowledge(tiers, self.forbidden, required, exogenous=exogenous, outcomes=outcomes)


def is_wildcard(name: str, columns: Collection[str]) -> bool:
    return "*" in name and name not in columns


def matching(wildcard: str, names: Iterable[str]) -> list[str]:
    """Only * is special, as in Tetrad."""
    return list(filter(re.compile(fnmatch.translate(re.sub(r"[?[]", r"[\g<0>]", wildcard))).match, names))


def _listed(option: str, entries: Any) -> Iterable[Any]:
    if entries is None or isinstance(entries, str):
        return [entries] if entries else []
    if not isinstance(entries, Iterable):
        raise InputError(f"The knowledge's {option} must be a list, not {entries!r}.")
    return entries


def _tier(names: Any) -> Tier:
    if isinstance(names, str) and names == REST:
        return REST
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(
            f"Each tier is a list of names, as in tiers=[['a'], '*', ['b', 'c']], not {names!r}."
        )
    return tuple(map(str, names))
