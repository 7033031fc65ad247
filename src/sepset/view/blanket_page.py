"""The report of a blanket."""

from collections import Counter

from sepset._errors import printable
from sepset.view.findings import blanket_findings
from sepset.view.markup import cell, number, p_cell, table_section, text
from sepset.view.page import Content, page
from sepset.view.records import Candidate, Run
from sepset.view.scene import Scene

_ROLES = {"neighbor": "neighbour", "spouse": "spouse", "member": "member", None: "not a member"}
_PLAINLY = {
    "neighbor": "It is directly linked to {target}, as a cause or as an effect.",
    "spouse": "It seems to drive something that {target} also drives, so it helps to predict {target}.",
    "member": "It helps to predict {target}.",
    None: "It was not found to add anything to what the members say about {target}.",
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
        "<b>To change it,</b> find its causes: run <code>sepset discover</code> with it as the "
        "<code>--outcome</code>, if it is one.",
    ]
    if run.check and not run.refits:
        steps.append("<b>Check the members</b> by running again with <code>--bootstrap 20</code>.")
    data = {
        "view": "whole",
        "centre": 0,
        "target": len(candidates),
        "roles": [_ROLES[each.role] for each in candidates if each.role],
        "plainly": {_ROLES[role]: printable(words.format(target=label)) for role, words in _PLAINLY.items()},
        "explanations": [each.explanation for each in candidates],
    }
    return page(run, Content(scene, scene, figures, _DOUBTS, steps, parts, data))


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
    rows = []
    for i, each in enumerate(candidates):
        if each.role or each.undecided or (each.found or 0) >= _LEAST_SHARE_LISTED:
            role = _ROLES[each.role] + (f", through {', '.join(each.through)}" if each.through else "")
            cells = f'<td class="name"><button>{text(each.name)}</button></td>'
            cells += cell(role + " (too few rows to tell)" * each.undecided)
            cells += number(each.found, ".0%") * bool(run.refits) + p_cell(each.p_value) * bool(run.check)
            rows.append(f'<tr class="{"used" if each.role else "unused"}" data-variable="{i}">{cells}</tr>')
    details = "The p-value is of the test that decided the column's place." * bool(run.check)
    return table_section("members", "Members", note, headers, rows, details)
