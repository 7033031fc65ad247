"""`markov_blanket` and `markov_blankets`: from a table to the columns that matter for a target."""

import math
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sepset._errors import InputError, emit, unknown, whole_number
from sepset._memory import require_memory
from sepset.audit import blanket_cautions as cautions
from sepset.audit.refits import check_resampling, on_resamples
from sepset.ci.tester import Setup
from sepset.graph.constraints import Constraints
from sepset.graph.knowledge import Knowledge
from sepset.parallel.pool import open_pool
from sepset.results.blanket import Blanket
from sepset.run.source import Source, choose_alpha, describe_columns, open_source, settings_for, threads_for
from sepset.search.blanket.plan import ROWS_PER_CELL, Findings, Plan
from sepset.search.blanket.running import METHODS, members_in_resample, run_plan

_MOST_COLUMNS_FOR_MATRIX = 5_000
_BYTES_PER_ANSWER = 24
_MOST_WARNINGS = 20


class _Options(NamedTuple):
    method: str
    test: Any
    alpha: float | str
    max_depth: int | None
    bootstrap: int
    textbook: bool
    seed: int
    n_jobs: int
    client: Any
    knowledge: Knowledge | None


def markov_blanket(
    data: Any,
    target: Any,
    method: str = "ipc-mb",
    test: Any = "auto",
    alpha: float | str = "auto",
    max_depth: int | None = None,
    bootstrap: int = 0,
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
) -> Blanket:
    """Find the columns given which no other says anything more about the target.

    data: a frame, a 2-D array, a path, or a DAG standing for its d-separation oracle.
    target: a column's name.
    method: "ipc-mb", "pcmb", "iamb" or "inter-iamb". The first two tell neighbours from spouses.
    test: a name, an object from `sepset.ci`, or a function (x, y, z) -> p.
    alpha: a p-value above it counts as independence. "auto" tightens as tables widen.
    max_depth: the largest set to condition on.
    bootstrap: how many resamples to search as well, for each member's frequency.
    textbook: run the method exactly as published, and count every test that it asks for.
    n_jobs, client: the number of threads (-1 for all), or a Dask client. Neither changes the result.
    knowledge: tiers, forbidden arrows and required arrows, which the blanket will obey.
    types, columns, drop, missing: column types by name, the columns to use or to leave out,
        and the values that mean "missing".
    """
    if isinstance(target, Iterable) and not isinstance(target, str | tuple):
        raise InputError(
            "target is one column's name. For several, use markov_blankets(data, targets=[...]); "
            "for values held apart from the table, use MarkovBlanketSelector."
        )
    options = _Options(method, test, alpha, max_depth, bootstrap, textbook, seed, n_jobs, client, knowledge)
    column_options = {"types": types, "columns": columns, "drop": drop, "missing": missing}
    (blanket,) = _find(data, (str(target),), options, column_options)
    emit(blanket.warnings)
    return blanket


def markov_blankets(
    data: Any,
    method: str = "ipc-mb",
    test: Any = "auto",
    alpha: float | str = "auto",
    max_depth: int | None = None,
    bootstrap: int = 0,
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
    options = _Options(method, test, alpha, max_depth, bootstrap, textbook, seed, n_jobs, client, knowledge)
    column_options = {"types": types, "columns": columns, "drop": drop, "missing": missing}
    blankets = _find(data, targets, options, column_options)
    warnings = list(dict.fromkeys(warning for blanket in blankets for warning in blanket.warnings))
    if (more := len(warnings) - _MOST_WARNINGS) > 1:
        warnings[_MOST_WARNINGS:] = [f"There are {more:,} more warnings: see each blanket's `warnings`."]
    emit(warnings)
    return {blanket.target: blanket for blanket in blankets}


def _find(
    data: Any, targets: tuple[str, ...] | None, options: _Options, column_options: dict[str, Any]
) -> list[Blanket]:
    started = time.perf_counter()
    if not isinstance(options.method, str) or options.method not in METHODS:
        raise unknown("method", options.method, METHODS)
    bootstrap = whole_number("bootstrap", options.bootstrap, 0)
    threads = threads_for(options.n_jobs, settings_for("test", options.test))
    with open_pool(threads, options.client) as pool:
        source = open_source(data, options.test, column_options, bool(options.textbook), targets or ())
        table, targets = source.table, targets or source.names
        plan = _make_plan(source, targets, options)
        check_resampling(table, bootstrap)
        tester = plan.test._bind(table, plan.setup, pool.local)
        runs = run_plan(plan, tester, pool)
        warnings = cautions.about_run(source, plan, tester, runs)
        seed = plan.setup.seed
        resampled = on_resamples(members_in_resample, plan, table, bootstrap, seed, pool) if bootstrap else []

    names, variables = table.names, source.names
    rank = {name: i for i, name in enumerate(variables)}
    level = "" if source.check is None else f" at alpha {plan.alpha:.3g}"
    method = plan.method + (" as published" if plan.textbook else "")
    settings = {
        "test_settings": plan.test._describe(),
        "max_depth": None if plan.max_depth == math.inf else plan.max_depth,
        "textbook": plan.textbook,
        "bootstrap": bootstrap,
        "seed": seed,
        **describe_columns(column_options),
    }
    seconds, blankets = (time.perf_counter() - started) / len(runs), {}
    for row, (target, (found, ledger, distinct)) in enumerate(zip(plan.targets, runs)):
        members = _strongest_first(found)
        blankets[names[target]] = Blanket(
            target=names[target],
            **_roles(members, found, names),
            undecided=tuple(sorted([names[y] for y in found.undecided], key=rank.__getitem__)),
            variables=variables,
            method=plan.method,
            test=plan.test.name,
            alpha=plan.alpha,
            reason=f"Method: {method}. Test: {plan.test.name}{level} ({source.reason}).",
            settings=dict(settings),
            cost=ledger.cost(seconds, distinct),
            warnings=warnings[row],
            check=source.check,
            knowledge=options.knowledge or None,
            frequencies=_frequencies(members, [each[row] for each in resampled], names)
            if bootstrap
            else None,
            _order=names,
            _evidence=found.evidence,
            _remarks=found.remarks,
        )
    return [blankets[name] for name in targets]


def _make_plan(source: Source, targets: Sequence[str], options: _Options) -> Plan:
    table, test = source.table, source.test
    size, index = len(table.names), table.index
    positions = sorted(index[name] if name in index else source.position(name) for name in targets)
    require_memory(
        _BYTES_PER_ANSWER * size * len(targets), "Keeping every blanket's evidence", "Choose fewer targets."
    )
    # IAMB conditions on the whole blanket, and soon spreads the rows too thinly for a test of counts.
    if (options.textbook or "iamb" in options.method) and getattr(test, "rows_per_cell", None) == 0:
        test = replace(test, rows_per_cell=ROWS_PER_CELL)  # type: ignore[call-arg]
    local = len(targets) < max(2, size / 4) or size > _MOST_COLUMNS_FOR_MATRIX
    return Plan(
        method=options.method,
        targets=positions,
        test=test,
        setup=Setup(whole_number("seed", options.seed, 0), local),
        alpha=choose_alpha(options.alpha, size),
        max_depth=math.inf if options.max_depth is None else whole_number("max_depth", options.max_depth, 0),
        textbook=bool(options.textbook),
        rules=Constraints(options.knowledge or Knowledge(), table.names, source.set_aside),
    )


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
