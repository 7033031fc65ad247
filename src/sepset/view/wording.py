"""What each style of link claims, in plain words. Only a link that `is_cause` is called one."""

from typing import NamedTuple


class Wording(NamedTuple):
    badge: str  # a word or two, in the table and in the count under the title
    key: str  # in the legend
    heading: str  # over the findings of this kind
    sentence: str  # of {a} and {b}, with a {verb} or a {tie} that tells the sign, and {when} for a lag
    meaning: str
    into: str  # over a variable's links of this kind that end at it
    out_of: str = ""  # and over those that start at it, if that differs
    is_cause: bool = False
    is_finding: bool = True  # False unless it is an edge that the data show


VERBS = {"+": "raises", "-": "lowers", "curved": "has a curved effect on", "": "affects"}
TIES = {
    "+": "rise and fall together",
    "-": "move in opposite ways",
    "curved": "are linked by a curve",
    "": "are linked",
}
PRESUMED = (
    "The direction rests on the columns' names, and not on the data. "
    "Confirm one with --require A,B, or deny it with --forbid A,B."
)

_UNSETTLED = Wording(
    badge="undecided",
    key="direction not settled",
    heading="Linked, but the direction is not settled",
    sentence="{a} and {b} {tie}.",
    meaning="The link is direct, but the table does not settle which way it runs.",
    into="Direction not settled",
)
_RELATED = Wording(
    badge="related",
    key="related, kind unknown",
    heading="Related, but the table cannot say how",
    sentence="{a} and {b} {tie}.",
    meaning="Either may cause the other, or something unmeasured may drive both.",
    into="Related, kind unknown",
)
_UNCHECKED = Wording(
    badge="unchecked",
    key="direction unchecked",
    heading="Linked, with the direction unchecked",
    sentence="{a} and {b} {tie}; the best guess is that {a} comes first.",
    meaning="Unchecked: nothing has tested whether the direction is stable. "
    "Do not read it as cause and effect.",
    into="Unchecked arrows from",
    out_of="Unchecked arrows to",
)

# In the order in which the findings are told.
WORDINGS = {
    "arrow": Wording(
        badge="cause",
        key="direct cause",
        heading="Direct causes",
        sentence="{a} {verb} {b}.",
        meaning="These were read from a known graph, so they are exact.",
        into="Causes",
        out_of="Effects",
        is_cause=True,
    ),
    "known": Wording(
        badge="known",
        key="known: from what you told it",
        heading="Causes whose direction is known",
        sentence="{a} {verb} {b}.",
        meaning="Known: the data show the link, and your knowledge or an experiment gives its direction.",
        into="Known causes",
        out_of="Known effects",
        is_cause=True,
    ),
    "firm": Wording(
        badge="firm",
        key="firm: from the data",
        heading="Likely causes",
        sentence="{a} {verb} {b}.",
        meaning="Firm: the direction held when the search was repeated on parts of the rows. "
        "That means stable, not proved.",
        into="Likely causes",
        out_of="Likely effects",
        is_cause=True,
    ),
    "lagged": Wording(
        badge="over time",
        key="acts later, by the time shown",
        heading="Effects over time",
        sentence="{a} {verb} {b}{when}.",
        meaning="Time settles the direction. Something unmeasured could still drive both.",
        into="Earlier influences",
        out_of="Later effects",
        is_cause=True,
    ),
    "ancestor": Wording(
        badge="firm",
        key="causes, perhaps indirectly",
        heading="Likely causes",
        sentence="{a} {verb} {b}, perhaps through other things.",
        meaning="Changing the first should change the second. Firm means stable, not proved.",
        into="Likely causes",
        out_of="Likely effects",
        is_cause=True,
    ),
    "presumed": Wording(
        badge="presumed",
        key="presumed: from the names",
        heading="Presumed causes",
        sentence="{a} presumably {verb} {b}.",
        meaning=PRESUMED,
        into="Presumed causes",
        out_of="Presumed effects",
        is_cause=True,
    ),
    "not-caused": Wording(
        badge="cause or hidden",
        key="a cause, or something unmeasured",
        heading="A cause, or something unmeasured",
        sentence="{a} causes {b}, or something unmeasured drives both. {b} does not cause {a}.",
        meaning="Changing the first may or may not change the second.",
        into="Possible causes",
        out_of="Possible effects",
    ),
    "presumed-not-caused": Wording(
        badge="presumed",
        key="presumed from the names: not the other way",
        heading="Presumed to come first",
        sentence="{a} and {b} {tie}, and {b} presumably does not come first.",
        meaning=PRESUMED,
        into="Presumed to come before it",
        out_of="Presumed to come after it",
    ),
    "hidden": Wording(
        badge="hidden cause",
        key="something unmeasured drives both",
        heading="Driven by something unmeasured",
        sentence="Something unmeasured drives both {a} and {b}. Neither causes the other.",
        meaning="Changing one should not change the other. Several such pairs may share one hidden cause.",
        into="Shares something unmeasured with",
    ),
    "unchecked": _UNCHECKED,
    "unchecked-not-caused": _UNCHECKED._replace(
        key="unchecked: not the other way",
        sentence="{a} and {b} {tie}; the best guess is that {b} does not come first.",
    ),
    "unchecked-hidden": _UNCHECKED._replace(
        key="unchecked: something unmeasured",
        sentence="{a} and {b} {tie}; the best guess is that something unmeasured drives both.",
        into="May share something unmeasured with",
        out_of="",
    ),
    "undecided": _UNSETTLED,
    "related": _RELATED,
    "shaky": Wording(
        badge="shaky",
        key="shaky: the link may not be there",
        heading="Links that may not be there",
        sentence="{a} may act on {b}{when}, but the link is shaky.",
        meaning="Shaky: most repeats of the search, on parts of the rows, did not find the link.",
        into="Shaky links from",
        out_of="Shaky links to",
    ),
    "plain-line": Wording(
        badge="member",
        key="member",
        heading="Members",
        sentence="{a} helps to predict {b}.",
        meaning="This method cannot tell a cause from an effect.",
        into="Linked with",
    ),
    "required": Wording(
        badge="required",
        key="required by you, not shown by the data",
        heading="Required by you",
        sentence="{a} → {b}: You required this; the data show no such link.",
        meaning="It is drawn only because the knowledge asks for it, so it is no finding.",
        into="Required by you, from",
        out_of="Required by you, to",
        is_finding=False,
    ),
    "ruled-out": Wording(
        badge="ruled out",
        key="ruled out by you",
        heading="Ruled out by you",
        sentence="{a} and {b}: You ruled this out; the data would draw it.",
        meaning="It is left out only because the knowledge forbids it. Other links may stand in for it.",
        into="Ruled out by you",
        is_finding=False,
    ),
    "weak": Wording(
        badge="weak link",
        key="weak link: no edge",
        heading="Weak links",
        sentence="{a} and {b} are dependent{when}, but have no edge.",
        meaning="Chance does not explain these, but they did not earn an edge.",
        into="Weak links",
        is_finding=False,
    ),
}
