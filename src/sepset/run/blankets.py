"""`markov_blanket` and `markov_blankets`: from a table to the columns that matter for a target."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from sepset._errors import InputError
from sepset._notice import emit
from sepset._saved import envelope
from sepset.audit.blanket_cautions import about_blankets
from sepset.graph.knowledge import Knowledge
from sepset.results.blanket import Blanket
from sepset.run.options import Options
from sepset.run.pipeline import run
from sepset.search.blanket.findings import Findings, Scored
from sepset.search.blanket.recheck import closing_alpha
from sepset.search.method import BLANKET_METHODS

_MOST_WARNINGS = 20


def markov_blanket(
    data: Any,
    target: Any,
    method: str = "auto",
    test: Any = "auto",
    alpha: float | str = "auto",
    max_depth: int | None = None,
    bootstrap: int | str = 0,
    textbook: bool = False,
    seed: int = 0,
    n_jobs: int = -1,
    client: Any = None,
    *,
    knowledge: Knowledge | None = None,
    types: dict[Any, str] | None = None,
    columns: Any = None,
    drop: Any = None,
    missing: Any = None,
    counts: Any = None,
    keep_odd_rows: bool = False,
) -> Blanket:
    """Find the columns given which no other says anything more about the target.

    data: a frame, a 2-D array, a path, or a DAG standing for its d-separation oracle.
    target: a column's name.
    method: "refine", which weighs a score, or "ipc-mb", "pcmb", "iamb" or "inter-iamb", which trust each
        test. "auto" is "refine", unless an oracle, test, alpha, max_depth or textbook calls for "ipc-mb".
    test: a name, an object from `sepset.ci`, or a function (x, y, z) -> p.
    alpha: a p-value above it counts as independence. "auto" tightens as tables widen.
    max_depth: the largest set to condition on.
    bootstrap: how many resamples to search as well, for each member's frequency. "auto" is none.
    textbook: run the method exactly as published, and count every test that it asks for.
    n_jobs, client: the number of threads (-1 for all), or a Dask client. Neither changes the result.
    knowledge: tiers, roles, and forbidden or required arrows. It never removes a dependent column.
    types, columns, drop, missing: column types by name, the columns to use or to leave out,
        and the values that mean "missing".
    counts: a column that says how many cases each row stands for.
    keep_odd_rows: search even the few rows that lie far from all others.
    """
    if isinstance(target, Iterable) and not isinstance(target, str | tuple):
        raise InputError(
            "target is one column's name. For several, use markov_blankets(data, targets=[...]); "
            "for values held apart from the table, use MarkovBlanketSelector."
        )
    (blanket,) = _find(data, Options.of(locals(), (str(target),)))
    emit(blanket.warnings)
    return blanket


def markov_blankets(
    data: Any,
    method: str = "auto",
    test: Any = "auto",
    alpha: float | str = "auto",
    max_depth: int | None = None,
    bootstrap: int | str = 0,
    textbook: bool = False,
    seed: int = 0,
    n_jobs: int = -1,
    client: Any = None,
    *,
    targets: Any = None,
    knowledge: Knowledge | None = None,
    types: dict[Any, str] | None = None,
    columns: Any = None,
    drop: Any = None,
    missing: Any = None,
    counts: Any = None,
    keep_odd_rows: bool = False,
) -> dict[str, Blanket]:
    """The blanket of every usable column, or of each of `targets`. The options are `markov_blanket`'s.

    The targets share their work, so each blanket's cost is its part of the whole. With `textbook=True`
    they share nothing.
    """
    if targets is not None:
        several = isinstance(targets, Iterable) and not isinstance(targets, str)
        targets = tuple(dict.fromkeys(map(str, targets if several else [targets])))
        if not targets:
            raise InputError("targets is empty. Name some columns, or leave it out for all.")
    blankets = _find(data, Options.of(locals(), targets))
    warnings = list(dict.fromkeys(warning for blanket in blankets for warning in blanket.warnings))
    if (more := len(warnings) - _MOST_WARNINGS) > 1:
        warnings[_MOST_WARNINGS:] = [f"There are {more:,} more warnings: see each blanket's `warnings`."]
    emit(warnings)
    return {blanket.target: blanket for blanket in blankets}


def _find(data: Any, options: Options) -> list[Blanket]:
    done = run(data, BLANKET_METHODS, options, about_blankets)
    source, plan, runs, blankets = done.source, done.findings.plan, done.findings.runs, {}
    names, variables = source.table.names, source.names
    rank = {name: i for i, name in enumerate(variables)}
    for row, (target, (found, ledger, distinct, scored)) in enumerate(zip(plan.targets, runs)):
        members = _strongest_first(found)
        blankets[names[target]] = Blanket(
            target=names[target],
            **_roles(members, found, names),
            undecided=tuple(sorted([names[y] for y in found.undecided], key=rank.__getitem__)),
            variables=variables,
            **(done.fields if scored is None else _local_fields(done.fields, scored, names)),
            _saved_by=envelope("blanket"),
            alpha=closing_alpha(plan.alpha, len(names)) if plan.method.weighs_score else plan.alpha,
            cost=ledger.cost(done.seconds / len(runs), distinct),
            warnings=[*done.warnings, *done.cautions[row]],
            frequencies=_frequencies(members, [each[row] for each in done.refits], names)
            if done.refits
            else None,
            _evidence=found.evidence,
            _remarks=found.remarks,
        )
    return [blankets[name] for name in options.targets or variables]


def _local_fields(shared: dict[str, Any], scored: Scored, names: Sequence[str]) -> dict[str, Any]:
    """In a wide table, each target has its own part of the columns, and a score that suits that part."""
    settings = {
        "test_settings": scored.test._describe(),
        "selection_test": shared["test"],
        "scored_columns": sorted(names[v] for v in scored.columns),
    }
    reason = " ".join([shared["reason"], *scored.notes])
    return shared | {"test": scored.test.name, "reason": reason, "settings": shared["settings"] | settings}


def _strongest_first(found: Findings) -> list[int]:
    log_p = {y: found.evidence.log_p_of(y) for y in found.members}
    return sorted(log_p, key=lambda y: (math.inf if math.isnan(log_p[y]) else log_p[y], y))


def _roles(members: list[int], found: Findings, names: Sequence[str]) -> dict[str, Any]:
    children, told = found.shared_children, found.tells_spouses
    spouses = {
        names[y]: tuple([names[x] for x in members if x in children[y]]) for y in members if y in children
    }
    return {
        "members": tuple([names[y] for y in members]),
        "neighbors": tuple([names[y] for y in members if y not in children]) if told else None,
        "spouses": tuple(spouses) if told else None,
        "shared_children": spouses,
    }


def _frequencies(members: list[int], resampled: list[list[int]], names: Sequence[str]) -> dict[str, float]:
    counts = Counter(y for chosen in resampled for y in chosen)
    others = sorted(counts.keys() - set(members), key=lambda y: (-counts[y], y))
    return {names[y]: counts[y] / len(resampled) for y in [*members, *others]}
