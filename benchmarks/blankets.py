"""Memory and accuracy of the blanket searches. Their speed is in speed.py and scaling.py.

Run: python benchmarks/blankets.py [wide] [accuracy]
"""

import math

import numpy as np
from common import in_new_process, peak_gigabytes, print_row, run_parts, timed, workload

import sepset

METHODS = ("ipc-mb", "pcmb", "iamb")


def one_wide_run(method, columns):
    """Column 0 has three parents, two children and two spouses; column 8 is a grandchild."""

    def table(width):
        values = np.random.default_rng(0).standard_normal((1000, width))
        for effect, causes in {0: [1, 2, 3], 4: [0, 5], 6: [0, 7], 8: [4]}.items():
            values[:, effect] += 0.6 * values[:, causes].sum(axis=1)
        return values

    sepset.markov_blanket(table(20), 0, method, n_jobs=1)
    before, values = peak_gigabytes(), table(columns)
    blanket, seconds = timed(lambda: sepset.markov_blanket(values, 0, method, n_jobs=1))
    members, truth = set(map(int, blanket.members)), set(range(1, 8))
    memory = (peak_gigabytes() - before) * 1e9 / values.nbytes
    return f"{seconds:.2f}", f"{memory:.2f}", f"{len(members & truth)} of 7", len(members - truth)


def wide():
    """One target, 1,000 rows. Memory is the rise in peak, table included, over the table's own."""
    print_row("Method", "Columns", "CPU s", "Memory", "Members found", "False")
    for method in METHODS:
        for columns in (5_000, 50_000):
            print_row(method, f"{columns:,}", *in_new_process(one_wide_run, method, columns))


def distance(blanket, arcs):
    children = {b for a, b in arcs if a == blanket.target}
    truth = (children | {a for a, b in arcs if b == blanket.target or b in children}) - {blanket.target}
    correct = len(truth & set(blanket.members))
    precision = correct / len(blanket.members) if blanket.members else 1
    return math.hypot(1 - precision, 1 - correct / len(truth))


def accuracy():
    """Alarm: the mean distance over targets and seeds 0 to 9."""
    print_row("Rows", "Options", *METHODS)
    for rows in (500, 1_000, 5_000, 20_000):
        tables = [workload(f"alarm:{rows}", seed) for seed in range(10)]
        for label, options in {
            "textbook, alpha 0.05": {"textbook": True, "alpha": 0.05},
            "default": {},
        }.items():
            distances = [
                [
                    distance(blanket, dag.directed)
                    for frame, dag in tables
                    for blanket in sepset.markov_blankets(frame, method, n_jobs=1, **options).values()
                ]
                for method in METHODS
            ]
            print_row(f"{rows:,}", label, *(f"{np.mean(values):.2f}" for values in distances))


if __name__ == "__main__":
    run_parts(wide, accuracy)
