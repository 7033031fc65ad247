"""The report: one HTML file that needs nothing else. This is the part that graphs and blankets share."""

import base64
import hashlib
from string import Template
from typing import Any, NamedTuple

from sepset._errors import printable
from sepset.data.check.record import DataCheck
from sepset.view.commands import shell_line
from sepset.view.findings import sentence, steadiness
from sepset.view.markup import (
    asset,
    cell,
    counted,
    embedded_json,
    facts,
    items,
    legend,
    name_cell,
    number,
    symbols,
    table_section,
    text,
)
from sepset.view.picture import Picture
from sepset.view.records import Run
from sepset.view.scene import Scene
from sepset.view.style import LINKS, SIGNS, is_arrowhead, shortened
from sepset.view.wording import WORDINGS

_SCRIPTS = (
    "base.js",
    "pairs.js",
    "routes.js",
    "whole.js",
    "near.js",
    "panel.js",
    "knowledge.js",
    "marks.js",
    "tables.js",
    "report.js",
)
_KNOWLEDGE_FILE = "knowledge.json"
_KNOWLEDGE_FLAGS = ("--knowledge", "--tier", "--forbid", "--require", "--exogenous", "--outcome")
_MENU_LENGTH = 32  # characters that a closed menu shows on a phone
_SLIDER = (
    '<label id="weaker">Hide weak edges '
    '<input type="range" min="0" max="{:.2f}" step="0.01" value="0"></label>'
)


class Content(NamedTuple):
    """What is particular to a graph or to a blanket."""

    whole: Scene  # its labels list every variable
    drawn: Scene
    figures: dict[str, int]  # by their captions, in the plural
    doubts: list[str]  # in HTML, as are the next two
    steps: list[str]
    parts: dict[str, str]  # for the template's blanks
    data: dict[str, Any]  # for the scripts


def page(run: Run, content: Content) -> str:
    script = "\n".join(['"use strict";', *map(asset, _SCRIPTS)])
    strongest = max((link.strength or 0 for link in content.whole.drawn), default=0)
    data = _data(content) | content.data | {"knowledge": run.knowledge}
    digest = hashlib.sha256(
        embedded_json([data["columns"], data["links"], run.knowledge]).encode()
    ).hexdigest()
    return Template(asset("report.html")).substitute(
        content.parts,
        style="".join(map(asset, ("findings.css", "charts.css", "page.css", "report.css"))),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=embedded_json(data | {"digest": digest}),
        findings=_findings(content.parts["findings"]),
        symbols=symbols(),
        figures=_figures(content.figures, run),
        warnings=items(map(text, run.warnings), "warnings"),
        doubts=items([*map(text, run.notes), *content.doubts]),
        steps=items(content.steps),
        slider=_SLIDER.format(strongest) if strongest else "",
        picture=Picture(content.drawn)._svg(legend=False),
        folded="" if content.data["view"] == "whole" else " hidden",
        legend=legend(content.drawn.legend),
        file=_KNOWLEDGE_FILE,
        next_command=text(shell_line(["sepset", *_with_knowledge(run.command)])),
        untyped="" if run.typed else "Put your table in place of TABLE.",
        check=_check(run.check) if run.check else "",
        reason=text(run.reason),
        command=f"<pre>{text(shell_line(['sepset', *run.command]))}</pre>" if run.typed else "",
        settings=facts({"sepset version": run.version, **run.settings}),
        cost=facts(run.cost),
        version=text(run.version),
    )


def _findings(told: str) -> str:
    return f'<section id="findings"><h2>The links, in words</h2>{told}</section>' if told else ""


def _with_knowledge(command: list[str]) -> list[str]:
    """The file holds all that the run knew, so it replaces every flag that gave knowledge."""
    kept: list[str] = []
    words = iter(command)
    for word in words:
        if word == "--":
            return [*kept, "--knowledge", _KNOWLEDGE_FILE, word, *words]
        if word in _KNOWLEDGE_FLAGS:
            next(words, None)
        elif word.partition("=")[0] not in _KNOWLEDGE_FLAGS:
            kept.append(word)
    return [*kept, "--knowledge", _KNOWLEDGE_FILE]


def _data(content: Content) -> dict[str, Any]:
    whole = content.whole
    position = {name: i for i, name in enumerate(whole.labels)}
    used = {link.style for link in whole.links}
    links = [
        [
            *(position[link.start], position[link.end], link.style, link.width, link.lag, link.sign),
            *(link.strength, link.label, sentence(link, whole.labels.__getitem__)),
            *(printable(link.size), steadiness(link), printable(link.reason)),
        ]
        for link in whole.links
    ]
    return {
        "columns": list(position),
        "names": _where_changed(dict(zip(position, map(printable, position)))),
        "labels": _where_changed(whole.labels),
        "menu": _where_changed(shortened(position, _MENU_LENGTH)),
        "links": links,
        "drawn": drawn_positions(whole, content.drawn),
        "claims": {style: _claim(style) for style in WORDINGS if style in used},
        "colours": {sign: colour for sign, (_, colour) in SIGNS.items()},
    }


def drawn_positions(whole: Scene, part: Scene) -> dict[str, list[int]]:
    """Which of the page's variables and links a picture's groups are."""
    position = {name: i for i, name in enumerate(whole.labels)}
    link_position = {link: i for i, link in enumerate(whole.links)}
    return {
        "variables": [position[name] for name in part.boxes],
        "links": [link_position[link] for link in part.drawn],
    }


def _claim(style: str) -> dict[str, object]:
    ends = {"head": is_arrowhead(LINKS[style].head), "tail": is_arrowhead(LINKS[style].tail)}
    return WORDINGS[style]._asdict() | ends | {"rank": list(WORDINGS).index(style)}


def _where_changed(labels: dict[str, str]) -> dict[int, str]:
    return {i: label for i, (name, label) in enumerate(labels.items()) if label != name}


def _figures(counts: dict[str, int], run: Run) -> str:
    def figure(caption: str, count: int) -> str:
        return "<b>{}</b> {}".format(*counted(count, caption).split(" ", 1))

    rows = {"rows": run.check.rows} if run.check else {}
    shown = [figure(*item) for item in (rows | counts).items()]
    if run.warnings:
        shown.append(f'<a href="#doubts">{figure("warnings", len(run.warnings))}</a>')
    return items(shown, "figures")


def _check(check: DataCheck) -> str:
    rows = []
    for column in sorted(check.columns, key=lambda column: column.used):
        counts = number(column.levels or None, ","), number(column.missing, ",")
        used = cell("yes" if column.used else "no")
        cells = name_cell(column.name), cell(column.kind), *counts, used, cell(column.note, "long")
        rows.append(f'<tr class="{"used" if column.used else "unused"}">{"".join(cells)}</tr>')
    headers = {"Column": "", "Type": "", "Levels": "number", "Missing": "number", "Used": "", "Note": ""}
    return table_section("check", "Data check", f"{text(check._headline())}.", headers, rows)
