"""Accuracy and time on experiments, series and panels. `peer` needs tigramite, and `real` the public data.

Run: python benchmarks/rows.py [experiments] [series] [rough] [flexible] [peer] [real] [responses] [policies]
"""

import json
import time

import numpy as np
import pandas as pd
from common import print_row, run_parts
from workloads import real as real_tables
from workloads import rough_series, tables
from workloads import series as clean_series
from workloads.data import data_folder

import sepset

SEEDS = range(3)
UNDRIVEN = [name for name in rough_series.WORKLOADS if not name.startswith("driven")]
MONITORING = ("antivirus-1", "antivirus-2", "middleware-1", "middleware-2", "storm", "web")
TRUE_LAGS, PEER_ALPHA = 3, 0.01
HORIZON, RESPONSE_SEEDS, PAIRS_PER_TABLE, ROLLOUTS = 12, range(10, 20), 2, 100


def discover(data, **options):
    """The result without refits, and its CPU seconds."""
    started = time.process_time()
    return sepset.discover(data, n_jobs=1, bootstrap=0, **options), time.process_time() - started


def over_time(frame, **options):
    return discover(frame, time="time", unit="unit" if "unit" in frame else None, **options)


def experiments():
    def errors(frame, arcs, targets):
        """An undecided edge is half an error."""
        dag = sepset.Graph(frame.columns.drop("env"), arcs)
        uses = [{"drop": ["env"]}, {"environment": "env"}, {"environment": "env", "interventions": targets}]
        results = (discover(frame, **use)[0] for use in uses)
        differences = (sepset.compare(result, dag, as_given=True).differences for result in results)
        return [sum(0.5 if d.true and d.found == "--" else 1 for d in own) for own in differences]

    print_row("Errors", "Label ignored", "environment", "and interventions")
    for label, batches in (("simulated", False), ("simulated, batches", True)):
        print_row(label, *np.sum([errors(*tables.experiment(seed, batches)) for seed in SEEDS], axis=0))
    for name in ("sachs", "chamber"):
        frame, truth, targets = real_tables.experiment(name)
        print_row(name, *errors(frame, truth["arcs"], targets))


def ours(family, name, seed, **options):
    """The true arrows between different columns, the errors, and the seconds."""
    frame, arcs = family.make(name, seed)
    result, seconds = over_time(frame, **options)
    return sum(a != b for a, b, _ in arcs), clean_series.errors_of(result.graph, arcs), seconds


def print_errors(family, names):
    ours(family, names[0], 0)  # loads the kernels
    print_row("Workload", "Arrows", "Errors", "Seconds")
    total = 0
    for name in names:
        means = np.mean([ours(family, name, seed) for seed in SEEDS], axis=0)
        print_row(name, *means.round(2))
        total += means
    print_row("In all", *np.round(total, 1))


def series():
    print_errors(clean_series, clean_series.WORKLOADS)


def rough():
    print_errors(rough_series, UNDRIVEN)
    print_errors(rough_series, ["driven-10:1000"])


def flexible():
    """On other seeds, with and without the flexible stage."""
    narrow = [name for name in clean_series.WORKLOADS if "-100:" not in name]
    print_row("Workloads", "Errors", "Seconds", "With flexible=True", "Seconds")
    for label, family, names in (("clean", clean_series, narrow), ("rough", rough_series, UNDRIVEN)):
        runs = [
            [*ours(family, name, seed)[1:], *ours(family, name, seed, flexible=True)[1:]]
            for name in names
            for seed in range(3, 6)
        ]
        print_row(label, *(np.sum(runs, axis=0) / 3).round(1))


def pcmci_plus(name, seed):
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    frame, arcs = clean_series.make(name, seed)
    frame, started = frame.drop(columns="time"), time.process_time()
    search = PCMCI(DataFrame(frame.to_numpy()), ParCorr())
    marks = search.run_pcmciplus(tau_max=TRUE_LAGS, pc_alpha=PEER_ALPHA)["graph"]
    seconds, names = time.process_time() - started, frame.columns
    found = [(names[a], names[b], int(lag)) for a, b, lag in np.argwhere(marks == "-->")]
    undecided = names.to_numpy()[np.argwhere(np.triu(np.isin(marks[:, :, 0], ["o-o", "x-x"])))]
    return clean_series.errors(arcs, found, undecided)["total"], seconds


def peer():
    ours(clean_series, "linear-10:200", 0)
    print_row("Workload", "Errors", "Seconds", "PCMCI+ errors", "Seconds")
    for name in ("linear-10:1000", "linear-30:1000"):
        runs = [(*ours(clean_series, name, seed)[1:], *pcmci_plus(name, seed)) for seed in SEEDS]
        print_row(name, *np.mean(runs, axis=0).round(2))


def merged(graph):
    """The arrows between different columns, whatever their lags. An undecided edge points both ways."""
    arrows = {*graph.directed, *graph.undirected, *((b, a) for a, b in graph.undirected)}
    return arrows | {(a, b) for a, b, _ in graph.lagged if a != b}


def real():
    print_row("Monitoring series", "True arrows", "Found", "Right", "Errors")
    total = 0
    for name in MONITORING:
        folder = data_folder() / "monitoring"
        arcs = pd.read_csv(folder / f"it-{name.partition('-')[0]}.arcs.csv")
        true = {(a, b) for a, b in arcs.to_numpy() if a != b}
        found = merged(discover(folder / f"it-{name}.csv.gz", time="timestamp")[0].graph)
        counts = np.array([len(true), len(found), len(true & found), len(true ^ found)])
        print_row(name, *counts)
        total += counts
    print_row("In all", *total)

    reaches = set(map(frozenset, json.loads((data_folder() / "real/danube.truth.json").read_text())["arcs"]))
    print_row("Danube", f"Of {len(reaches)} reaches", "Other pairs", "Seconds")
    for label, options in (("defaults", {}), ("min_effect=0", {"min_effect": 0, "lags": 6})):
        result, seconds = discover(data_folder() / "real/danube.csv", time="date", **options)
        pairs = set(map(frozenset, merged(result.graph)))
        print_row(label, len(pairs & reaches), len(pairs - reaches), f"{seconds:.1f}")


def covered(path, truth):
    return np.mean((path.low <= truth + 1e-9) & (truth - 1e-9 <= path.high))


def responses():
    """For pairs with a true arrow: the share of steps at which the interval holds the true response."""
    print_row("Workload", "Lasting change", "Single push")
    for name in (*rough_series.RESPONSES, "absent-6:300x8"):
        shares = []
        for seed in RESPONSE_SEEDS:
            frame, arcs = rough_series.make(name, seed)
            result = over_time(frame)[0]
            pairs = sorted({(a, b) for a, b, _ in arcs if a != b})
            for cause, effect in np.random.default_rng(seed).permutation(pairs)[:PAIRS_PER_TABLE].tolist():
                once, lasting, _ = rough_series.response(name, seed, cause, effect, HORIZON)
                paths = (result.effect(cause, effect, horizon=HORIZON, push=push) for push in (False, True))
                shares.append([covered(each.over_time, truth) for each, truth in zip(paths, (lasting, once))])
        print_row(name, *np.mean(shares, axis=0).round(2))


def policies():
    print_row("Rollouts", "Bias", "Coverage", "Warned of an earlier trend")
    settings = {
        "30 of 50 adopt": {},
        "2 of 50 adopt": {"treated": 0.04},
        "48 of 50 adopt": {"treated": 0.96},
        "adopters drift": {"drift": 0.1},
    }
    for label, options in settings.items():
        runs = []
        for seed in range(ROLLOUTS):
            frame, truth = rough_series.rollout(seed, **options)
            found = sepset.effect(frame, "policy", "y", time="time", unit="unit", horizon=0)
            warned = any(notice.code == "earlier-trend" for notice in found.warnings)
            low, high = found.interval
            runs.append([found.estimate - truth["all"], low <= truth["all"] <= high, warned])
        print_row(label, *np.mean(runs, axis=0).round(2))


if __name__ == "__main__":
    run_parts(experiments, series, rough, flexible, peer, real, responses, policies)
