"""sepset beside the fastest peer, on one thread, in one run. Needs the extra [benchmarks].

Run: python benchmarks/speed.py [WORKLOAD ...]
"""

import os
import sys

for library in ("OMP", "OPENBLAS", "MKL", "RAYON", "NUMBA"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
from common import in_new_process, peak_gigabytes, print_row, timed, workload  # noqa: E402

import sepset  # noqa: E402

# The workload, the job, the fastest peer, and how many times faster we must be.
TARGETS = [
    ("linear-100-4:5000", "pc-stable", "andrey-core", 5),
    ("linear-1000-4:2000", "pc-stable", "andrey-core", 10),
    ("linear-5000-2:1000", "pc-stable", "andrey-core", 20),
    ("alarm:20000", "pc-stable", "bnlearn-port", 8),
    ("alarm:1000000", "pc-stable", "bnlearn-port", 20),
    ("andes:20000", "pc-stable", "andrey-core", 20),
    ("alarm:20000", "iamb", "bnlearn-port", 5),
    ("linear-1000-4:2000", "refine", "flopsearch", 5),
]


def ours(name, job):
    frame, dag = workload(name)
    test = "fisher-z" if name.startswith("linear") else "g2"

    def run(table):
        if job == "iamb":
            return sepset.markov_blankets(table, "iamb", test, alpha=0.01, n_jobs=1)
        return sepset.discover(
            table, job, n_jobs=1, **({} if job == "refine" else {"test": test, "alpha": 0.01})
        )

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
    values = (frame if linear else frame.apply(lambda column: column.cat.codes)).to_numpy()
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


if __name__ == "__main__":
    print_row("Workload", "Job", "Peer", "Its CPU s", "Our CPU s", "Ratio", "Target", "Its GB", "Our GB")
    for name, job, peer, target in TARGETS:
        if sys.argv[1:] and name not in sys.argv[1:]:
            continue
        peer_seconds, peer_memory, peer_errors = in_new_process(theirs, name, job, peer)
        seconds, memory, errors = in_new_process(ours, name, job)
        figures = f"{peer_seconds:.3g}", f"{seconds:.3g}", f"{peer_seconds / seconds:.1f}", target
        print_row(name, job, peer, *figures, f"{peer_memory:.2f}", f"{memory:.2f}")
        if errors is not None:
            print(f"Errors: {errors} for sepset, {peer_errors} for {peer}.")
