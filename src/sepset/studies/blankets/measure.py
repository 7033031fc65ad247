"""Running the published searches, and `refine`, on one sampled table, and scoring their blankets."""

import math
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

import sepset
from sepset.simulate import Network, sample
from sepset.studies.run import timed
from sepset.studies.workers import Row

LOCAL = ("IAMB", "PCMB", "IPC-MB")
PUBLISHED = (*LOCAL, "PC")
METHODS = (*PUBLISHED, "refine")
_ROWS_PER_CELL = 5  # the published rule for a reliable test


class Trial(NamedTuple):
    network: str
    source: Network | sepset.Graph  # a DAG gets random tables
    rows: int
    seed: int
    methods: tuple[str, ...] = METHODS
    most_targets: int | None = None
    alpha: float = 0.05
    df: str = "adjusted"


def blanket_in(graph: sepset.Graph, target: str) -> set[str]:
    """The neighbours, and the children's other parents. A CPDAG has the same blankets as its DAGs."""
    children = {effect for cause, effect in graph.directed if cause == target}
    neighbors = {end for edge in (*graph.directed, *graph.undirected) if target in edge for end in edge}
    return (neighbors | {cause for cause, effect in graph.directed if effect in children}) - {target}


def accuracy(found: Collection[str], true: set[str]) -> tuple[float, float, float]:
    """Precision, recall, and their distance from (1, 1). An empty answer has a precision of 1."""
    right = len(true.intersection(found))
    precision, recall = right / len(found) if found else 1.0, right / len(true)
    return precision, recall, math.hypot(1 - precision, 1 - recall)


def run_trial(trial: Trial) -> list[Row]:
    """A row for each method, of means over the targets. PC and `refine` need the whole graph for any one."""
    if isinstance(trial.source, Network):
        dag, table = trial.source.graph, sample(trial.source, trial.rows, seed=trial.seed)
    else:
        dag, table = trial.source, sample(trial.source, trial.rows, kind="categorical", seed=trial.seed)
    truth = {name: blanket_in(dag, name) for name in dag.nodes}
    targets = [name for name in dag.nodes if truth[name] and table[name].nunique() > 1]
    if not targets:
        raise sepset.InputError(f"No variable of {trial.network!r} has a blanket to find. Check its file.")
    targets = targets[:: math.ceil(len(targets) / (trial.most_targets or len(targets)))]
    test = sepset.ci.G2(rows_per_cell=_ROWS_PER_CELL, df=trial.df)
    options: Row = {"test": test, "alpha": trial.alpha, "textbook": True, "n_jobs": 1}
    setting = {"network": trial.network, "nodes": len(dag.nodes), "rows": trial.rows, "seed": trial.seed}
    setting |= {"alpha": trial.alpha, "df": trial.df, "targets": len(targets)}

    def score(method: str) -> Row:
        found: list[Collection[str]]
        if method == "PC":
            result, seconds = timed(lambda: sepset.discover(table, "pc", bootstrap=0, **options))
            found, costs = [blanket_in(result.graph, target) for target in targets], [result.cost]
        elif method == "refine":  # one target is timed, since all of them together would share one graph
            first, seconds = timed(lambda: sepset.markov_blanket(table, targets[0], "refine", n_jobs=1))
            by_target = sepset.markov_blankets(table, "refine", targets=targets, n_jobs=1)
            found, costs = [by_target[target].members for target in targets], [first.cost]
        else:
            by_target, seconds = timed(
                lambda: sepset.markov_blankets(table, method.lower(), targets=targets, **options)
            )
            found = [by_target[target].members for target in targets]
            costs = [by_target[target].cost for target in targets]
        scores = np.mean([accuracy(members, truth[name]) for members, name in zip(found, targets)], axis=0)
        sizes = sum((Counter(cost.by_size) for cost in costs), Counter[int]())
        return {
            "method": method,
            **dict(zip(("precision", "recall", "distance"), scores)),
            "tests": sizes.total() / len(costs),
            "distinct_tests": np.mean([cost.distinct_tests or math.nan for cost in costs]),
            "passes": np.mean([cost.data_passes for cost in costs]),
            "seconds": seconds / len(costs),
            "mean_set_size": sum(size * count for size, count in sizes.items()) / max(sizes.total(), 1),
            "by_size": {size: count / len(costs) for size, count in sizes.items()},
        }

    return [setting | score(method) for method in trial.methods]
