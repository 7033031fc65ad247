"""What the picture of a blanket shows."""

import math
from typing import Any

from sepset.report.scene import P_KEYS, PLAIN_WIDTH, Key, Link, Scene, share_keys, width_of_p, width_of_share


def blanket_scene(blanket: Any) -> Scene:
    target, spouses = blanket.target, blanket.spouses or ()
    widths, width_keys = _confidence(blanket)
    children = {child for spouse in spouses for child in blanket.shared_children.get(spouse, ())}
    links = []
    for name in blanket.members:
        width = widths.get(name, PLAIN_WIDTH)
        if blanket.neighbors is None:
            links.append(Link(name, target, "plain-line", width))
        elif name in spouses:
            shared = [child for child in blanket.shared_children.get(name, ()) if child in blanket.members]
            links += [Link(name, child, "arrow", width) for child in shared]
        elif name in children:
            links.append(Link(target, name, "arrow", width))
        else:
            links.append(Link(name, target, "undecided", width))

    box_keys = [Key("centre", "target")]
    if not blanket.members:
        box_keys.append(Key("", "Its blanket is empty."))
    elif blanket.neighbors is None:
        box_keys.append(Key("plain", f"member ({blanket.method} does not tell neighbours from spouses)"))
    else:
        box_keys.append(Key("plain", "neighbour"))
        box_keys += [Key("spouse", "spouse: shares an effect with the target")] * bool(spouses)
    meanings = {"arrow": "direct cause", "undecided": "direct link, direction undecided"}
    link_keys = [Key(*item) for item in meanings.items() if any(link.style == item[0] for link in links)]
    boxes = {target: "centre"} | {name: "spouse" if name in spouses else "plain" for name in blanket.members}
    return Scene(boxes, links, [keys for keys in (box_keys, link_keys, width_keys * bool(links)) if keys])


def _confidence(blanket: Any) -> tuple[dict[str, float], list[Key]]:
    if blanket.frequencies is not None:
        widths = {name: width_of_share(share) for name, share in blanket.frequencies.items()}
        return widths, share_keys("a member", blanket.settings["bootstrap"])
    if blanket.check is None:
        return {}, []
    widths = {name: width_of_p(math.exp(-strength)) for name, strength in blanket.strengths.items()}
    return widths, [Key("", "Width is the member's test, not the size of the effect:"), *P_KEYS]
