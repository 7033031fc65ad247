"""sepset beside the fastest peer, on one thread, in one run.

Run, with the extra [benchmarks]: python benchmarks/speed.py [peers] [questionnaire]
"""

import os

for library in ("OMP", "OPENBLAS", "MKL", "RAYON", "NUMBA"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
from common import available, in_new_process, peak_gigabytes, print_row, run_parts, timed, workload  # noqa: E402

import sepset  # noqa: E402

# The workload, the job, the fastest peer, and how many times faster we must be.
TARGETS = [
    ("linear-100-4:5000", "pc-stable", "andrey-core", 10),
    ("linear-1000-4:2000", "pc-stable", "andrey-core", 25),
    ("linear-5000-2:1000", "pc-stable", "andrey-core", 50),
    ("alarm:20000", "pc-stable", "bnlearn-port", 15),
    ("alarm:1000000", "pc-stable", "bnlearn-port", 50),
    ("andes:20000", "pc-stable", "andrey-core", 40),
    ("alarm:20000", "iamb", "bnlearn-port", 20),
    ("linear-100-4:5000", "refine", "flopsearch", 1),
    ("linear-1000-4:2000", "refine", "flopsearch", 5),
]


def ours(name, job):
    frame, dag = workload(name)
    test = "fisher-z" if name.startswith("linear") else "g2"

    def run(table):
        if job == "iamb":
            return sepset.markov_blankets(table, "iamb", test, alpha=0.01, n_jobs=1)
        options = {"bootstrap": 0} if job == "refine" else {"test": test, "alpha": 0.01}
        return sepset.discover(table, job, n_jobs=1, **options)

    run(frame.iloc[:500, :20])  # compiles the kernels, or loads them
    result, seconds = timed(lambda: run(frame), budget=6)
    return seconds, peak_gigabytes(), sepset.compare(result, dag).shd if job == "refine" else None


def theirs(name, job, peer):
    frame, dag = workload(name)
    if peer == "bnlearn-port":
        import pybnlearn

        if job == "iamb":
            seconds = timed(
                lambda: [pybnlearn.learn_mb(frame, c, "iamb", test="mi", alpha=0.01) for c in frame]
            )[1]
        else:
            seconds = timed(lambda: pybnlearn.pc_stable(frame, test="mi", alpha=0.01))[1]
        return seconds, peak_gigabytes(), None
    linear = name.startswith("linear")
    values = (frame if linear else frame.apply(lambda column: column.astype("category").cat.codes)).to_numpy()
    if peer == "andrey-core":
        import andrey

        seconds = timed(lambda: andrey.pc(values, alpha=0.01, indep_test="fisherz" if linear else "gsq"))[1]
        return seconds, peak_gigabytes(), None
    import flopsearch

    matrix, seconds = timed(lambda: flopsearch.flop(values, 2.0, restarts=0))
    directed, undirected = (frame.columns.to_numpy()[np.argwhere(matrix == mark)] for mark in (1, 2))
    return (
        seconds,
        peak_gigabytes(),
        sepset.compare(sepset.Graph(frame.columns, directed, undirected), dag).shd,
    )


def peers():
    print_row("Workload", "Job", "Peer", "Its CPU s", "Our CPU s", "Ratio", "Target", "Its GB", "Our GB")
    for name, job, peer, target in TARGETS:
        if not list(available([name])):
            continue
        # A shared machine's speed drifts, so the two take turns, and each keeps its best.
        turns = [(in_new_process(theirs, name, job, peer), in_new_process(ours, name, job)) for _ in range(3)]
        (peer_seconds, peer_memory, peer_errors), (seconds, memory, errors) = map(min, zip(*turns))
        figures = f"{peer_seconds:.3g}", f"{seconds:.3g}", f"{peer_seconds / seconds:.1f}", target
        print_row(name, job, peer, *figures, f"{peer_memory:.2f}", f"{memory:.2f}")
        if errors is not None:
            print(f"Errors: {errors} for sepset, {peer_errors} for {peer}.")


def searched(tables, bootstrap):
    """Each table's CPU seconds and errors."""
    figures = []
    for frame, arcs in tables:

        def run(frame=frame):
            return sepset.discover(frame, n_jobs=1, bootstrap=bootstrap)

        run(frame.iloc[:2000, :30])
        result, seconds = timed(run)
        figures.append(
            (seconds, sepset.compare(result, sepset.Graph(frame.columns, arcs)).shd if arcs else np.nan)
        )
    return figures


def questionnaire():
    """25 items and 3,000 rows, with 2% of the cells missing."""
    for name in ("likert-25-4:3000", "worded-25-4:3000"):
        frame, dag = workload(name)
        frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.02)
        seconds, errors = searched([(frame, dag.directed)], 0)[0]
        print_row(name, f"{seconds:.2f} CPU s", f"{errors} errors")


if __name__ == "__main__":
    run_parts(peers, questionnaire)
