"""Tetrad's knowledge files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from sepset._files import FilePath
from sepset.graph.formats.source import Malformed, excerpt, naming, read_text
from sepset.graph.graph import Pair
from sepset.graph.knowledge import Knowledge

MOST_PAIRS = 2_000_000  # a marked tier or a group stands for every pair of its names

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


def read_knowledge(path: FilePath) -> Knowledge:
    """Read tiers, forbidden arrows and required arrows from a Tetrad knowledge file."""
    with naming(path):
        texts = (_COMMENT.sub(r"\1", line).strip() for line in read_text(path).split("\n"))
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
                    self._add_pairs(self.forbidden, tier.names, earlier.names, tier.line)
        elif section.endswith("group"):
            if len(body) % 2:
                raise Malformed("A group is a line of causes, then a line of effects. Add one.", body[-1][0])
            for causes, effects in zip(body[::2], body[1::2]):
                self._add_pairs(pairs, self._names(*causes), self._names(*effects), causes[0])
        else:
            for number, text in body:
                names = self._names(number, text)
                if len(names) != 2 or names[0] == names[1]:
                    raise Malformed(
                        f"Expected two names, a cause and its effect, but found {excerpt(text)}. "
                        "Put a name with spaces in double quotes.",
                        number,
                    )
                pairs.append((names[0], names[1]))

    def knowledge(self) -> Knowledge:
        self._forbid_marked(self.tiers)
        tiers = [self.tiers[rank].names for rank in sorted(self.tiers) if self.tiers[rank].names]
        return Knowledge(tiers, self.forbidden, self.required)

    def _add_tiers(self, tiers: dict[int, _Tier], body: list[Line]) -> None:
        rank_of = {name: rank for rank, tier in tiers.items() for name in tier.names}
        for number, text in body:
            if not (match := _TIER.fullmatch(text)):
                raise Malformed(f"Expected a tier such as '1 age sex', but found {excerpt(text)}.", number)
            rank = int(match[1])
            tier = tiers.setdefault(rank, _Tier(number))
            tier.marks += match[2]
            for name in self._names(number, match[3] or ""):
                if name not in rank_of:
                    tier.names.append(name)
                if rank_of.setdefault(name, rank) != rank:
                    raise Malformed(f"{name!r} is in two tiers. Keep it in one.", number)

    def _forbid_marked(self, tiers: dict[int, _Tier]) -> None:
        """`*` forbids edges inside a tier, and `-` lets it cause only the next one."""
        for rank, tier in tiers.items():
            if "*" in tier.marks:
                self._add_pairs(self.forbidden, tier.names, tier.names, tier.line)
            if "-" in tier.marks:
                beyond = [name for later, other in tiers.items() if later > rank + 1 for name in other.names]
                self._add_pairs(self.forbidden, tier.names, beyond, tier.line)

    def _add_pairs(self, pairs: list[Pair], causes: Sequence[str], effects: Sequence[str], line: int) -> None:
        if len(pairs) + len(causes) * len(effects) > MOST_PAIRS:
            raise Malformed(f"This passes the limit of {MOST_PAIRS:,} pairs of names. Name fewer.", line)
        pairs += [(a, b) for a, b in product(causes, effects) if a != b]

    def _names(self, number: int, text: str) -> list[str]:
        names, position = [], 0
        while position < len(text):
            if not (match := self.name_pattern.match(text, position)):
                raise Malformed(
                    f"Cannot find a name in {excerpt(text[position:])}. Check its quotes.", number
                )
            if "*" in (match[2] or ""):
                raise Malformed(
                    f"Wildcards such as {match[2]!r} are not supported. List the names, or put this one in "
                    "double quotes if it is a column's. A tier's * goes straight after its number.",
                    number,
                )
            names.append(match[1] or match[2])
            position = match.end()
        return names
