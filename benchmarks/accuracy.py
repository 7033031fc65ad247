"""Errors, as the structural Hamming distance between CPDAGs.

Run: python benchmarks/accuracy.py [PART ...], a part being any function that the last line names.
"""

import functools

import numpy as np
from common import available, print_row, run_parts, timed, workload
from workloads import real

import sepset

# The fewest errors of PC, Tabu, FLOP and BOSS: means over seeds 0 to 2, as recorded.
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
    return sepset.compare(sepset.discover(frame, bootstrap=0, **options), dag).shd


def mean_errors(name, seeds):
    return np.mean([errors(*workload(name, seed)) for seed in seeds])


def default():
    """The second seeds played no part in choosing any setting."""
    print_row("Workload", "Best peer", "sepset", "sepset, seeds 1001 to 1003")
    totals = np.zeros(3)
    for name in available(BEST_PEER):
        totals += (
            row := (BEST_PEER[name], mean_errors(name, range(3)), mean_errors(name, range(1001, 1004)))
        )
        print_row(name, *(f"{value:.1f}" for value in row))
    print_row("Total", *(f"{value:.0f}" for value in totals))


def surveys():
    print_row("Workload", "pc-stable", "refine", "refine, seeds 1001 to 1003")
    totals = np.zeros(3)
    for name in (
        "likert-30-4:1000",
        "worded-30-4:1000",
        "likert-20-3:300",
        "binary-30-5:2000",
        "survey-30-4:1000",
    ):
        by_tests = np.mean([errors(*workload(name, seed), method="pc-stable") for seed in range(3)])
        totals += (row := (by_tests, mean_errors(name, range(3)), mean_errors(name, range(1001, 1004))))
        print_row(name, *(f"{value:.1f}" for value in row))
    print_row("Total", *(f"{value:.0f}" for value in totals))


def tiered():
    """CPU seconds on real tables, with no options and one thread, and how many keep a floor."""
    print_row("Table", "Rows", "Columns", "CPU s", "Floor")
    for name in available(real.TIERED):
        frame, _ = real.make(name)
        result, seconds = timed(functools.partial(sepset.discover, frame, n_jobs=1))
        print_row(name, *frame.shape, f"{seconds:.1f}", result.min_effect)


def known():
    """Real tables with a published graph. An undecided edge is half an error."""
    print_row("Table", "No edges", "pc-stable", "flexible=False", "Default")
    totals = np.zeros(4)
    for name in available(real.GRAPHS):
        frame, truth = real.make(name)
        options = {"method": "pc-stable"}, {"flexible": False}, {}
        graphs = [sepset.Graph(frame), *(sepset.discover(frame, bootstrap=0, **o).graph for o in options)]
        totals += (row := [real.score(graph.directed, graph.undirected, truth)["errors"] for graph in graphs])
        print_row(name, *row)
    print_row("Total", *totals)


def networks():
    """The discrete networks outside the table above."""
    print_row("Workload", "pc-stable", "refine")
    totals = np.zeros(2)
    for name in available(
        f"{kind}:5000" for kind in ("asia", "sachs", "water", "mildew", "barley", "andes", "pigs")
    ):
        tables = [workload(name, seed) for seed in range(1 if "pigs" in name else 3)]
        depth = {"max_depth": 3} if "pigs" in name else {}  # a hub there has 41 neighbours
        row = np.mean([(errors(*t, method="pc-stable", **depth), errors(*t)) for t in tables], axis=0)
        totals += row
        print_row(name, *(f"{value:.1f}" for value in row))
    print_row("Total", *(f"{value:.1f}" for value in totals))


def searches():
    """The searches by tests: errors, missed edges and tests, summed over seeds."""
    methods = ("pc-stable", "p3pc", "peel")
    print_row("Workload", "Seeds", *methods)
    for name in available(["linear-100-4:5000", "alarm:5000", "mixed-30-3:2000", "linear-30-3:150"]):
        seeds = 10 if name.endswith(":150") else 3
        sums = np.zeros((len(methods), 3), int)
        for frame, dag in (workload(name, seed) for seed in range(seeds)):
            for row, method in zip(sums, methods):
                result = sepset.discover(frame, method)
                comparison = sepset.compare(result, dag)
                row += comparison.shd, comparison.missing, result.cost.tests
        print_row(name, seeds, *(f"{shd} / {missed} / {tests:,}" for shd, missed, tests in sums))


def gaps():
    print_row("Workload", "Complete", "10% of cells missing", "Half the rows")
    for name in available(["linear-50-2:1000", "alarm:5000", "mixed-30-3:2000", "additive-30-3:2000"]):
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
        for name in available(
            ["linear-30-3:200", "mixed-30-3:500", "alarm:1000", "insurance:1000", "ecoli70:300"]
        ):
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


if __name__ == "__main__":
    run_parts(default, surveys, networks, searches, gaps, bootstrap, tiered, known)
