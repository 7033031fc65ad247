"""Errors and coverage of effects, and the cost of strengths.

Run: python benchmarks/effects.py [learnt] [varying] [hidden] [studies] [speed]
"""

import importlib
import itertools

import numpy as np
import pandas as pd
from common import SHARED, available, has_generator, print_row, run_parts, timed, workload

import sepset
from sepset import Graph, Knowledge


def search(frame, **options):
    return sepset.discover(frame, bootstrap=0, n_jobs=1, **options)


def asked(name, seed):
    """A table, with 40 questions that have a causal path and 20 that have none, and their true answers.

    Without --data the table is linear, and the truth is a regression on a hundred times the rows.
    """
    if has_generator("effects"):
        from effects import make  # the data folder's

        frame, _, questions = make(name, seed, 40, 20)
        return frame, questions
    whole, dag = workload(name + "00", seed)
    covariance, questions = whole.cov(), []
    for x, y in np.random.default_rng(seed).permutation(list(itertools.permutations(dag.nodes, 2))):
        given, path = [x, *dag.parents(x)], x in dag.ancestors(y)
        slope = np.linalg.solve(covariance.loc[given, given], covariance.loc[given, y])[0] if path else 0
        questions.append(("path" if path else "none", x, y, -0.5, 0.5, None, slope))
    table = pd.DataFrame(questions, columns=["kind", "cause", "outcome", "low", "high", "level", "truth"])
    return whole[: len(whole) // 100], pd.concat(
        [table.query("kind == 'path'")[:40], table.query("kind == 'none'")[:20]]
    )


def learnt(seeds=range(6)):
    """Questions answered from the learnt graph."""
    print_row("Workload", "Error", "Coverage", "Width", "Ambiguous", "No path: coverage")
    for name in ["linear-30-4:2000", *["mixed-30-3:2000", "additive-30-3:2000"] * has_generator("effects")]:
        rows = []
        for seed in seeds:
            frame, questions = asked(name, seed)
            result = search(frame)
            for q in questions.itertuples():
                level = q.level if isinstance(q.level, str) else None
                found = result.effect(q.cause, q.outcome, values=(q.low, q.high), level=level)
                (low, high), error = found.interval, min(abs(c.estimate - q.truth) for c in found.cases)
                rows.append((q.kind, error**2, low <= q.truth <= high, high - low, len(found.cases) > 1))
        means = pd.DataFrame(rows).groupby(0).mean()
        squared, covered, width, ambiguous = means.loc["path"]
        shares = (f"{value:.2f}" for value in (covered, width, ambiguous, means.loc["none", 2]))
        print_row(name, f"{squared**0.5:.3f}", *shares)


def varying(tables=60, rows=2000):
    """A yes/no cause whose effect differs from row to row."""
    graph = Graph("abxy", map(tuple, ["ax", "ay", "by", "xy"]))

    def logistic(value):
        return 1 / (1 + np.exp(-value))

    a, b = np.random.default_rng(0).normal(size=(2, 2_000_000))
    share = np.mean(logistic(1.5 * a + b - 1) - logistic(1.5 * a + b - 2))
    print_row("Outcome", "Truth", "Mean error", "Root mean squared", "Coverage", "Warned")
    for name, truth in (("number", 1.0), ("yes/no", share)):
        found = []
        for rng in map(np.random.default_rng, range(tables)):
            a, b, noise = rng.normal(size=(3, rows))
            x = rng.random(rows) < logistic(a - 1.5)
            chance = logistic(x - 2 + 1.5 * a + b)
            y = x * (1 + a) + a + abs(b) + noise if name == "number" else rng.random(rows) < chance
            found.append(sepset.effect(pd.DataFrame({"a": a, "b": b, "x": x, "y": y}), "x", "y", graph=graph))
        errors = np.array([each.estimate - truth for each in found])
        covered = np.mean([each.interval[0] <= truth <= each.interval[1] for each in found])
        figures = truth, errors.mean(), np.sqrt(np.mean(errors**2)), covered
        print_row(name, *(f"{value:.3f}" for value in figures), sum(bool(each.warnings) for each in found))


def hidden(graphs=500):
    """The PAG's adjustment sets, on the exact covariance of a linear model with three hidden nodes."""
    answered, refused, worst = 0, 0, 0.0
    for seed in range(graphs):
        dag, rng = sepset.simulate.random_dag(12, degree=3, seed=seed), np.random.default_rng(seed)
        weights = (
            dag.to_adjacency("bnlearn") * rng.uniform(0.4, 1.2, (12, 12)) * rng.choice([-1, 1], (12, 12))
        )
        totals = pd.DataFrame(np.linalg.inv(np.eye(12) - weights), dag.nodes, dag.nodes)
        covariance = totals.T @ totals
        pag = sepset.discover(dag, hidden=True, drop=rng.choice(dag.nodes, 3, replace=False), n_jobs=1).graph
        for x, y in itertools.permutations(pag.nodes, 2):
            try:
                columns = [x, *pag.adjustment_set(x, y)]
            except sepset.InputError as error:
                if not str(error).startswith("No path"):
                    refused += 1
                    continue
                slope = 0.0
            else:
                slope = np.linalg.solve(covariance.loc[columns, columns], covariance.loc[columns, y])[0]
                answered += 1
            worst = max(worst, abs(slope - totals.loc[x, y]))
    print(f"{answered:,} answered with a set and {refused:,} refused; the largest error is {worst:.1e}")


def studies():
    nhefs, nsw = (SHARED / "data" / "real" / name for name in ("nhefs.csv", "nsw.csv"))
    for knowledge in (Knowledge(["*", ["qsmk"], ["wt82_71"]]), None):
        print(search(nhefs, knowledge=knowledge).effect("qsmk", "wt82_71"))
    print(search(nsw, knowledge=Knowledge(exogenous=["treat"], outcomes=["re78"])).effect("treat", "re78"))


def speed():
    """CPU seconds for the search, for all its strengths, and for the slowest of 20 effects."""
    importlib.import_module("sepset.effects.aipw")
    print_row("Workload", "Search", "Strengths", "Effect")
    for name in available(["mixed-30-3:2000", "linear-100-4:5000", "linear-1000-4:2000", "alarm:500000"]):
        frame = workload(name)[0]
        search(frame)  # compiles the kernels
        result, searching = timed(lambda frame=frame: search(frame))

        def strengths(result=result):
            result._known.pop("strengths", None)
            return result.strengths()

        times = [timed(lambda r=result, a=a: r.effect(*a), budget=0.2)[1] for a in result.graph.directed[:20]]
        print_row(name, *(f"{seconds:.2f}" for seconds in (searching, timed(strengths)[1], max(times))))


if __name__ == "__main__":
    run_parts(learnt, varying, hidden, studies, speed)
