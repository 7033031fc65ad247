"""What the paper did not run: P3PC on sampled tables, and with model-based tests as its screen."""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

import sepset
from sepset.simulate import random_dag, sample
from sepset.studies.p3pc import figures
from sepset.studies.run import Run, timed
from sepset.studies.verdict import Verdict, judge, span, untested
from sepset.studies.workers import Row

Searches = list[tuple[Row, dict[str, Any]]]  # the labels of each, and its arguments to `discover`

_PC: Row = {"method": "pc-stable", "textbook": True}
_P3PC: dict[str, Row] = {
    "P3PC": {"method": "p3pc", "textbook": True},
    "P3PC with re-check": {"method": "p3pc"},
}
_METHODS: dict[str, Row] = {
    "PC-stable": _PC,
    **_P3PC,
    "peel": {"method": "peel"},
    "refine": {"method": "refine", "bootstrap": 0, "min_effect": 0},
}
_SCREENS = ("block", "rcit", "ccit", "kci")
_MODEL_BASED = _SCREENS[1:]
_MEASURES = ["tests", "seconds", "errors", "missing", "extra"]
_SMALL_NODES = 10
_WARM_UP_ROWS = 150
_SLACK = 1.1  # errors within this factor of another's count as no more


def on_tables(run: Run, nodes: int, rows: tuple[int, ...], tables: int) -> None:
    searches = [({"method": name}, options) for name, options in _METHODS.items()]
    runs = _measure(run, "Sampled tables", searches, ("linear", "mixed"), nodes, 4, rows, tables)
    run.save_table("sampled-runs", runs)
    table = summarise(runs, ["kind", "rows", "method"])
    run.save_table("sampled", table)
    run.save_figure("sampled", figures.sampled(table))
    run.conclude(_table_verdicts(table))


def with_model_screens(run: Run, rows: int, tables: int) -> None:
    """The paper's advice: a model-based test for the screen, then a traditional one."""
    searches = [({"screen": "none", "method": "PC-stable"}, {**_PC, "test": "fisher-z"})]
    searches += [
        ({"screen": screen, "method": name}, {**options, "test": "fisher-z", "screen": screen})
        for screen in _SCREENS
        for name, options in _P3PC.items()
    ]
    runs = _measure(run, "Screens", searches, ("linear", "nonlinear"), _SMALL_NODES, 3, (rows,), tables)
    run.save_table("screens-runs", runs)
    table = summarise(runs, ["kind", "screen", "method"])
    run.save_table("screens", table)
    run.save_figure("screens", figures.screens(table))
    run.conclude(_screen_verdicts(table))


def search_table(searches: Searches, kind: str, nodes: int, degree: float, rows: int, seed: int) -> list[Row]:
    dag = random_dag(nodes, degree=degree, seed=seed)
    table = sample(dag, rows, kind=kind, seed=seed)
    setting = {"kind": kind, "nodes": nodes, "edges": len(dag.directed), "rows": rows, "seed": seed}
    return [setting | labels | _search(table, dag, seed, options) for labels, options in searches]


def _search(table: pd.DataFrame, dag: sepset.Graph, seed: int, options: Row) -> Row:
    if options["method"] != "refine":  # one test for all: "auto" would tailor it unless textbook
        options = {"test": "block" if len(table.select_dtypes("category").columns) else "fisher-z"} | options
    try:
        result, seconds = timed(partial(sepset.discover, table, seed=seed, n_jobs=1, **options))
    except sepset.InputError:
        if options["method"] != "peel":  # it refuses a table with too few rows for its screen
            raise
        return {"screen_skipped": True}
    errors = sepset.compare(result, dag)
    measures = result.cost.tests, seconds, errors.shd, errors.missing, errors.extra
    skipped = options["method"] == "p3pc" and "screen" not in result.cost.by_phase
    return {**dict(zip(_MEASURES, measures)), "screen_skipped": skipped}


def summarise(runs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Means over the tables. A skipped screen leaves PC-stable, so its setting gets no means as P3PC."""
    groups = runs.groupby(keys, sort=False)
    table = groups[_MEASURES].mean().assign(errors_standard_error=groups["errors"].sem())
    skipped = groups["screen_skipped"].sum()
    return table.mask(skipped > 0, axis=0).assign(tables=groups.size(), screens_skipped=skipped).reset_index()


def _measure(
    run: Run,
    stage: str,
    searches: Searches,
    kinds: tuple[str, ...],
    nodes: int,
    degree: float,
    rows: tuple[int, ...],
    tables: int,
) -> pd.DataFrame:
    tasks = [
        partial(search_table, searches, kind, nodes, degree, size, seed)
        for kind, size, seed in itertools.product(kinds, rows, run.seeds(tables, stage))
    ]
    return run.measure(stage, tasks, partial(_warm_up, searches, kinds))


def _warm_up(searches: Searches, kinds: tuple[str, ...]) -> list[Row]:
    return [row for kind in kinds for row in search_table(searches, kind, 6, 3, _WARM_UP_ROWS, 0)]


def _no_more(claim: str, ours: pd.Series, theirs: pd.Series, slack: float = 1) -> Verdict:
    """Compare the settings in which both ran."""
    both = pd.DataFrame({"ours": ours, "theirs": theirs}).dropna()
    if both.empty:
        return untested(claim, "every screen was skipped for lack of rows")
    evidence = f"the ratio is {span((both['ours'] / both['theirs']).dropna())}"
    if skipped := len(ours) - len(both):
        evidence += f"; left out, as the screen was skipped: {skipped} of {len(ours)} settings"
    return judge(claim, both["ours"] <= slack * both["theirs"], evidence)


def _table_verdicts(table: pd.DataFrame) -> Iterator[Verdict]:
    wide = table.pivot(index=["kind", "rows"], columns="method")
    tests, seconds, errors = wide["tests"], wide["seconds"], wide["errors"]
    yield _no_more("On data, P3PC takes fewer tests than PC", tests["P3PC"], tests["PC-stable"])
    yield _no_more("On data, P3PC takes less time than PC", seconds["P3PC"], seconds["PC-stable"])
    for name in _P3PC:
        claim = f"On data, {name} makes at most 10% more errors than PC"
        yield _no_more(claim, errors[name], errors["PC-stable"], _SLACK)


def _screen_verdicts(table: pd.DataFrame) -> Iterator[Verdict]:
    def beside(screen: str, measure: str) -> tuple[pd.Series, pd.Series]:
        published = table[table["method"] != "P3PC with re-check"]
        wide = published.pivot(index="kind", columns="screen", values=measure)
        ours = wide[list(_MODEL_BASED)].unstack()
        return ours, wide[screen].reindex(ours.index, level="kind")

    subject = "As the screen, rcit, ccit and kci"
    yield _no_more(f"{subject} save tests over PC", *beside("none", "tests"))
    yield _no_more(f"{subject} save time over PC", *beside("none", "seconds"))
    yield _no_more(f"{subject} make at most 10% more errors than PC", *beside("none", "errors"), _SLACK)
    yield _no_more(f"{subject} make no more errors than block", *beside("block", "errors"))
