"""The findings in sentences, for a report and for a notebook."""

from collections.abc import Callable, Iterable, Sequence

from sepset.view.markup import counted, items, mark_picture, text
from sepset.view.records import Candidate
from sepset.view.scene import Link, Scene
from sepset.view.wording import TIES, VERBS, WORDINGS

MOST_OUTCOMES = 4
_MOST_NAMED, _MOST_DRIVERS_NAMED = 6, 3
# How many sentences a kind of link gets: more if it is a cause, and more at an outcome.
_ROOM_FOR_CAUSES, _ROOM_FOR_OTHERS, _MORE_AT_AN_OUTCOME = 4, 2, 4
_MOST_MEMBERS = 8
_RANKS = {style: rank for rank, style in enumerate(WORDINGS)}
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


def sentence(link: Link, name: Namer, escape: Namer = str) -> str:
    if link.start == link.end:
        return f"{name(link.start)} depends on its own value {escape(link.delay)} earlier."
    when = f", {escape(link.delay)} later" if link.lag else ""
    words = {"verb": VERBS[link.sign], "tie": TIES[link.sign], "when": when}
    return WORDINGS[link.style].sentence.format(a=name(link.start), b=name(link.end), **words)


def steadiness(link: Link) -> str:
    """The share "like this" is left out where it was not the data that gave the direction."""
    if link.found is None:
        return ""
    if link.as_drawn is None or link.basis != "firm" or f"{link.found:.0%}" == f"{link.as_drawn:.0%}":
        return f"Found in {link.found:.0%} of repeats."
    return f"Found in {link.found:.0%} of repeats, and like this in {link.as_drawn:.0%}."


def by_rank(link: Link) -> tuple[bool, int, float, float]:
    """The surest kind first, and the strongest within it."""
    return link.start == link.end, _RANKS[link.style], -link.width, -(link.strength or 0)


def ranked_links(scene: Scene) -> list[Link]:
    """But for a column's own past."""
    return sorted((link for link in scene.links if link.start != link.end), key=by_rank)


def graph_findings(scene: Scene, outcomes: Sequence[str]) -> str:
    name, links, outcomes = namer(scene.labels), ranked_links(scene), outcomes[:MOST_OUTCOMES]
    parts: list[str] = []
    explained: set[str] = set()  # each heading's meaning is told once

    def tell(chosen: list[Link], more_room: int) -> None:
        groups: dict[str, list[Link]] = {}
        for link in chosen:
            groups.setdefault(WORDINGS[link.style].heading, []).append(link)
        for heading, own in groups.items():
            wording = WORDINGS[own[0].style]
            room = _ROOM_FOR_CAUSES if wording.is_cause else _ROOM_FOR_OTHERS
            if wording.is_finding:
                room += more_room
            told = [_finding(link, name) for link in sorted(own, key=lambda link: -link.width)[:room]]
            parts.append(_group(heading, "" if heading in explained else wording.meaning, told, len(own)))
            explained.add(heading)

    for outcome in outcomes:
        if own := [link for link in links if outcome in link[:2]]:
            parts.append(f"<h3>At {name(outcome)}</h3>")
            tell(own, _MORE_AT_AN_OUTCOME)
    rest = [link for link in links if not {*link[:2]} & {*outcomes}]
    if outcomes and rest:
        parts.append("<h3>Elsewhere in the table</h3>")
    tell(rest, 0 if outcomes else _ROOM_FOR_OTHERS)
    return "".join(parts)


def overall(scene: Scene) -> str:
    """A caution, where arrows that can be believed are the exception."""
    edges = [link for link in ranked_links(scene) if WORDINGS[link.style].is_finding]
    causes = [link for link in edges if WORDINGS[link.style].is_cause]
    presumed = sum(link.style == "presumed" for link in causes)
    if not edges:
        words = "No two columns were found to be directly linked."
    elif not causes:
        words = f"The search found {counted(len(edges), 'links')}, but has confirmed none as a cause."
    elif 2 * len(causes) < len(edges):
        words = f"Most directions are unsettled: only {len(causes):,} of {len(edges):,} links show a cause."
    elif 2 * presumed > len(causes):
        words = "Most directions are presumed from the columns' names, and were not found in the data."
    else:
        return ""
    return f'<p class="lead">{words}</p>'


def drivers_lead(scene: Scene, outcome: str, drivers: Sequence[str]) -> str:
    name = namer(scene.labels)
    if len(drivers) == 1:
        return f'<p class="lead">{name(outcome)} appears to be driven by {name(drivers[0])}.</p>'
    largest = _series(drivers[:_MOST_DRIVERS_NAMED], name)
    return f'<p class="lead">The largest drivers of {name(outcome)} appear to be {largest}.</p>'


def outcome_lead(scene: Scene, outcome: str) -> str:
    name = namer(scene.labels)
    links = [link for link in ranked_links(scene) if WORDINGS[link.style].is_finding]
    arrows = [link for link in links if WORDINGS[link.style].is_cause]
    into = [link for link in arrows if link.end == outcome]
    if not into:
        near = [link.start if link.end == outcome else link.end for link in links if outcome in link[:2]]
        linked = f"{_series(near, name)}, but no cause of it is confirmed" if near else "no other column"
        return f'<p class="lead">{name(outcome)} was found to be linked to {linked}.</p>'
    causes = list(dict.fromkeys(link.start for link in into))
    behind = [link for link in arrows if link.end in causes and link.start not in (outcome, *causes)]
    words = f"{name(outcome)} appears to be driven by {_series(causes, name)}."
    if behind:
        those = "those" if len(causes) > 1 else "that"
        words += f" Behind {those}: {_series((link.start for link in behind), name)}."
    if any(link.style == "presumed" for link in into + behind):
        words += " Some of that is presumed from the names."
    return f'<p class="lead">{words}</p>'


def _group(heading: str, meaning: str, told: list[str], count: int) -> str:
    some = f" <small>the {len(told)} strongest of {count:,}</small>" if count > len(told) else ""
    return f'<h4>{heading}{some}</h4><p class="quiet">{meaning}</p>{items(told, "told")}'


def _finding(link: Link, name: Namer) -> str:
    details = " ".join(filter(None, (link.size, steadiness(link), link.reason)))
    return f"{mark_picture(link.style, link.sign)}{sentence(link, name, text)}<small>{text(details)}</small>"


def blanket_lead(target: str, candidates: list[Candidate], labels: dict[str, str]) -> str:
    name, members = namer(labels), sum(bool(each.role) for each in candidates)
    others = counted(len(labels) - 1, "other columns")
    near = [each.name for each in candidates if each.near_miss]
    if not members:
        words = f"Of {others}, none was found to say {'much' if near else 'anything'} about {name(target)}."
    else:
        share = f"{members:,} of {others} {'hold' if members > 1 else 'holds'}"
        words = f"{share} {'nearly all' if near else 'all'} that the table says about {name(target)}."
    if near:
        words += f" Weakly linked, and left out: {_series(near, name)}."
    return f'<p class="lead">{words}</p>'


def blanket_findings(target: str, candidates: list[Candidate], labels: dict[str, str]) -> str:
    name, parts = namer(labels), []
    for role, (heading, meaning) in _ROLES.items():
        if own := [each for each in candidates if each.role == role]:
            told = [_member(each, name) for each in own[:_MOST_MEMBERS]]
            parts.append(_group(heading.format(target=name(target)), meaning, told, len(own)))
    return "".join(parts)


def _member(member: Candidate, name: Namer) -> str:
    through = f", together with {_series(member.through, name)}" if member.through else ""
    found = "" if member.found is None else f"Chosen in {member.found:.0%} of repeats. "
    doubt = "There were too few rows to be sure." if member.undecided else ""
    return f"{name(member.name)}{through}<small>{found}{doubt}</small>"


def namer(labels: dict[str, str]) -> Namer:
    position = {name: i for i, name in enumerate(labels)}
    return lambda name: f'<b class="name" data-variable="{position[name]}">{text(labels[name])}</b>'


def _series(names: Iterable[str], name: Namer) -> str:
    distinct = list(dict.fromkeys(names))
    *first, last = map(name, distinct[:_MOST_NAMED])
    if len(distinct) > _MOST_NAMED:
        first, last = [*first, last], f"{len(distinct) - _MOST_NAMED:,} more"
    return f"{', '.join(first)} and {last}" if first else last
