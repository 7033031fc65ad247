"""A claim, what was measured, and whether the two agree."""

from collections.abc import Iterable
from typing import NamedTuple


class Verdict(NamedTuple):
    claim: str
    verdict: str  # "holds", "partly holds", "does not hold" or "not tested"
    evidence: str


def judge(claim: str, cases: Iterable[object], evidence: str) -> Verdict:
    """A claim holds if it is true in every case, and partly if in some."""
    met = [bool(case) for case in cases]
    if not met:
        return untested(claim, "no run bears on it")
    if all(met) or not any(met):
        return Verdict(claim, "holds" if met[0] else "does not hold", evidence)
    return Verdict(claim, "partly holds", f"true in {sum(met):,} of {len(met):,} cases; {evidence}")


def untested(claim: str, why: str) -> Verdict:
    return Verdict(claim, "not tested", why)


def span(values: Iterable[float], style: str = ".2f") -> str:
    """The least and the greatest, as in "0.10 to 0.25"."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(format(value, style) for value in ordered[:1] + ordered[-1:]))
