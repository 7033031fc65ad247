"""What each kind of link claims, in plain words. Only a firm arrow, or an oracle's, is called a cause."""

from typing import NamedTuple


class Claim(NamedTuple):
    badge: str  # a word or two, beside a sentence and in the table
    key: str  # in the legend
    heading: str  # over the findings of this kind
    sentence: str  # of {a} and {b}, with a {verb} or a {tie} that tells the sign, and {when} for a lag
    meaning: str
    into: str  # over a variable's links of this kind that end at it
    out_of: str = ""  # and over those that start at it, if that differs


VERBS = {"+": "raises", "-": "lowers", "curved": "has a curved effect on", "": "affects"}
TIES = {"+": "rise and fall together", "-": "move in opposite ways", "curved": "are linked by a curve"}
TIES[""] = "are linked"

_TENTATIVE = "Linked, but the direction is tentative"
_UNSTABLE = "Repeats of the search did not bear these out, or were not run, so do not rely on them."
_NOT_CAUSED = "{a} causes {b}, or something unmeasured drives both. {b} does not cause {a}."
_RELATED = "Either may cause the other, or something unmeasured may drive both."

# In the order in which the findings are told.
CLAIMS = {
    "arrow": Claim(
        "cause", "direct cause", "Direct causes", "{a} {verb} {b}.",
        "These were read from a known graph, so they are exact.", "Causes", "Effects",
    ),
    "firm": Claim(
        "firm", "firm: a likely cause", "Likely causes", "{a} {verb} {b}.",
        "Firm: the direction held when the search was repeated on parts of the rows, or the knowledge "
        "settles it. That means stable, not proved.", "Likely causes", "Likely effects",
    ),
    "lagged": Claim(
        "over time", "acts later, by the lag shown", "Effects over time", "{a} {verb} {b}{when}.",
        "Time settles the direction. Something unmeasured could still drive both.",
        "Earlier influences", "Later effects",
    ),
    "ancestor": Claim(
        "likely cause", "causes, perhaps indirectly", "Likely causes",
        "{a} {verb} {b}, perhaps through other things.",
        "Changing the first should change the second. Firm means stable, not proved.",
        "Likely causes", "Likely effects",
    ),
    "not-caused": Claim(
        "cause or hidden", "a cause, or something unmeasured", "A cause, or something unmeasured",
        _NOT_CAUSED, "Changing the first may or may not change the second.",
        "Possible causes", "Possible effects",
    ),
    "hidden": Claim(
        "hidden cause", "something unmeasured drives both", "Driven by something unmeasured",
        "Something unmeasured drives both {a} and {b}. Neither causes the other.",
        "Changing one should not change the other. Several such pairs may share one hidden cause.",
        "Shares something unmeasured with",
    ),
    "tentative": Claim(
        "tentative", "tentative direction", _TENTATIVE,
        "{a} and {b} {tie}; the best guess is that {a} comes first.",
        "Tentative: the arrow did not hold up when the search was repeated on parts of the rows. "
        "Do not read it as cause and effect.", "Tentative arrows from", "Tentative arrows to",
    ),
    "unchecked": Claim(
        "unchecked", "direction unchecked", "Linked, with the direction unchecked",
        "{a} and {b} {tie}; the best guess is that {a} comes first.",
        "Unchecked: nothing has tested whether the direction is stable. Do not read it as cause and effect.",
        "Unchecked arrows from", "Unchecked arrows to",
    ),
    "unsure-ancestor": Claim(
        "tentative", "tentative direction", _TENTATIVE,
        "{a} and {b} {tie}; the best guess is that {a} comes first.", _UNSTABLE,
        "Tentative arrows from", "Tentative arrows to",
    ),
    "unsure-not-caused": Claim(
        "tentative", "tentative: not the other way", _TENTATIVE,
        "{a} and {b} {tie}; the best guess is that {b} does not come first.", _UNSTABLE,
        "Tentative arrows from", "Tentative arrows to",
    ),
    "unsure-hidden": Claim(
        "tentative", "tentative: something unmeasured", _TENTATIVE,
        "{a} and {b} {tie}; the best guess is that something unmeasured drives both.", _UNSTABLE,
        "May share something unmeasured with",
    ),
    "undecided": Claim(
        "undecided", "direction undecided", "Linked, but the direction is undecided", "{a} and {b} {tie}.",
        "The link is direct, but the table cannot say which way it runs.", "Direction undecided",
    ),
    "related": Claim(
        "related", "related, kind unknown", "Related, but the table cannot say how", "{a} and {b} {tie}.",
        _RELATED, "Related, kind unknown",
    ),
    "plain-line": Claim(
        "member", "member", "Members", "{a} helps to predict {b}.",
        "This method cannot tell a cause from an effect.", "Linked with",
    ),
    "weak": Claim(
        "weak", "weak link", "Weak links", "{a} and {b} are weakly linked{when}.",
        "Too faint to earn an edge, but more than chance explains.", "Weak links",
    ),
}  # fmt: skip
