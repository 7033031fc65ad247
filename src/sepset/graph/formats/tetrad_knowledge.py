"""Tetrad's text for knowledge, to and from the arguments of `Knowledge`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from sepset.graph.formats.source import Malformed, excerpt
from sepset.graph.marks import Pair

REST = "*"  # the tier of the columns that have no other tier and no role
MOST_PAIRS = 2_000_000  # a wildcard, a marked tier or a group stands for every pair of its names

_SECTION = re.compile(
    r"addtemporal|forbiddirect|requiredirect|forbiddengroup|requiredgroup|tierstructure(?=\s|$)", re.I
)
_TIER = re.compile(r"([0-9]{1,9})([*-]*)(?:\s+(.*))?")
_SPACED_NAME = re.compile(r'\s*(?:"([^"]+)"|([^\s"]\S*))(?:\s+|$)')
_COMMA_NAME = re.compile(r'\s*(?:"([^"]+)"|([^\s",][^,]*?))\s*(?:,|$)')
_COMMENT = re.compile(r'("[^"]*")|(?:^|\s)//.*')

Line = tuple[int, str]


@dataclass
class _Tier:
    line: int
    marks: str = ""
    names: list[str] = field(default_factory=list)
    is_rest: bool = False


def fault(knowledge: Mapping[str, Any]) -> str | None:
    """What part of the knowledge, if any, the text cannot hold."""
    if "exogenous" in knowledge or "outcomes" in knowledge:
        return "exogenous columns or outcomes"
    if any(REST in tier for tier in knowledge["tiers"]):  # to Tetrad it would be every column
        return 'a "*" tier'
    for a, b in knowledge["forbidden"]:
        if a == b and "*" not in a:
            return f"an arrow from {a!r} to itself"
    names = (name for groups in knowledge.values() for group in groups for name in group)
    unfit = (name for name in names if not name or '"' in name or not name.isprintable())
    return next((f"the name {name!r}" for name in unfit), None)


def render(knowledge: Mapping[str, Any]) -> str:
    def line(names: Sequence[str]) -> str:
        plain = (re.fullmatch(r"[\w.:*-]+", name) and not _SECTION.match(name) for name in names)
        return " ".join(name if is_plain else f'"{name}"' for name, is_plain in zip(names, plain))

    tiers = [f"{number} {line(tier)}" for number, tier in enumerate(filter(None, knowledge["tiers"]), 1)]
    forbidden, required = map(line, knowledge["forbidden"]), map(line, knowledge["required"])
    lines = ["/knowledge", "addtemporal", *tiers, "", "forbiddirect", *forbidden, "", "requiredirect"]
    return "\n".join([*lines, *required]) + "\n"


def parse(text: str) -> dict[str, Any]:
    texts = (_COMMENT.sub(r"\1", line).strip() for line in text.split("\n"))
    lines = [(number, text) for number, text in enumerate(texts, 1) if text]
    if not lines:
        raise Malformed("It is empty.")
    header = re.fullmatch(r"/knowledge(\s+comma)?", lines[0][1], re.I)
    reader = _Reader(_COMMA_NAME if header and header[1] else _SPACED_NAME)
    for section, body in _sections(lines[1:] if header else lines):
        reader.read(section, body)
    return reader.knowledge()


def _sections(lines: list[Line]) -> list[tuple[str, list[Line]]]:
    sections: list[tuple[str, list[Line]]] = []
    for number, text in lines:
        heading = _SECTION.match(text)
        if heading and (heading[0] == text or heading[0].lower() == "tierstructure"):
            sections.append((heading[0].lower(), []))
        elif sections:
            sections[-1][1].append((number, text))
        else:
            expected = "addtemporal, forbiddirect or requiredirect"
            raise Malformed(
                f"Expected {expected}, as in a Tetrad knowledge file, not {excerpt(text)}.", number
            )
    return sections


class _Reader:
    def __init__(self, name_pattern: re.Pattern[str]) -> None:
        self.name_pattern = name_pattern
        self.tiers: dict[int, _Tier] = {}
        self.forbidden: list[Pair] = []
        self.required: list[Pair] = []

    def read(self, section: str, body: list[Line]) -> None:
        pairs = self.required if section.startswith("require") else self.forbidden
        if section == "addtemporal":
            self._add_tiers(self.tiers, body)
        elif section == "tierstructure":  # a further ordering, beside the main one
            tiers: dict[int, _Tier] = {}
            self._add_tiers(tiers, body)
            self._forbid_marked(tiers)
            for (rank, tier), (earlier_rank, earlier) in product(tiers.items(), repeat=2):
                if earlier_rank < rank:
                    self._forbid(tier, [earlier])
        elif section.endswith("group"):
            if len(body) % 2:
                raise Malformed("A group is a line of causes, then a line of effects. Add one.", body[-1][0])
            for causes, effects in zip(body[::2], body[1::2]):
                self._add_pairs(pairs, self._names(*causes), self._names(*effects), causes[0])
        else:
            for number, text in body:
                names = self._names(number, text)
                if len(names) != 2 or (names[0] == names[1] and "*" not in names[0]):
                    raise Malformed(
                        f"Expected two names, a cause and its effect, but found {excerpt(text)}. "
                        "Put a name with spaces in double quotes.",
                        number,
                    )
                pairs.append((names[0], names[1]))

    def knowledge(self) -> dict[str, Any]:
        self._forbid_marked(self.tiers)
        tiers = [tier for _, tier in sorted(self.tiers.items()) if tier.names]
        listed = [REST if tier.is_rest and len(tier.names) == 1 else tier.names for tier in tiers]
        return {"tiers": listed, "forbidden": self.forbidden, "required": self.required}

    def _add_tiers(self, tiers: dict[int, _Tier], body: list[Line]) -> None:
        rank_of = {name: rank for rank, tier in tiers.items() for name in tier.names}
        for number, text in body:
            if not (match := _TIER.fullmatch(text)):
                raise Malformed(f"Expected a tier such as '1 age sex', but found {excerpt(text)}.", number)
            rank = int(match[1])
            tier = tiers.setdefault(rank, _Tier(number))
            tier.marks += match[2]
            names = self._names(number, match[3] or "")
            if REST in names and f'"{REST}"' not in text:
                if len(names) > 1:
                    raise Malformed(
                        "A tier's * goes straight after its number, or alone for all other columns.", number
                    )
                tier.is_rest = True
            for name in names:
                if name not in rank_of:
                    tier.names.append(name)
                if rank_of.setdefault(name, rank) != rank:
                    raise Malformed(f"{name!r} is in two tiers. Keep it in one.", number)

    def _forbid_marked(self, tiers: dict[int, _Tier]) -> None:
        """`*` forbids edges inside a tier, and `-` lets it cause only the next one."""
        for rank, tier in tiers.items():
            if "*" in tier.marks:
                self._forbid(tier, [tier])
            if "-" in tier.marks:
                self._forbid(tier, [other for later, other in tiers.items() if later > rank + 1])

    def _forbid(self, causes: _Tier, effects: list[_Tier]) -> None:
        for tier in effects:
            if causes.is_rest or tier.is_rest:  # in a pair, * would be every column
                raise Malformed(
                    "Marks and tierstructure cannot apply to a tier of *. List its names.", causes.line
                )
            self._add_pairs(self.forbidden, causes.names, tier.names, causes.line)

    def _add_pairs(self, pairs: list[Pair], causes: Sequence[str], effects: Sequence[str], line: int) -> None:
        if len(pairs) + len(causes) * len(effects) > MOST_PAIRS:
            raise Malformed(f"This passes the limit of {MOST_PAIRS:,} pairs of names. Name fewer.", line)
        pairs += [(a, b) for a, b in product(causes, effects) if a != b or "*" in a]

    def _names(self, number: int, text: str) -> list[str]:
        names, position = [], 0
        while position < len(text):
            if not (match := self.name_pattern.match(text, position)):
                raise Malformed(
                    f"Cannot find a name in {excerpt(text[position:])}. Check its quotes.", number
                )
            names.append(match[1] or match[2])
            position = match.end()
        return names
