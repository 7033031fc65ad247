"""A blanket as the plain records that are drawn and described."""

import math
from collections.abc import Sequence

from sepset.results.blanket_record import BlanketRecord
from sepset.view.membership import membership
from sepset.view.records import Candidate
from sepset.view.scene import P_KEYS, PLAIN_WIDTH, Key, Link, Scene, share_keys, width_of_p, width_of_share
from sepset.view.style import shortened


def blanket_scene(blanket: BlanketRecord) -> Scene:
    """Only a child that is shared with a spouse gets an arrow. Any other neighbour may lie either way."""
    target, spouses = blanket.target, blanket.spouses or ()
    widths, width_keys = _confidence(blanket)
    arrow = "arrow" if blanket.check is None else "unchecked"
    children = {child for spouse in spouses for child in blanket.shared_children.get(spouse, ())}
    links = []
    for name in blanket.members:
        width = widths.get(name, PLAIN_WIDTH)
        shared = [child for child in blanket.shared_children.get(name, ()) if child in blanket.members]
        if blanket.neighbors is None or (name in spouses and not shared):
            links.append(Link(name, target, "plain-line", width))
        elif name in spouses:
            links += [Link(name, child, arrow, width) for child in shared]
        elif name in children:
            links.append(Link(target, name, arrow, width))
        else:
            links.append(Link(name, target, "undecided", width))

    box_keys = [Key("centre", "target")]
    if not blanket.members:
        box_keys.append(Key("", "Its blanket is empty."))
    elif blanket.neighbors is None:
        box_keys.append(Key("plain", f"member ({blanket.method} does not tell neighbours from spouses)"))
    else:
        box_keys.append(Key("plain", "neighbour: directly linked"))
        if spouses:
            box_keys.append(Key("spouse", "spouse: shares an effect with the target"))
    boxes = {target: "centre"} | {name: "spouse" if name in spouses else "plain" for name in blanket.members}
    return Scene(
        boxes,
        links,
        [box_keys, width_keys if links else []],
        renamed={"undecided": "a cause or an effect"},
        labels=shortened([*_others(blanket), target]),
    )


def candidates(blanket: BlanketRecord, names: Sequence[str] | None = None) -> list[Candidate]:
    """Those named, or else every other column."""
    found, undecided = [], set(blanket.undecided)
    for name in _others(blanket) if names is None else names:
        said, through = membership(blanket, name), blanket.shared_children.get(name, ())
        evidence = said.frequency, said.p_value, str(said), said.weak
        found.append(Candidate(name, said.role, through, name in undecided, *evidence))
    return found


def _others(blanket: BlanketRecord) -> list[str]:
    """Members first, then those that the resamples chose most often."""
    names = dict.fromkeys([*blanket.members, *(blanket.frequencies or ()), *blanket.variables])
    return [name for name in names if name != blanket.target]


def _confidence(blanket: BlanketRecord) -> tuple[dict[str, float], list[Key]]:
    if blanket.frequencies is not None:
        widths = {name: width_of_share(share) for name, share in blanket.frequencies.items()}
        return widths, share_keys("a member", blanket._refits)
    if blanket.check is None:
        return {}, []
    widths = {name: width_of_p(math.exp(-strength)) for name, strength in blanket.strengths.items()}
    return widths, [Key("", "Width is how sure the link is, not how large:"), *P_KEYS]
