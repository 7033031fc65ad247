"""Why an edge points as it does, and what its marks mean, in words."""

from collections.abc import Sequence

from sepset.audit.weak_links import weakest_visible
from sepset.results.graph_record import GraphRecord
from sepset.results.pairs import WeakLink

_FAINT = 1.5  # times the weakest link that the rows can show: about where an edge starts to pay for itself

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


def weak_reason(result: GraphRecord, link: WeakLink) -> str:
    """Why a pair that is dependent has no edge."""
    assert result.check is not None
    rows, all_rows = result._evidence.test_of(*result._pair(*link.pair, link.lag)).rows, result.check.rows
    levels = {column.name: column.levels for column in result.check.columns if column.name in link.pair}
    many = [f"{name} has {count:,} levels" for name, count in levels.items() if count > 2]
    if link.strength < result.min_effect:
        return f"It is under the {result.min_effect:g} that an edge needs here (min_effect)."
    if link.strength < _FAINT * weakest_visible(len(result._variables), all_rows):
        return "The two are dependent, but too faintly for these rows to earn an edge."
    if many and result.alpha is None:
        return (
            f"The dependence is clear, but {' and '.join(many)}, and these rows cannot pay for an edge with "
            "so many parameters. Merging rare levels would help."
        )
    if rows < all_rows / 2:
        return f"The dependence is clear, but rests on only {rows:,.0f} complete rows, too few for an edge."
    return (
        "The dependence is clear, but no single arrow fits it well enough: it may be curved, or run through "
        "something unmeasured."
    )
