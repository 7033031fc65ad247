"""Accuracy and time on experiments, series and panels. `peer` needs tigramite.

Run: python benchmarks/rows.py [experiments] [series] [peer] [danube]
"""

import json
import re
import time

import numpy as np
import pandas as pd
from common import SHARED, has_generator, print_row, run_parts

import sepset

SEEDS = range(3)
SERIES = (
    "linear-10:200",
    "linear-10:1000",
    "linear-30:1000",
    "linear-100:1000",
    "sticky-10:1000",
    "skewed-10:1000",
    "curved-10:1000",
    "seasonal-10:1000",
    "gappy-10:1000",
    "linear-10:500x6",
    "linear-10:500x4",
    "gappy-10:1000x8",
    "linear-10:30x40",
)
TRUE_LAGS, PEER_ALPHA = 3, 0.01


def discover(data, **options):
    """The result, and its CPU seconds."""
    started = time.process_time()
    return sepset.discover(data, n_jobs=1, **options), time.process_time() - started


def experiment(seed, batches):
    """A table with a column `env`, its DAG, and what each environment sets."""
    if has_generator("workloads"):
        import workloads

        frame, arcs, targets = workloads.experiment(seed, batches)
        return frame, sepset.Graph(frame.columns.drop("env"), arcs), targets
    dag = sepset.simulate.random_dag(20, degree=3, seed=seed)
    targets = {f"set {node}": [node] for node in sorted(dag.nodes)[:8]}
    frame = sepset.simulate.sample(dag, 500, interventions=targets, shift=float(batches), seed=seed)
    return frame.rename(columns={"environment": "env"}), dag, targets


def experiments():
    def errors(frame, dag, targets):
        """An undecided edge is half an error."""
        uses = [{"drop": ["env"]}, {"environment": "env"}, {"environment": "env", "interventions": targets}]
        results = (discover(frame, bootstrap=0, **use)[0] for use in uses)
        differences = (sepset.compare(result, dag, as_given=True).differences for result in results)
        return [sum(0.5 if d.true and d.found == "--" else 1 for d in own) for own in differences]

    print_row("Errors", "Label ignored", "environment", "and interventions")
    for batches in (False, True):
        total = np.sum([errors(*experiment(seed, batches)) for seed in SEEDS], axis=0)
        print_row("simulated" + ", batches" * batches, *total)
    import real

    for name in ("sachs", "chamber"):
        frame, truth, targets = real.experiment(name)
        print_row(name, *errors(frame, sepset.Graph(frame.columns.drop("env"), truth["arcs"]), targets))


def lagged_graph(frame, arcs, undecided=()):
    now, past = [(a, b) for a, b, lag in arcs if not lag], [arc for arc in arcs if arc[2]]
    return sepset.Graph([c for c in frame if c not in ("time", "unit")], now, undecided, lagged=past)


def drawn(name, seed):
    """A series or panel, and its graph. Without --data, only the linear ones can be drawn."""
    if has_generator("series"):
        import series

        frame, arcs = series.make(name, seed)
        return frame, lagged_graph(frame, arcs)
    size, units, steps = re.fullmatch(r"linear-(\d+):(?:(\d+)x)?(\d+)", name).groups()
    graph = sepset.simulate.random_dag(int(size), degree=1.5, lags=1 if units else TRUE_LAGS, seed=seed)
    return sepset.simulate.sample(graph, int(steps), units=units and int(units), seed=seed), graph


def errors_between_columns(found, truth):
    return sum(len(set(d.pair)) > 1 for d in sepset.compare(found, truth).differences)


def ours(name, seed):
    frame, truth = drawn(name, seed)
    result, seconds = discover(frame, time="time", unit="unit" if "unit" in frame else None, bootstrap=0)
    arcs = len(truth.directed) + sum(a != b for a, b, _ in truth.lagged)
    return arcs, errors_between_columns(result, truth), seconds


def pcmci_plus(name, seed):
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    frame, truth = drawn(name, seed)
    frame, started = frame.drop(columns="time"), time.process_time()
    search = PCMCI(DataFrame(frame.to_numpy()), ParCorr())
    marks = search.run_pcmciplus(tau_max=TRUE_LAGS, pc_alpha=PEER_ALPHA)["graph"]
    seconds, names = time.process_time() - started, frame.columns
    found = [(names[a], names[b], int(lag)) for a, b, lag in np.argwhere(marks == "-->")]
    undecided = names.to_numpy()[np.argwhere(np.triu(np.isin(marks[:, :, 0], ["o-o", "x-x"])))]
    return errors_between_columns(lagged_graph(frame, found, undecided), truth), seconds


def series():
    print_row("Workload", "Arcs", "Errors", "Seconds")
    for name in (name for name in SERIES if has_generator("series") or name.startswith("linear")):
        ours(name, 0)  # loads the kernels
        print_row(name, *np.mean([ours(name, seed) for seed in SEEDS], axis=0).round(2))


def peer():
    ours("linear-10:200", 0)
    print_row("Workload", "Errors", "Seconds", "PCMCI+ errors", "Seconds")
    for name, seeds in (("linear-30:1000", SEEDS), ("linear-100:1000", [0])):
        runs = [(*ours(name, seed)[1:], *pcmci_plus(name, seed)) for seed in seeds]
        print_row(name, *np.mean(runs, axis=0).round(2))


def danube():
    frame = pd.read_csv(SHARED / "data/real/danube.csv")
    reaches = set(map(frozenset, json.loads((SHARED / "data/real/danube.truth.json").read_text())["arcs"]))
    logs = {"types": dict.fromkeys(frame.columns[1:], "log")}
    print_row("Options", "Pairs joined", "Reaches joined", "Reaches among the 29 strongest", "Seconds")
    for label, options in {
        "logarithms, 3 lags, lines": logs | {"lags": 3, "test": "fisher-z", "bootstrap": 0},
        "none": {},
    }.items():
        result, seconds = discover(frame, time="date", **options)
        arcs = result.strengths().query("cause != effect")
        arcs = arcs.sort_values("partial_correlation", key=abs, ascending=False)
        pairs = list(dict.fromkeys(map(frozenset, zip(arcs.cause, arcs.effect))))
        strongest = pairs[: len(reaches)]
        print_row(label, len(pairs), len(reaches & {*pairs}), len(reaches & {*strongest}), f"{seconds:.1f}")


if __name__ == "__main__":
    run_parts(experiments, series, peer, danube)
