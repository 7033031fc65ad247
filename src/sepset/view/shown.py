"""How a result or a blanket was found, as the plain record that a report shows."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from sepset._errors import listed
from sepset.ci.cost import Cost
from sepset.graph.knowledge import Knowledge
from sepset.results.graph_record import GraphRecord
from sepset.results.record import RunRecord
from sepset.view.commands import search_words
from sepset.view.records import Run
from sepset.view.terminal import notes

_MOST_LISTED = 200
_SET_SIZES = ("nothing", "1 variable", "2 variables", "3 variables", "4 or more")


def run_of(found: RunRecord, table: str | None = None, command: list[str] | None = None) -> Run:
    """Only the command line knows the `table`'s name and the `command`'s arguments."""
    knowledge = (found.knowledge or Knowledge()).to_dict()
    named = ("target", "method", "test", "screen", "alpha")
    settings = {name: getattr(found, name, None) for name in named} | dict(found.settings)
    settings.pop("given", None)  # the same options again, as they were passed
    return Run(
        version=found._version,
        reason=found.reason,
        step=found._step if isinstance(found, GraphRecord) and found.settings.get("time") else None,
        warnings=list(found.warnings),
        notes=notes(found) if isinstance(found, GraphRecord) else [],
        check=found.check,
        settings=_spelled_out(settings | _knowledge_lines(knowledge)),
        cost=_cost(found.cost),
        knowledge=knowledge | {role: knowledge.get(role, []) for role in ("exogenous", "outcomes")},
        outcomes=found._knowledge_by_name.outcomes,
        refits=found._refits,
        command=command or [*search_words(found), "-o", "report.html"],
        table=table,
        typed=command is not None,
    )


def _knowledge_lines(knowledge: dict[str, Any]) -> dict[str, Any]:
    tiers = {f"tier {i}": tier for i, tier in enumerate(knowledge["tiers"], 1)}
    arrows = {kind: [f"{a} → {b}" for a, b in knowledge[kind]] for kind in ("forbidden", "required")}
    return tiers | knowledge | arrows | {"tiers": None}


def _spelled_out(settings: dict[str, Any]) -> dict[str, str]:
    return {name: _spelled(value) for name, value in settings.items() if value not in (None, {}, [], ())}


def _spelled(value: object) -> str:
    if isinstance(value, Mapping):
        value = [f"{name} = {item}" for name, item in value.items()]
    if isinstance(value, list | tuple):
        return listed(list(map(str, value)), _MOST_LISTED)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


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
