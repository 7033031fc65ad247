"""Accuracy and time on experiments, series and panels. `peer` needs tigramite.

Run: python benchmarks/rows.py [experiments] [series] [peer] [danube]
"""

import json
import time

import numpy as np
import pandas as pd
from common import SHARED, print_row, run_parts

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


def experiments():
    import real
    import workloads

    def errors(frame, truth, targets):
        uses = [{"drop": ["env"]}, {"environment": "env"}, {"environment": "env", "interventions": targets}]
        graphs = [discover(frame, bootstrap=0, **use)[0].graph for use in uses]
        return [real.score(graph.directed, graph.undirected, truth)["errors"] for graph in graphs]

    print_row("Errors", "Label ignored", "environment", "and interventions")
    for batches in (False, True):
        drawn = (workloads.experiment(seed, batches) for seed in SEEDS)
        total = np.sum([errors(frame, {"arcs": arcs}, targets) for frame, arcs, targets in drawn], axis=0)
        print_row("simulated" + ", batches" * batches, *total)
    for name in ("sachs", "chamber"):
        print_row(name, *errors(*real.experiment(name)))


def ours(name, seed):
    import series

    frame, arcs = series.make(name, seed)
    result, seconds = discover(frame, time="time", unit="unit" if "unit" in frame else None, bootstrap=0)
    found = [*result.graph.lagged, *((a, b, 0) for a, b in result.graph.directed)]
    return (
        len([1 for a, b, _ in arcs if a != b]),
        series.errors(arcs, found, result.graph.undirected)["total"],
        seconds,
    )


def pcmci_plus(name, seed):
    import series
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    frame, arcs = series.make(name, seed)
    frame, started = frame.drop(columns="time"), time.process_time()
    search = PCMCI(DataFrame(frame.to_numpy()), ParCorr())
    marks = search.run_pcmciplus(tau_max=TRUE_LAGS, pc_alpha=PEER_ALPHA)["graph"]
    seconds, names = time.process_time() - started, frame.columns
    found = [(names[a], names[b], int(lag)) for a, b, lag in np.argwhere(marks == "-->")]
    undecided = [(names[a], names[b]) for a, b in np.argwhere(np.isin(marks[:, :, 0], ["o-o", "x-x"]))]
    return series.errors(arcs, found, undecided)["total"], seconds


def series():
    ours("curved-10:1000", 0), ours("gappy-10:200", 0)  # loads the kernels
    print_row("Workload", "Arcs", "Errors", "Seconds")
    for name in SERIES:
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
