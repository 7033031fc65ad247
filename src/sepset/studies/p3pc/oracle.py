"""Counting tests of a d-separation oracle: the paper's Table 1 and Figure 1, and other c1 and c2."""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import sepset
from sepset.simulate import random_dag
from sepset.studies.p3pc import figures
from sepset.studies.run import Run
from sepset.studies.verdict import Verdict, judge, span, untested
from sepset.studies.workers import Row


class Published(NamedTuple):
    nodes: int
    edges: int
    ratio: float


TABLE_1 = {
    "child": Published(20, 25, 0.361),
    "alarm": Published(37, 46, 0.143),
    "mildew": Published(35, 46, 0.055),
    "ecoli70": Published(46, 70, 0.285),
    "insurance": Published(27, 52, 0.073),
    "water": Published(32, 66, 0.021),
    "barley": Published(48, 84, 0.006),
    "magic-niab": Published(44, 66, 0.008),
    "mehra": Published(24, 71, 0.137),
    "magic-irri": Published(64, 102, 0.005),
}
_TOLERANCE = 0.005
_NODES = (10, 15, 20)
_EDGES_PER_NODE = (0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0)
_C1, _C2 = (1, 2, 3, 5, 10), (2, 3, 4, 6, 8)
_PAPERS_CONSTANTS = 3, 4
_TABLE_CLAIM = "Table 1: P3PC's share of PC's tests on the published networks"


def count_tests(dag: sepset.Graph, method: str, **options: Any) -> int:
    """A count means nothing if the search was wrong, so each is checked."""
    result = sepset.discover(dag, method, n_jobs=1, **options)
    if result.graph != dag.cpdag():
        raise AssertionError(f"{method} missed the true CPDAG of an oracle, with {options}")
    return result.cost.tests


def on_networks(run: Run, networks: dict[str, sepset.Graph], seeds: int) -> None:
    """Table 1 and Figure 2."""
    if not networks:
        run.conclude([untested(_TABLE_CLAIM, "it needs --networks")])
        return
    tasks = [partial(_baselines, dag, {"network": name}) for name, dag in networks.items()]
    table = run.measure("Table 1, PC and peel", tasks[::-1], _warm_up)[::-1]
    tasks = [
        partial(_screened, dag, {"network": name}, seed)
        for name, dag in networks.items()
        for seed in run.seeds(seeds, "table 1", name)
    ]
    runs = run.measure("Table 1, P3PC", tasks)
    run.save_table("table1-runs", runs)
    tests = runs.groupby("network")["p3pc_tests"]
    table["p3pc_tests"] = table["network"].map(tests.median())
    table["paper_ratio"] = [TABLE_1[name].ratio for name in table["network"]]
    for column, share in {"ratio": 0.5, "ratio_5th": 0.05, "ratio_95th": 0.95}.items():
        table[column] = table["network"].map(tests.quantile(share)) / table["pc_tests"]
    run.save_table("table1", table)
    run.save_figure("figure2", figures.networks(table))
    run.conclude(network_verdicts(table))


def on_random_dags(run: Run, each: int) -> None:
    """Figure 1."""
    tasks = [
        partial(_on_random_dag, nodes, density, seed)
        for nodes, density in itertools.product(_NODES, _EDGES_PER_NODE)
        for seed in run.seeds(each, "figure 1", nodes, density)
    ]
    runs = run.measure("Figure 1", tasks, _warm_up)
    runs = runs.assign(
        ratio=runs.eval("p3pc_tests / pc_tests"), peel_ratio=runs.eval("peel_tests / pc_tests")
    )
    run.save_table("figure1-runs", runs)
    medians = runs.groupby(["nodes", "edges_per_node"], as_index=False)[["ratio", "peel_ratio"]].median()
    run.save_table("figure1", medians)
    run.save_figure("figure1", figures.random_dags(runs, medians))
    run.conclude(_random_verdicts(runs, medians))


def with_other_constants(run: Run, networks: dict[str, sepset.Graph], dags: int, seeds: int) -> None:
    tasks = [
        partial(_over_constants, dag, {"graphs": "published networks", "graph": name}, run.seeds(seeds, name))
        for name, dag in reversed(networks.items())
    ]
    for seed in run.seeds(dags, "constants"):
        dag = _random_dag(max(_NODES), max(_EDGES_PER_NODE), seed)
        tasks.append(partial(_over_constants, dag, {"graphs": "random DAGs", "graph": seed}, [seed]))
    runs = run.measure("Other c1 and c2", tasks)
    run.save_table("constants-runs", runs)
    groups = runs.groupby(["graphs", "c1", "c2"], as_index=False)
    table = groups["ratio"].agg(lambda ratios: np.exp(np.log(ratios).mean()))
    run.save_table("constants", table)
    run.save_figure("constants", figures.constants(table, _PAPERS_CONSTANTS))
    cases, evidence = [], []
    for graphs, rows in table.groupby("graphs"):
        ratios = rows.set_index(["c1", "c2"])["ratio"]
        (c1, c2), papers = ratios.idxmin(), ratios[_PAPERS_CONSTANTS]
        cases.append(papers <= 1.1 * ratios.min())
        evidence.append(f"{graphs}: {papers:.3f}, against {ratios.min():.3f} at c1 = {c1}, c2 = {c2}")
    run.conclude([judge("Left open: c1 = 3, c2 = 4 is within 10% of the best", cases, "; ".join(evidence))])


def _random_dag(nodes: int, edges_per_node: float, seed: int) -> sepset.Graph:
    return random_dag(nodes, degree=2 * edges_per_node, seed=seed)


def _baselines(dag: sepset.Graph, labels: Row) -> list[Row]:
    counts = {
        "nodes": len(dag.nodes),
        "edges": len(dag.directed),
        "pc_tests": count_tests(dag, "pc-stable", textbook=True),
        "pc_tests_without_repeats": count_tests(dag, "pc-stable"),
        "peel_tests": count_tests(dag, "peel"),
    }
    return [labels | counts]


def _screened(dag: sepset.Graph, labels: Row, seed: int) -> list[Row]:
    return [labels | {"seed": seed, "p3pc_tests": count_tests(dag, "p3pc", textbook=True, seed=seed)}]


def _on_random_dag(nodes: int, edges_per_node: float, seed: int) -> list[Row]:
    dag = _random_dag(nodes, edges_per_node, seed)
    return _screened(dag, _baselines(dag, {"edges_per_node": edges_per_node})[0], seed)


def _warm_up() -> list[Row]:
    return _on_random_dag(10, 2, 0)


def _over_constants(dag: sepset.Graph, labels: Row, seeds: list[int]) -> list[Row]:
    alone, rows = count_tests(dag, "pc-stable", textbook=True), []
    for c1, c2 in itertools.product(_C1, _C2):
        tests = [count_tests(dag, "p3pc", textbook=True, c1=c1, c2=c2, seed=seed) for seed in seeds]
        rows.append(labels | {"c1": c1, "c2": c2, "ratio": np.median(tests) / alone})
    return rows


def network_verdicts(table: pd.DataFrame) -> Iterator[Verdict]:
    close = (table["ratio"] - table["paper_ratio"]).abs() <= _TOLERANCE
    inside = table["paper_ratio"].between(table["ratio_5th"], table["ratio_95th"])
    evidence = [f"{close.sum()} of {len(table)} medians are within {_TOLERANCE} of the paper's"]
    evidence += [
        f"{row.network}: the paper's {row.paper_ratio} is {'inside' if within else 'outside'} our "
        f"{row.ratio_5th:.3f} to {row.ratio_95th:.3f}"
        for row, within in zip(table[~close].itertuples(), inside[~close])
    ]
    yield judge(_TABLE_CLAIM, close | inside, "; ".join(evidence))
    yield judge(
        "On those networks P3PC takes 0.5% to 36% of PC's tests",
        table["ratio"].between(0.005 - _TOLERANCE, 0.361 + _TOLERANCE),
        f"{span(table['ratio'], '.1%')}, and under 10% on {(table['ratio'] < 0.1).sum()} of {len(table)}",
    )
    yield judge(
        "Left open: peel takes fewer tests than P3PC on those networks",
        table["peel_tests"] < table["p3pc_tests"],
        f"it takes {span(table['peel_tests'] / table['p3pc_tests'], '.1%')} of P3PC's",
    )


def _random_verdicts(runs: pd.DataFrame, medians: pd.DataFrame) -> Iterator[Verdict]:
    yield judge(
        "Figure 1: on random DAGs P3PC takes fewer tests than PC",
        runs["ratio"] < 1,
        f"the median share is {runs['ratio'].median():.2f}, and the greatest {runs['ratio'].max():.2f}",
    )
    by_size = medians.pivot(index="edges_per_node", columns="nodes", values="ratio")
    sparse, dense = by_size.iloc[0], by_size.iloc[-1]
    yield judge(
        "The gain grows as edges approach twice the nodes",
        dense < sparse,
        f"the median share is {span(sparse)} at {sparse.name:g} edges a node, "
        f"and {span(dense)} at {dense.name:g}",
    )
    yield judge(
        "Left open: peel takes fewer tests than P3PC on random DAGs",
        runs["peel_tests"] < runs["p3pc_tests"],
        f"it takes a median {(runs['peel_tests'] / runs['p3pc_tests']).median():.0%} of P3PC's",
    )
