"""Speed, memory and accuracy of the blanket searches.

Run: python benchmarks/blankets.py [peer] [wide] [accuracy] [threads]

All but `wide` read the workloads in ../shared. `peer` needs the extra [benchmarks].
"""

import math
import multiprocessing
import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import sepset

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "shared"))
warnings.simplefilter("ignore", sepset.SepsetWarning)
METHODS = ("ipc-mb", "pcmb", "iamb", "inter-iamb")


def workload(name, seed=0):
    import workloads

    return workloads.make(name, seed)


def least_seconds(clock, function, *arguments, **options):
    times = []
    for _ in range(3):
        started = clock()
        function(*arguments, **options)
        times.append(clock() - started)
    return min(times)


def peer():
    import pybnlearn

    frame, _ = workload("alarm:20000")
    ours = least_seconds(time.process_time, sepset.markov_blankets, frame, "iamb", "g2", 0.01, n_jobs=1)
    theirs = least_seconds(
        time.process_time,
        lambda: [pybnlearn.learn_mb(frame, name, "iamb", test="mi", alpha=0.01) for name in frame],
    )
    print(f"IAMB, all targets of alarm:20000: {ours:.3f} CPU s, bnlearn-port {theirs:.3f}")
    print(f"  {theirs / ours:.1f} times as fast (target: 5)")


def one_wide_run(method, columns):
    """Column 0 has three parents, two children and two spouses; column 8 is a grandchild."""

    def table(width):
        values = np.random.default_rng(0).standard_normal((1000, width))
        for effect, causes in {0: [1, 2, 3], 4: [0, 5], 6: [0, 7], 8: [4]}.items():
            values[:, effect] += 0.6 * values[:, causes].sum(axis=1)
        return values

    def peak():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)

    sepset.markov_blanket(table(20), 0, method, n_jobs=1)
    before, values = peak(), table(columns)
    started = time.process_time()
    members = set(map(int, sepset.markov_blanket(values, 0, method, n_jobs=1).members))
    truth = set(range(1, 8))
    memory = (peak() - before) / values.nbytes
    return time.process_time() - started, memory, len(members & truth), len(members - truth)


def wide():
    print("One target, 1,000 rows. Memory is the rise in peak, table included, over the table (target: 3).")
    for method in ("ipc-mb", "pcmb", "iamb"):
        for columns in (5_000, 50_000):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                seconds, memory, true, false = fresh.submit(one_wide_run, method, columns).result()
            print(
                f"  {method:<7}{columns:7,} columns: {seconds:5.2f} CPU s, memory {memory:.2f} times, "
                f"{true} of 7 members and {false} false"
            )


def distance(blanket, arcs):
    children = {b for a, b in arcs if a == blanket.target}
    truth = (children | {a for a, b in arcs if b == blanket.target or b in children}) - {blanket.target}
    correct = len(truth & set(blanket.members))
    precision = correct / len(blanket.members) if blanket.members else 1
    return math.hypot(1 - precision, 1 - correct / len(truth))


def accuracy():
    print("Alarm: mean distance (and tests) per target, seeds 0 to 9.")
    for rows in (500, 1_000, 5_000, 20_000):
        tables = [workload(f"alarm:{rows}", seed) for seed in range(10)]
        for label, options in {"textbook, 0.05": {"textbook": True, "alpha": 0.05}, "default": {}}.items():
            cells = []
            for method in METHODS[:3]:
                figures = [
                    (distance(blanket, arcs), blanket.cost.tests)
                    for frame, arcs in tables
                    for blanket in sepset.markov_blankets(frame, method, n_jobs=1, **options).values()
                ]
                cells.append("{} {:.2f} ({:,.0f})".format(method, *np.mean(figures, axis=0)))
            print(f"  {rows:6,} rows, {label:<15}", "   ".join(cells))


def threads():
    print("All targets: wall seconds on one thread and on two (target: 1.6 times, above a second).")
    for name in ("andes:20000", "alarm:1000000", "linear-1000-4:2000"):
        frame, _ = workload(name)
        for method in METHODS[:3]:
            one, two = (
                least_seconds(time.perf_counter, sepset.markov_blankets, frame, method, n_jobs=n)
                for n in (1, 2)
            )
            print(f"  {name:<20}{method:<8}{one:6.2f}{two:6.2f}   {one / two:.2f} times")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peer, wide, accuracy, threads)}
    for name in sys.argv[1:] or parts:
        parts[name]()
