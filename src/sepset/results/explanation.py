"""What a result says about one pair, in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sepset._errors import format_p, listed, printable

# Why a -> b; c and d are the witnesses.
ARROW_REASONS = {
    "knowledge": "the knowledge allows no other direction",
    "derived": "one of the two is a category that another column determines, and so has no other cause",
    "collider": "{a} and {c} are not joined, and {b} is not among the variables that separate them, "
    "so both point into {b} (a collider)",
    "meek-1": "{c} -> {a}, and the reverse would make a collider at {a} that the data do not show "
    "(Meek's rule 1)",
    "meek-2": "{a} -> {c} -> {b}, so the reverse would close a cycle (Meek's rule 2)",
    "meek-3": "{c} -> {b} <- {d}, both joined to {a}, so the reverse would force a cycle or a collider "
    "at {a} (Meek's rule 3)",
    "meek-4": "{c} -> {d} -> {b}, with {c} joined to {a}, so the reverse would force a cycle or a collider "
    "at {a} (Meek's rule 4)",
}
PAG_MEANINGS = {
    "->": "{a} causes {b}, perhaps through other things.",
    "o->": "{a} causes {b}, or something unmeasured drives both. {b} does not cause {a}.",
    "<->": "Something unmeasured drives both. Neither causes the other.",
    "o-o": "They are related, but the table cannot say how: either may cause the other, or something "
    "unmeasured may drive both.",
}
# The same marks, where no refits bear them out.
PAG_GUESSES = {
    "->": "They are linked, and the best guess is that {a} comes first.",
    "o->": "They are linked, and the best guess is that {b} does not come first.",
    "<->": "They are linked, and the best guess is that something unmeasured drives both.",
}
OBSTACLES = {
    "conflict": "a better supported arrow contradicts it",
    "cycle": "it would close a cycle",
    "knowledge": "the knowledge contradicts it",
}


def arrow_reason(a: str, b: str, rule: str, witness: Sequence[str]) -> str:
    return ARROW_REASONS[rule].format(a=a, b=b, **dict(zip("cd", witness)))


def pag_meaning(a: str, b: str, kind: str, sure: bool) -> str:
    """Only an edge that is `sure`, being firm or an oracle's, is worded as cause and effect."""
    return (PAG_MEANINGS if sure else PAG_MEANINGS | PAG_GUESSES)[kind].format(a=a, b=b)


class RefusedArrow(NamedTuple):
    """An arrow that `rule` called for, and the `obstacle` that kept it out of the graph."""

    cause: str
    effect: str
    rule: str
    witness: tuple[str, ...]
    obstacle: str

    def __str__(self) -> str:
        source = "a collider" if self.rule == "collider" else self.rule.replace("meek-", "Meek's rule ")
        return f"{self.cause} -> {self.effect} (from {source}) was refused: {OBSTACLES[self.obstacle]}"


class EdgeFrequency(NamedTuple):
    """The share of resamples that joined a pair (a, b) at all, by a -> b, by b -> a, and undirected.

    In a PAG, o-> counts with ->, and <-> with o-o.
    """

    edge: float = 0.0
    forward: float = 0.0
    backward: float = 0.0
    undirected: float = 0.0

    def reversed(self) -> "EdgeFrequency":
        return EdgeFrequency(self.edge, self.backward, self.forward, self.undirected)


class WeakLink(NamedTuple):
    """A pair without an edge that is still dependent. With a `lag`, the first of the two is the earlier."""

    pair: tuple[str, str]
    p_value: float
    strength: float  # the size of the partial correlation that would have this p-value
    lag: int = 0

    def __str__(self) -> str:
        a, b = self.pair
        return f"{at_lag(a, self.lag)} ~ {b} ({self.strength:.2f}, {format_p(self.p_value)})"


def at_lag(name: str, lag: int) -> str:
    return f"{name}[t-{lag}]" if lag else name


@dataclass(frozen=True)
class Explanation:
    """`p_value`, `given` and `rows` are of an absent edge's separating test, or an edge's weakest."""

    a: str
    b: str
    edge: str | None  # its kind as read from a to b, such as "->", "<-" or "--"; None if they are not joined
    separating_set: tuple[str, ...] | None  # None if joined, untestable, or kept apart by knowledge alone
    given: tuple[str, ...]
    p_value: float | None  # None if the pair was untestable
    rows: int | None
    test: str
    remarks: tuple[str, ...]
    frequency: EdgeFrequency | None
    lag: int = 0  # how many steps before b the value of a is taken
    dependent: bool = False  # there is no edge, though this test finds a dependence
    pag: bool = False

    def __str__(self) -> str:
        a, b = at_lag(self.a, self.lag), self.b
        lines = [f"{a} {self.edge} {b}" if self.edge else f"{a} and {b} are not joined."]
        given = listed(self.given) or "nothing"
        if self.test == "oracle":
            figures = "d-separated" if self.p_value else "d-connected"
        elif self.p_value is not None:
            figures = f"{format_p(self.p_value)} ({self.test}, {self.rows:,} rows)"
        else:
            figures = "p-value not saved" if self.rows is None else f"untestable with {self.rows:,} rows"
        verb = "Tested" if self.dependent else "Weakest test" if self.separating_set is None else "Separated"
        lines.append(f"{verb} given {given}: {figures}.")
        lines += self.remarks
        if share := self.frequency:
            ways = f"{a} -> {b}", f"{b} -> {a}", "undecided"
            if self.pag:
                ways = f"an arrowhead at {b} alone", f"at {a} alone", "at both or neither"
            each = ", ".join(f"{way} in {part:.0%}" for way, part in zip(ways, share[1:]))
            lines.append(f"Joined in {share.edge:.0%} of resamples{'' if self.lag else f': {each}'}.")
        return "\n  ".join(map(printable, lines))
