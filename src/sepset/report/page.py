"""The report: one HTML file that needs nothing else. This is the part that graphs and blankets share."""

import base64
import hashlib
from string import Template
from typing import Any, NamedTuple

from sepset.data.check.record import DataCheck
from sepset.report.markup import asset, cell, embedded_json, facts, legend, number, table_section, text
from sepset.report.picture import Picture
from sepset.report.scene import Scene

_SCRIPTS = ("pairs.js", "neighborhood.js", "report.js")


class Run(NamedTuple):
    version: str
    reason: str
    warnings: list[str]
    check: DataCheck | None
    settings: dict[str, str]
    cost: dict[str, str]
    table: str | None = None  # the file's name, without its folder
    command: str | None = None


class Content(NamedTuple):
    """What is particular to a graph or to a blanket. `parts` fills the template's blanks, as HTML."""

    scene: Scene
    figures: dict[str, int]  # by their captions, in the plural
    parts: dict[str, str]
    data: dict[str, Any]  # for the scripts


def page(run: Run, content: Content) -> str:
    script = "\n".join(['"use strict";', *map(asset, _SCRIPTS)])
    return Template(asset("report.html")).substitute(
        content.parts,
        style=asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=embedded_json(content.data),
        figures=_figures(content.figures, run),
        picture=Picture(content.scene)._svg(legend=False),
        folded=" hidden" * (content.data["view"] != "whole"),
        legend=legend(content.scene.legend),
        warnings=_warnings(run.warnings),
        check=_check(run.check) if run.check else "",
        reason=text(run.reason),
        command=f"<pre>{text(run.command)}</pre>" if run.command else "",
        settings=facts({"sepset version": run.version, **run.settings}),
        cost=facts(run.cost),
        version=text(run.version),
    )


def why(heading: str, pickers: str, hint: str) -> str:
    return (
        f'<section id="why" class="needs-script"><div class="bar"><h2>{heading}</h2>{pickers}</div>'
        f'<div id="explanation" aria-live="polite"></div><p class="quiet hint">{hint}</p></section>'
    )


def _figures(counts: dict[str, int], run: Run) -> str:
    def figure(caption: str, count: int) -> str:
        return f"<b>{count:,}</b> {caption.removesuffix('s') if count == 1 else caption}"

    rows = {"rows": run.check.rows} if run.check else {}
    items = [figure(*item) for item in (rows | counts).items()]
    if run.warnings:
        items.append(f'<a href="#warnings">{figure("warnings", len(run.warnings))}</a>')
    return "".join(f"<li>{item}</li>" for item in items)


def _warnings(warnings: list[str]) -> str:
    items = "".join(f"<li>{text(warning)}</li>" for warning in warnings)
    return f'<section id="warnings"><h2>Warnings</h2><ul>{items}</ul></section>' if warnings else ""


def _check(check: DataCheck) -> str:
    rows = []
    for name, kind, levels, missing, used, note in sorted(check.columns, key=lambda column: column.used):
        counts = number(f"{levels:,}" if levels else "", levels), number(f"{missing:,}", missing)
        cells = cell(name, "name"), cell(kind), *counts, cell("yes" if used else "no"), cell(note)
        rows.append(f'<tr class="{"used" if used else "unused"}">{"".join(cells)}</tr>')
    headers = "Column", "Type", "#Levels", "#Missing", "Used", "Note"
    return table_section("check", "Data check", f"{check._headline()}.", headers, rows)
