"""Why an edge points as it does, and what its marks mean, in words."""

from collections.abc import Sequence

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


def arrow_reason(a: str, b: str, rule: str, witness: Sequence[str]) -> str:
    return ARROW_REASONS[rule].format(a=a, b=b, **dict(zip("cd", witness)))


def pag_meaning(a: str, b: str, kind: str, sure: bool) -> str:
    """Only an edge that is `sure`, being firm or an oracle's, is worded as cause and effect."""
    return (PAG_MEANINGS if sure else PAG_MEANINGS | PAG_GUESSES)[kind].format(a=a, b=b)
