"""The findings in sentences, for the top of a report and for a notebook."""

from collections.abc import Callable, Iterable, Sequence

from sepset.view.markup import counted, items, text
from sepset.view.records import Candidate
from sepset.view.scene import Link, Scene
from sepset.view.style import SIGNS
from sepset.view.wording import CLAIMS, TIES, VERBS

CAUSAL = ("arrow", "firm", "ancestor")
_MOST_OUTCOMES, _MOST_NAMED = 4, 6
# How many sentences the first kind of link gets, as do lagged ones, and how many each other kind.
_ROOM, _ROOM_AT_OUTCOME, _ROOM_ELSEWHERE = (6, 2), (8, 4), (4, 2)
_ARROWS = {"+": "↑", "-": "↓", "curved": "~", "": "•"}
_ROLES = {
    "neighbor": (
        "Directly linked to {target}",
        "Each is a direct cause or a direct effect. Changing it need not change the target.",
    ),
    "spouse": (
        "Useful together with another member",
        "Each seems to drive something that the target also drives, and helps to predict only beside it.",
    ),
    "member": ("Members", "This method cannot say how each is linked to the target."),
}

Namer = Callable[[str], str]


def sentence(link: Link, name: Namer) -> str:
    when = f", {counted(link.lag, 'steps')} later" * bool(link.lag)
    words = {"verb": VERBS[link.sign], "tie": TIES[link.sign], "when": when}
    if link.start == link.end:
        return f"{name(link.start)} depends on its own value {counted(link.lag, 'steps')} earlier."
    return CLAIMS[link.style].sentence.format(a=name(link.start), b=name(link.end), **words)


def steadiness(link: Link) -> str:
    if link.found is None or link.style == "weak":
        return ""
    if link.as_drawn is None or f"{link.found:.0%}" == f"{link.as_drawn:.0%}" or link.style == "undecided":
        return f"Found in {link.found:.0%} of repeats."
    return f"Found in {link.found:.0%} of repeats, and like this in {link.as_drawn:.0%}."


def by_rank(link: Link) -> tuple[bool, int, float, float]:
    """The surest kind first, and the strongest within it."""
    return link.start == link.end, list(CLAIMS).index(link.style), -link.width, -(link.strength or 0)


def graph_findings(scene: Scene, outcomes: Sequence[str]) -> str:
    name, outcomes = _namer(scene.labels), outcomes[:_MOST_OUTCOMES]
    links = sorted((link for link in scene.links if link.start != link.end), key=by_rank)
    parts: list[str] = []
    meanings = {CLAIMS[link.style].heading: CLAIMS[link.style].meaning for link in links}  # each is told once

    def tell(chosen: list[Link], room: tuple[int, int]) -> None:
        for i, heading in enumerate(dict.fromkeys(CLAIMS[link.style].heading for link in chosen)):
            own = sorted((x for x in chosen if CLAIMS[x.style].heading == heading), key=lambda x: -x.width)
            told = [_finding(link, name) for link in own[: room[i > 0 and own[0].style != "lagged"]]]
            parts.append(_group(heading, meanings.pop(heading, ""), told, len(own)))

    for outcome in outcomes:
        parts += [f"<h3>What drives {name(outcome)}</h3>", _lead(outcome, links, name)]
        tell([link for link in links if outcome in link[:2]], _ROOM_AT_OUTCOME)
    rest = [link for link in links if not {*link[:2]} & {*outcomes}]
    parts.append("<h3>Elsewhere in the table</h3>" * bool(rest) if outcomes else _overall(links))
    tell(rest, _ROOM_ELSEWHERE if outcomes else _ROOM)
    return "".join(parts)


def _overall(links: list[Link]) -> str:
    """A caution, where the sentences that follow are the exception."""
    edges = [link for link in links if link.style != "weak"]
    causal = sum(link.style in (*CAUSAL, "lagged") for link in edges)
    if not edges:
        words = "No two columns were found to be directly linked."
    elif not causal:
        words = f"The search found {counted(len(edges), 'links')}, but has confirmed none as a cause."
    elif 2 * causal < len(edges):
        words = f"Most directions are unsettled: only {causal:,} of {len(edges):,} links show a firm cause."
    else:
        return ""
    return f'<p class="lead">{words}</p>'


def _lead(outcome: str, links: list[Link], name: Namer) -> str:
    arrows = [link for link in links if link.style in (*CAUSAL, "lagged")]
    causes = list(dict.fromkeys(link.start for link in arrows if link.end == outcome))
    if not causes:
        near = [
            x.start if x.end == outcome else x.end for x in links if outcome in x[:2] and x.style != "weak"
        ]
        linked = f"{_series(near, name)}, but no cause of it is confirmed" if near else "no other column"
        return f'<p class="lead">{name(outcome)} was found to be linked to {linked}.</p>'
    behind = [link.start for link in arrows if link.end in causes and link.start not in (outcome, *causes)]
    words = f"{name(outcome)} appears to be driven by {_series(causes, name)}."
    if behind:
        words += f" Behind {'those' if len(causes) > 1 else 'that'}: {_series(behind, name)}."
    return f'<p class="lead">{words}</p>'


def _group(heading: str, meaning: str, told: list[str], count: int) -> str:
    some = f" <small>the {len(told)} strongest of {count:,}</small>" * (count > len(told))
    return f'<h4>{heading}{some}</h4><p class="quiet">{meaning}</p>{items(told, "told")}'


def _finding(link: Link, name: Namer) -> str:
    arrow = _ARROWS[link.sign] if link.style in (*CAUSAL, "lagged") else SIGNS[link.sign][0] or "•"
    return (
        f'<i style="color:{SIGNS[link.sign][1]}" aria-hidden="true">{arrow}</i>{sentence(link, name)}'
        f"<small>{text(link.size)} {steadiness(link)}</small>"
    )


def blanket_findings(target: str, candidates: list[Candidate], labels: dict[str, str]) -> str:
    name, members = _namer(labels), [each for each in candidates if each.role]
    others = counted(len(labels) - 1, "other columns")
    if not members:
        return f'<p class="lead">Of {others}, none was found to say anything about {name(target)}.</p>'
    share = f"{len(members):,} of {others} {'hold' if len(members) > 1 else 'holds'}"
    parts = [f'<p class="lead">{share} all that the table says about {name(target)}.</p>']
    for role, (heading, meaning) in _ROLES.items():
        if own := [each for each in members if each.role == role]:
            told = [_member(each, name) for each in own[: _ROOM_AT_OUTCOME[0]]]
            parts.append(_group(heading.format(target=name(target)), meaning, told, len(own)))
    return "".join(parts)


def _member(member: Candidate, name: Namer) -> str:
    through = f", together with {_series(member.through, name)}" if member.through else ""
    found = "" if member.found is None else f"Chosen in {member.found:.0%} of repeats. "
    doubt = "There were too few rows to be sure." * member.undecided
    return f'<i aria-hidden="true">•</i>{name(member.name)}{through}<small>{found}{doubt}</small>'


def _namer(labels: dict[str, str]) -> Namer:
    position = {name: i for i, name in enumerate(labels)}
    return lambda name: f'<b class="name" data-variable="{position[name]}">{text(labels[name])}</b>'


def _series(names: Iterable[str], name: Namer) -> str:
    distinct = list(dict.fromkeys(names))
    *first, last = map(name, distinct[:_MOST_NAMED])
    if len(distinct) > _MOST_NAMED:
        first, last = [*first, last], f"{len(distinct) - _MOST_NAMED:,} more"
    return f"{', '.join(first)} and {last}" if first else last
