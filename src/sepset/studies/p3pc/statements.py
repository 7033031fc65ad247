"""Statements 1 to 3, each beside a simulation."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd

from sepset.simulate import random_dag
from sepset.studies.p3pc import figures, theory
from sepset.studies.run import Run
from sepset.studies.verdict import Verdict, judge, span
from sepset.studies.workers import Row

_C2 = 4
_DENSE_NODES, _DENSE_PROBABILITY = 10, 0.45  # dense enough for long trails, small enough to try every set
_NODES = (10, 20, 40, 80)
_TRAIL_DEGREE = 2  # p·n in Statement 2; Statement 3 takes the paper's 1
_STANDARD_ERRORS = 4
_MANY_NODES = 100_000
_BATCH = 100


def check_statements(run: Run, graphs: int) -> None:
    def simulate(
        name: str, sizes: tuple[int, ...], count: Callable[[int, list[int]], list[Row]]
    ) -> pd.DataFrame:
        seeds = {n: run.seeds(graphs, name, n) for n in sizes}
        tasks = [partial(count, n, seeds[n][i : i + _BATCH]) for n in sizes for i in range(0, graphs, _BATCH)]
        return run.measure(name, tasks)

    blocking = _blocking_table(simulate("Statement 1", (_DENSE_NODES,), count_open_trails))
    run.save_table("statement1", blocking)
    trails = _trails_table(simulate("Statement 2", _NODES, count_trails))
    run.save_table("statement2", trails)
    colliders = _colliders_table(simulate("Statement 3", _NODES, count_colliders))
    run.save_table("statement3", colliders)
    run.save_figure("statements", figures.statements(blocking, trails, colliders))
    run.conclude(_verdicts(blocking, trails, colliders))


def count_open_trails(n: int, seeds: list[int]) -> list[Row]:
    """Every trail between a random pair, against every set of n - 4, under standard d-separation."""
    rows = []
    for seed in seeds:
        dag = _digraph(n, _DENSE_PROBABILITY, seed)
        a, b = np.random.default_rng([seed, 1]).choice(list(dag), 2, replace=False).tolist()
        others = set(dag) - {a, b}
        sets = [others - set(left_out) for left_out in itertools.combinations(sorted(others), _C2 - 2)]
        openers = {node: nx.descendants(dag, node) | {node} for node in dag}
        for trail in nx.all_simple_paths(dag.to_undirected(), a, b):
            triples = zip(trail, trail[1:], trail[2:])
            colliders = {v for u, v, w in triples if dag.has_edge(u, v) and dag.has_edge(w, v)}
            rest = set(trail[1:-1]) - colliders
            opened = [s for s in sets if s.isdisjoint(rest) and all(s & openers[v] for v in colliders)]
            rows.append(
                {"length": len(trail) - 1, "non_colliders": len(rest), "open": len(opened) / len(sets)}
            )
    return rows


def count_trails(n: int, seeds: list[int]) -> list[Row]:
    """The trails from a random node, per other node."""
    rows = []
    for seed in seeds:
        dag = _digraph(n, _TRAIL_DEGREE / n, seed)
        neighbors = {node: list(nx.all_neighbors(dag, node)) for node in dag}
        trails = [[list(dag)[np.random.default_rng([seed, 1]).integers(n)]]]
        counts = []
        for _ in range(7):
            trails = [[*trail, v] for trail in trails for v in neighbors[trail[-1]] if v not in trail]
            counts.append(len(trails) / (n - 1))
        rows += [{"nodes": n, "longest": longest, "count": sum(counts[:longest])} for longest in (6, 7)]
    return rows


def count_colliders(n: int, seeds: list[int]) -> list[Row]:
    dags = (random_dag(n, probability=1 / n, seed=seed) for seed in seeds)
    parents = (Counter(effect for _, effect in dag.directed) for dag in dags)
    return [{"nodes": n, "count": sum(count > 1 for count in each.values())} for each in parents]


def _digraph(n: int, p: float, seed: int) -> nx.DiGraph:
    return random_dag(n, probability=p, seed=seed).to_networkx()


def _blocking_table(trails: pd.DataFrame) -> pd.DataFrame:
    table = trails.groupby("length", as_index=False).agg(
        trails=("open", "size"), share_open=("open", "mean"), fewest_non_colliders=("non_colliders", "min")
    )
    return table.assign(fewest_by_formula=table["length"].map(theory.fewest_non_colliders))


def _means(counts: pd.DataFrame, keys: list[str], degree: float) -> pd.DataFrame:
    table = counts.groupby(keys, as_index=False)["count"].agg(simulated="mean", standard_error="sem")
    table.insert(1, "p", degree / table["nodes"])
    return table


def _trails_table(counts: pd.DataFrame) -> pd.DataFrame:
    table = _means(counts, ["nodes", "longest"], _TRAIL_DEGREE)
    cases = list(zip(table["nodes"], table["p"], table["longest"]))
    return table.assign(
        exact=[theory.expected_trails(*case) for case in cases],
        bound=[theory.trail_bound(*case) for case in cases],
        printed_sum=[theory.trail_bound(n, p, 7) for n, p, _ in cases],
        printed_bound=[theory.loose_trail_bound(n, p) for n, p, _ in cases],
    )


def _colliders_table(counts: pd.DataFrame) -> pd.DataFrame:
    table = _means(counts, ["nodes"], 1)
    cases = list(zip(table["nodes"], table["p"]))
    return table.assign(
        summed=[theory.summed_colliders(*case) for case in cases],
        corrected=[theory.expected_colliders(*case) for case in cases],
        printed=[theory.printed_colliders(*case) for case in cases],
    )


def _verdicts(blocking: pd.DataFrame, trails: pd.DataFrame, colliders: pd.DataFrame) -> Iterator[Verdict]:
    long = blocking[blocking["length"] >= theory.always_blocked_length(_C2)]
    yield judge(
        "Statement 1: a set of n - 4 blocks every trail of length 7 or more",
        long["share_open"] == 0,
        f"of {long['trails'].sum():,} such trails, a share of {long['share_open'].max():g} were open; "
        f"the longest open trail had length {blocking[blocking['share_open'] > 0]['length'].max()}",
    )
    short = trails[trails["longest"] == 6]
    yield judge(
        "Statement 2: its sum bounds the mean number of trails of length 6 or less",
        short["simulated"] <= short["printed_sum"],
        f"the simulated mean is {span(short['simulated'] / short['printed_sum'])} of the sum",
    )
    n, p = _MANY_NODES, _TRAIL_DEGREE / _MANY_NODES
    six, seven = (theory.trail_bound(n, p, 7) / theory.expected_trails(n, p, longest) for longest in (6, 7))
    yield judge(
        "Statement 2: that sum's terms are those of lengths 1 to 6",
        [abs(six - 1) < abs(seven - 1)],
        f"at n = {n:,} it is {six:.2f} times the exact mean for lengths 1 to 6, and {seven:.2f} for 1 to 7",
    )
    first = colliders.iloc[0]
    yield judge(
        "Statement 3: its sum is the mean number of colliders",
        (colliders["simulated"] - colliders["summed"]).abs()
        <= _STANDARD_ERRORS * colliders["standard_error"],
        f"at n = {first['nodes']:.0f}, {first['summed']:.3f} against a simulated "
        f"{first['simulated']:.3f} ± {first['standard_error']:.3f}",
    )
    yield judge(
        "Statement 3: its closed form equals that sum",
        np.isclose(colliders["printed"], colliders["summed"]),
        f"at n = {first['nodes']:.0f}, {first['printed']:.3f} against {first['summed']:.3f}",
    )
    share = theory.expected_colliders(n, 1 / n) / n
    yield judge(
        "Statement 3: at p = 1/n, colliders tend to 0.104 n",
        [round(share, 3) == 0.104],
        f"{share:.4f} n at n = {n:,}",
    )
