"""The report of a blanket."""

from typing import Any

from sepset._errors import printable
from sepset.report.markup import asset, cell, number, p_cell, table_section, text
from sepset.report.page import Content, Run, page, why
from sepset.report.scene import Scene

_ROLES = {"neighbor": "neighbour", "spouse": "spouse", "member": "member", None: "not a member"}
_LEAST_SHARE_LISTED = 0.2


def blanket_page(run: Run, scene: Scene, blanket: Any) -> str:
    names = [name for name in blanket.variables if name != blanket.target]
    position = {name: i for i, name in enumerate(names)}
    said = {name: blanket.explain(name) for name in names}
    picker = '<select id="first" aria-label="Variable"></select>'
    hint = "Choose any column, or click one in the picture."
    parts = {
        "kind": "Markov blanket report",
        "title": text(f"What matters for {blanket.target}" + (f" in {run.table}" if run.table else "")),
        "picture_heading": "The blanket",
        "views": "",
        "why": why("Why is it in the blanket, or not?", picker, hint) if names else "",
        "meaning": asset("blanket.html"),
        "findings": _members(blanket, said, position),
    }
    figures = {"other variables": len(names), "members": len(blanket.members)}
    if blanket.neighbors is not None:
        figures |= {"neighbours": len(blanket.neighbors), "spouses": len(blanket.spouses or ())}
    data = {
        "names": list(map(printable, names)),
        "links": [],
        "drawn": {"variables": [position.get(name) for name in scene.boxes], "links": []},
        "view": "whole",
        "picked": [position[name] for name in (*blanket.members, *names)[:1]],
        "explanations": [str(said[name]) for name in names],
    }
    return page(run, Content(scene, figures, parts, data))


def _members(blanket: Any, said: dict[str, Any], position: dict[str, int]) -> str:
    headers, note = ["Variable", "Role"], "Strongest first." if blanket.members else "None was found."
    shares = blanket.frequencies or {}
    near = [name for name, share in shares.items() if share >= _LEAST_SHARE_LISTED]
    if blanket.frequencies is not None:
        headers.append("#Found in")
        note += (
            f" The search was repeated on {blanket.settings['bootstrap']:,} random halves of the rows, and "
            "“Found in” is the share that chose the column. Others that were often chosen are listed too."
        )
    if blanket.check is not None:
        headers.append("#Test")
    rows = []
    for name in dict.fromkeys([*blanket.members, *near, *blanket.undecided]):
        found, through = said[name], blanket.shared_children.get(name)
        role = _ROLES[found.role] + (f", through {', '.join(through)}" if through else "")
        cells = [cell(name, "name"), cell(role + " (too few rows to tell)" * (name in blanket.undecided))]
        if found.frequency is not None:
            cells.append(number(f"{found.frequency:.0%}", found.frequency))
        if blanket.check is not None:
            cells.append(p_cell(found.p_value))
        kind = "used" if found.role else "unused"
        rows.append(f'<tr class="{kind}" data-variable="{position[name]}">{"".join(cells)}</tr>')
    return table_section("members", "Members", note, headers, rows)
