"""Errors, as the structural Hamming distance between CPDAGs.

Run: python benchmarks/accuracy.py [default] [unseen] [networks] [searches] [gaps] [bootstrap] [sachs]
"""

import time

import numpy as np
import pandas as pd
from common import SHARED, print_row, run_parts, workload

import sepset

# The fewest errors of PC, Tabu, FLOP and BOSS: means over seeds 0 to 2, from ../shared/targets.md.
BEST_PEER = {
    "linear-50-2:1000": 0.7,
    "linear-100-4:5000": 1.7,
    "linear-50-8:5000": 5.7,
    "ecoli70:1000": 14.7,
    "magic-niab:5000": 2.7,
    "magic-irri:5000": 15.3,
    "child:5000": 0.0,
    "alarm:5000": 5.3,
    "insurance:5000": 25.0,
    "hepar2:5000": 69.7,
    "win95pts:5000": 54.3,
    "mixed-30-3:2000": 5.3,
    "sangiovese:2000": 19.0,
    "additive-30-3:2000": 4.7,
}


def errors(frame, dag, **options):
    return sepset.compare(sepset.discover(frame, **options), dag).shd


def default(seeds=(0, 1, 2)):
    print_row("Workload", "Best peer", "Bound", "sepset", "Seconds")
    totals = np.zeros(2)
    for name, best in BEST_PEER.items():
        tables = [workload(name, seed) for seed in seeds]
        sepset.discover(tables[0][0])  # compiles the kernels, or loads them
        started = time.perf_counter()
        row = np.mean([errors(*table) for table in tables]), (time.perf_counter() - started) / len(seeds)
        totals += row
        print_row(name, best, f"{1.25 * best + 2:.1f}", *(f"{value:.1f}" for value in row))
    best = sum(BEST_PEER.values())
    print_row("Total", f"{best:.0f}", f"{0.8 * best:.0f}", *(f"{value:.1f}" for value in totals))


def unseen():
    """Seeds that played no part in choosing any setting."""
    default((1001, 1002, 1003))


def networks():
    """The discrete networks outside the table above."""
    print_row("Workload", "pc-stable", "refine")
    totals = np.zeros(2)
    for name in ("asia", "sachs", "water", "mildew", "barley", "andes", "pigs"):
        tables = [workload(f"{name}:5000", seed) for seed in range(1 if name == "pigs" else 3)]
        depth = {"max_depth": 3} if name == "pigs" else {}  # a hub there has 41 neighbours
        row = np.mean([(errors(*t, method="pc-stable", **depth), errors(*t)) for t in tables], axis=0)
        totals += row
        print_row(f"{name}:5000", *(f"{value:.1f}" for value in row))
    print_row("Total", *(f"{value:.1f}" for value in totals))


def searches():
    """The searches by tests: errors, missed edges and tests, summed over seeds."""
    methods = ("pc-stable", "p3pc", "peel")
    print_row("Workload", "Seeds", *methods)
    for name, seeds in {
        "linear-100-4:5000": 3,
        "alarm:5000": 3,
        "mixed-30-3:2000": 3,
        "linear-30-3:150": 10,
    }.items():
        sums = np.zeros((len(methods), 3), int)
        for frame, dag in (workload(name, seed) for seed in range(seeds)):
            for row, method in zip(sums, methods):
                result = sepset.discover(frame, method)
                comparison = sepset.compare(result, dag)
                row += comparison.shd, comparison.missing, result.cost.tests
        print_row(name, seeds, *(f"{shd} / {missed} / {tests:,}" for shd, missed, tests in sums))


def gaps():
    print_row("Workload", "Complete", "10% of cells missing", "Half the rows")
    for name in ("linear-50-2:1000", "alarm:5000", "mixed-30-3:2000", "additive-30-3:2000"):
        found = []
        for seed in range(3):
            frame, dag = workload(name, seed)
            holed = frame.mask(np.random.default_rng(seed).random(frame.shape) < 0.1)
            found.append([errors(table, dag) for table in (frame, holed, frame[: len(frame) // 2])])
        print_row(name, *(f"{value:.1f}" for value in np.mean(found, axis=0)))


def bootstrap():
    """How often a pair is truly joined, by its frequency over 50 resamples."""
    bands = (0.3, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.01)
    print_row("Method", *(f"{low} to {min(high, 1)}" for low, high in bands), "Noise tables with 0.9")
    for method in ("refine", "pc-stable"):
        pairs = []
        for name in ("linear-30-3:200", "mixed-30-3:500", "alarm:1000", "insurance:1000", "ecoli70:300"):
            for frame, dag in (workload(name, seed) for seed in range(2)):
                true = set(map(frozenset, dag.directed))
                shares = sepset.discover(frame, method, bootstrap=50).frequencies
                pairs += [(share.edge, frozenset(pair) in true) for pair, share in shares.items()]
        share, true = np.array(pairs).T
        chosen = [true[(low <= share) & (share < high)] for low, high in bands]
        noise = (np.random.default_rng(seed).normal(size=(500, 20)) for seed in range(20))
        results = (sepset.discover(table, method, bootstrap=50) for table in noise)
        fooled = sum(any(share.edge >= 0.9 for share in result.frequencies.values()) for result in results)
        print_row(method, *(f"{band.mean():.0%} of {len(band)}" for band in chosen), f"{fooled} of 20")


def sachs():
    folder = SHARED / "data" / "real"
    truth = sepset.read_graph(folder / "sachs.2005.ground.truth.graph.txt")
    frame = pd.read_csv(folder / "sachs.2005.continuous.txt", sep="\t")
    print_row("Method", "Errors", "Missing", "Extra", "Wrong direction")
    for method in ("pc-stable", "p3pc", "peel", "refine"):
        c = sepset.compare(sepset.discover(frame, method), truth)
        print_row(method, c.shd, c.missing, c.extra, c.shd - c.missing - c.extra)


if __name__ == "__main__":
    run_parts(default, unseen, networks, searches, gaps, bootstrap, sachs)
