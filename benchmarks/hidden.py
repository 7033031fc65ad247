"""The figures of docs/hidden.md.

Run: python benchmarks/hidden.py [oracle] [savings] [wide] [errors] [claims] [speed]
"""

import statistics
import time
from collections import Counter

import numpy as np
from common import available, print_row, run_parts, timed
from workloads import latent

import sepset
from sepset.graph.pag import pag_of_dag
from sepset.simulate import random_dag, sample, true_pag

WORKLOADS = [
    "linear-25-3:1000/4",
    "linear-30-4:2000/5",
    "linear-30-8:5000/4",
    "linear-100-4:5000/10",
    "ecoli70:2000/4",
    "magic-niab:5000/4",
    "alarm:5000/4",
    "child:5000/2",
    "mixed-30-4:5000/4",
]


def discover(data, **options):
    return sepset.discover(data, **{"hidden": True, "bootstrap": 0, "n_jobs": 1, **options})


def with_forks_hidden(seen, hidden, degree, seed):
    """A random DAG, and up to `hidden` of its common causes."""
    dag = random_dag(seen + hidden, degree=degree, seed=seed)
    forks = [name for name in dag.nodes if len(dag.children(name)) > 1]
    return dag, np.random.default_rng(seed).permutation(forks)[:hidden].tolist()


def oracle():
    exact = Counter()
    for seed in range(1000):
        dag, hidden = with_forks_hidden(5 + seed % 8, seed % 5, 1.5 + seed % 3, seed)
        for textbook in (False, True):
            exact[textbook] += discover(dag, drop=hidden, textbook=textbook).graph == pag_of_dag(dag, hidden)
    print_row("exact of 1,000", f"screened {exact[False]}", f"textbook {exact[True]}")


def savings():
    print_row("seen + hidden, degree", "textbook", "screened", "median ratio")
    for seen, hidden, degree in ((15, 2, 2), (20, 3, 2), (20, 3, 3), (30, 3, 2)):
        tests = []
        for seed in range(20):
            dag, names = with_forks_hidden(seen, hidden, degree, seed)
            tests.append([discover(dag, drop=names, textbook=way).cost.tests for way in (True, False)])
        ratio = statistics.median(plain / screened for plain, screened in tests)
        print_row(f"{seen} + {hidden}, {degree}", *np.median(tests, axis=0).astype(int), f"{ratio:.1f}")


def wide():
    dag = random_dag(550, degree=4, seed=0)
    table = sample(dag, 5000, hidden=50, seed=0)
    discover(table.iloc[:, :10])
    started = time.process_time()
    result = discover(table)
    seconds = time.process_time() - started
    print_row("500 columns", f"{seconds:.1f} s", sepset.compare(result, true_pag(dag, table)).wrong_marks)


def drawn(name, seed):
    """A table without as many common causes as follow the slash, and the DAG behind it."""
    table, arcs = latent.draw(name, seed)
    return table, sepset.Graph(sorted({*table.columns, *(node for arc in arcs for node in arc)}), arcs)


def errors():
    def wrong_marks(name, seeds):
        tables = (drawn(name, seed) for seed in seeds)
        return np.mean([sepset.compare(discover(t), true_pag(dag, t)).wrong_marks for t, dag in tables])

    print_row("workload", "wrong marks: seeds 0-2", "seeds 3-7", "nothing hidden")
    rows = []
    for name in available(WORKLOADS):
        runs = (name, range(3)), (name, range(3, 8)), (name.split("/")[0] + "/0", range(3))
        rows.append([wrong_marks(*run) for run in runs])
        print_row(name, *(f"{marks:.0f}" for marks in rows[-1]))
    print_row("sum", *(f"{marks:.0f}" for marks in np.sum(rows, axis=0)))


def claims():
    """How often each kind of edge says only what holds in the DAG that made the table, by its standing."""
    made, held, true_links = Counter(), Counter(), Counter()
    for table, dag in (drawn(name, seed) for name in available(WORKLOADS) for seed in range(3)):
        result = discover(table, bootstrap="auto")
        truth = {frozenset(pair): kind for *pair, kind in true_pag(dag, table).edges}
        true_links["all"] += list(truth.values()).count("<->")
        for edge in result.graph.edges:
            a, b, kind = edge
            forward, backward = a in dag.ancestors(b), b in dag.ancestors(a)
            true_kind = truth.get(frozenset((a, b)))
            true_links["found"] += kind == true_kind == "<->"
            true = {
                "->": forward,
                "o->": true_kind and not backward,
                "<->": not forward and not backward,
                "o-o": true_kind,
            }[kind]
            for key in ((kind, "all"), (kind, "firm" if edge in result.firm.edges else "tentative")):
                made[key] += 1
                held[key] += bool(true)
    for key in sorted(made):
        print_row(*key, made[key], f"{held[key] / made[key]:.0%}")
    print(f"{true_links['found']} of the {true_links['all']} true <-> edges were found.")


def speed():
    import andrey

    print_row("workload", "without hidden", "with", "andrey-core's FCI")
    for name in available(WORKLOADS):
        times = []
        for seed in range(3):
            table = drawn(name, seed)[0]
            jobs = [lambda t=table, way=way: discover(t, hidden=way) for way in (False, True)]
            if name.startswith("linear-100"):
                jobs.append(lambda t=table: andrey.fci(t.to_numpy(), alpha=0.01))
            times.append([timed(job, budget=2.0)[1] for job in jobs])
        most = max(own[1] - own[0] for own in times)
        print_row(
            name, *(f"{seconds:.2f} s" for seconds in np.mean(times, axis=0)), f"adds at most {most:.2f} s"
        )


if __name__ == "__main__":
    run_parts(oracle, savings, wide, errors, claims, speed)
