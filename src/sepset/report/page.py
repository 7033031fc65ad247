"""The report: one HTML file that needs nothing else. This is the part that graphs and blankets share."""

import base64
import hashlib
from collections import Counter
from collections.abc import Mapping
from string import Template
from typing import Any, NamedTuple

from sepset.ci.cost import Cost
from sepset.data.check.record import DataCheck
from sepset.report.markup import asset, cell, embedded_json, facts, legend, number, table_section, text
from sepset.report.origin import Origin
from sepset.report.picture import Picture
from sepset.report.scene import Scene

_SCRIPTS = ("pairs.js", "neighborhood.js", "report.js")
_MOST_LISTED = 200
_SET_SIZES = ("nothing", "1 variable", "2 variables", "3 variables", "4 or more")


class Content(NamedTuple):
    """What is particular to a graph or to a blanket. `parts` fills the template's blanks, as HTML."""

    scene: Scene
    figures: dict[str, int]  # by their captions, in the plural
    parts: dict[str, str]
    data: dict[str, Any]  # for the scripts


def page(result: Any, content: Content, origin: Origin) -> str:
    script = "\n".join(['"use strict";', *map(asset, _SCRIPTS)])
    version = result._saved_by["sepset_version"]
    return Template(asset("report.html")).substitute(
        content.parts,
        style=asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=embedded_json(content.data),
        figures=_figures(content.figures, result),
        picture=Picture(content.scene)._svg(legend=False),
        folded=" hidden" * (content.data["view"] != "whole"),
        legend=legend(content.scene.legend),
        warnings=_warnings(result.warnings),
        check=_check(result.check) if result.check else "",
        reason=text(result.reason),
        command=f"<pre>{text(origin.command)}</pre>" if origin.command else "",
        settings=facts({"sepset version": version, **_settings(result)}),
        cost=facts(_cost(result.cost)),
        version=text(version),
    )


def why(heading: str, pickers: str, hint: str) -> str:
    return (
        f'<section id="why" class="needs-script"><div class="bar"><h2>{heading}</h2>{pickers}</div>'
        f'<div id="explanation" aria-live="polite"></div><p class="quiet hint">{hint}</p></section>'
    )


def _figures(counts: dict[str, int], result: Any) -> str:
    def figure(caption: str, count: int) -> str:
        return f"<b>{count:,}</b> {caption.removesuffix('s') if count == 1 else caption}"

    rows = {"rows": result.check.rows} if result.check else {}
    items = [figure(*item) for item in (rows | counts).items()]
    if result.warnings:
        items.append(f'<a href="#warnings">{figure("warnings", len(result.warnings))}</a>')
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


def _settings(result: Any) -> dict[str, str]:
    settings = {name: getattr(result, name, None) for name in ("target", "method", "test", "screen", "alpha")}
    settings |= result.settings
    if knowledge := getattr(result, "knowledge", None):
        settings |= {f"tier {i}": tier for i, tier in enumerate(knowledge.tiers, 1)}
        settings |= {"forbidden": [f"{a} → {b}" for a, b in knowledge.forbidden]}
        settings |= {"required": [f"{a} → {b}" for a, b in knowledge.required]}
    return {name: _spelled(value) for name, value in settings.items() if value not in (None, {}, [], ())}


def _spelled(value: Any) -> str:
    if isinstance(value, Mapping):
        value = [f"{name} = {item}" for name, item in value.items()]
    if isinstance(value, list | tuple):
        more = f" and {len(value) - _MOST_LISTED:,} more" if len(value) > _MOST_LISTED else ""
        return ", ".join(map(str, value[:_MOST_LISTED])) + more
    return ("no", "yes")[value] if isinstance(value, bool) else str(value)


def _cost(cost: Cost) -> dict[str, str]:
    sizes: Counter[str] = Counter()
    for size, count in cost.by_size.items():
        sizes[_SET_SIZES[min(size, len(_SET_SIZES) - 1)]] += count
    counts = {
        "passes over the data": cost.data_passes,
        "tests": cost.tests,
        **{f"… given {size}": count for size, count in sizes.items()},
        **{f"… in phase {name}": count for name, count in cost.by_phase.items() if count < cost.tests},
        **{f"… by {name}": count for name, count in cost.by_test.items() if count < cost.tests},
        **({"untestable questions": cost.untestable} if cost.untestable else {}),
    }
    return {"time": f"{cost.seconds:,.2f} s"} | {name: f"{count:,}" for name, count in counts.items()}
