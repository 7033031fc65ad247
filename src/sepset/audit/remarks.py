"""What decided one pair, in words, where that was no collider and none of Meek's rules."""

from collections.abc import Iterator, Sequence

from sepset._errors import quoted
from sepset.design.design import Fact
from sepset.search import facts
from sepset.search.oriented import IndexPair, Oriented

# Why the mark at b is a tail or an arrowhead, on its edge to a; c and d are the witnesses.
_MARK_REASONS = {
    "knowledge": "the knowledge leaves no other choice",
    "collider": "{a} and {c} are not joined, and {b} is not among the variables that separate them "
    "(a collider)",
    "rule 1": "{c} points into {b} and is not joined to {a}, so anything else would make a collider at {b} "
    "that the data do not show (Zhang's rule 1)",
    "rule 2": "a tail would contradict the arrowheads from {a} through {c} to {b} (Zhang's rule 2)",
    "rule 3": "{c} and {d} point into {b}, and {a} is no collider between them (Zhang's rule 3)",
    "rule 4": "a path of colliders from {c} to {b} allows no other mark (Zhang's rule 4)",
    "rule 4 beyond": "a path of colliders from {c} to {a} allows no other mark (Zhang's rule 4)",
    "rule 8": "arrows lead from {b} to {a} through {c} (Zhang's rule 8)",
    "rule 9": "an arrowhead at {b} would force arrows from it through {c} to {a} (Zhang's rule 9)",
    "rule 10": "an arrowhead at {b} would force arrows from it through {c} or {d} to {a} (Zhang's rule 10)",
}


def remarks_of(graph: Oriented, names: Sequence[str]) -> dict[IndexPair, str]:
    said = {pair: " ".join(_sentences(told, names)) for pair, told in graph.remarks.items()}
    return {pair: text for pair, text in said.items() if text}


def _sentences(told: Sequence[Fact], names: Sequence[str]) -> Iterator[str]:
    for fact in told:
        match fact:
            case facts.MarkReason(a, b, tail, rule, witnesses) if rule in _MARK_REASONS:
                # It names the mark and claims no cause, since only the refits say whether the mark is firm.
                named = {role: names[v] for role, v in zip("abcd", (a, b, *witnesses))}
                mark = "a tail" if tail else "an arrowhead"
                yield f"It has {mark} at {names[b]} because {_MARK_REASONS[rule].format(**named)}."
            case facts.ShownByExperiment(cause, effect, environments, on_cause):
                if on_cause:
                    seen = f"{names[cause]}, and {names[effect]} still follows it"
                else:
                    seen = f"{names[effect]}, which loosens its tie to {names[cause]}"
                experiment = quoted(environments, 3)
                yield f"It points this way because of the experiment {experiment}: it acts on {seen}."
            case facts.Implied():
                yield "This edge follows from those around it, which no set of columns can block."
                yield "It may be faint."
            case facts.WouldCloseCycle():
                yield "The rules call for an arrow, but it would close a cycle."
