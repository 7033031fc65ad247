"""The report of a blanket."""

from collections import Counter

from sepset._errors import printable
from sepset.view.findings import blanket_findings, blanket_lead
from sepset.view.markup import cell, number, p_cell, table_section, text
from sepset.view.page import Content, page
from sepset.view.records import Candidate, Run
from sepset.view.scene import Scene

_ROLES = {"neighbor": "neighbour", "spouse": "spouse", "member": "member"}
_PLAINLY = {
    "neighbour": "It is directly linked to {target}, as a cause or as an effect.",
    "spouse": "It seems to drive something that {target} also drives, so it helps to predict {target}.",
    "member": "It helps to predict {target}.",
    "weak link": "A near miss: it is weakly linked to {target} even given the members, but not by enough "
    "to earn a place.",
    "not a member": "It was not found to add anything to what the members say about {target}.",
}
_LEAST_SHARE_LISTED = 0.2
_DOUBTS = [
    "A member helps to predict the target. It may be an effect, or share an unmeasured cause with it.",
    "A column that is left out may still matter: it may act through a member, or say the same as one.",
]


def blanket_page(run: Run, scene: Scene, target: str, candidates: list[Candidate]) -> str:
    """`candidates` are the other columns, members first. The scene's labels list them, then the target."""
    label = scene.labels[target]
    parts = {
        "kind": "Markov blanket report",
        "title": text(f"What matters for {label}" + (f" in {run.table}" if run.table else "")),
        "answers": "",
        "caution": blanket_lead(target, candidates, scene.labels),
        "presumed": "",
        "findings": blanket_findings(target, candidates, scene.labels),
        "views": "",
        "second": "",
        "table": _members(run, candidates),
    }
    roles = Counter(each.role for each in candidates if each.role)
    figures = {"other variables": len(candidates), "members": roles.total()}
    figures |= {f"{_ROLES[role]}s": count for role, count in roles.items()}
    steps = [
        "<b>To predict the target,</b> use the members and drop the rest.",
        "<b>To change it,</b> rank its causes with <code>sepset drivers TABLE OUTCOME</code>.",
    ]
    if run.check and not run.refits:
        steps.append("<b>Check the members</b> by running again with <code>--bootstrap 20</code>.")
    data = {
        "view": "whole",
        "centre": 0,
        "target": len(candidates),
        "answers": [],
        "roles": {i: _role(each) for i, each in enumerate(candidates) if each.role or each.near_miss},
        "plainly": {role: printable(words.format(target=label)) for role, words in _PLAINLY.items()},
        "explanations": [each.explanation for each in candidates],
    }
    return page(run, Content(scene, scene, figures, _DOUBTS, steps, parts, data))


def _role(candidate: Candidate) -> str:
    if candidate.role:
        return _ROLES[candidate.role]
    return "weak link" if candidate.near_miss else "not a member"


def _members(run: Run, candidates: list[Candidate]) -> str:
    headers = {"Variable": "", "Role": ""}
    note = "Strongest first." if any(each.role for each in candidates) else "None was found."
    if run.refits:
        headers["Found in"] = "number"
        note += (
            f" The search was repeated on {run.refits:,} random halves of the rows, and “Found in” is the "
            "share that chose the column. Others that were often chosen are listed too."
        )
    if run.check:
        headers["p-value"] = "number detail"
    rows = [
        _row(run, i, each)
        for i, each in enumerate(candidates)
        if each.role or each.undecided or each.near_miss or (each.found or 0) >= _LEAST_SHARE_LISTED
    ]
    details = "The p-value is of the test that decided the column's place." if run.check else ""
    return table_section("members", "Members", note, headers, rows, details)


def _row(run: Run, position: int, candidate: Candidate) -> str:
    role = _role(candidate)
    if candidate.through:
        role += f", through {', '.join(candidate.through)}"
    if candidate.undecided:
        role += " (too few rows to tell)"
    cells = [f'<td class="name"><button>{text(candidate.name)}</button></td>', cell(role)]
    if run.refits:
        cells.append(number(candidate.found, ".0%"))
    if run.check:
        cells.append(p_cell(candidate.p_value))
    kind = "used" if candidate.role else "unused"
    return f'<tr class="{kind}" data-variable="{position}">{"".join(cells)}</tr>'
