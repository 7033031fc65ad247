"""How time and memory grow with rows, columns, threads and workers; and start-up.

Run when quiet: python benchmarks/scaling.py [size] [rows] [widest] [messy] [threads] [cluster] [startup]
"""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np
from common import (
    ROOT,
    SHARED,
    available,
    in_new_process,
    peak_gigabytes,
    print_row,
    run_parts,
    timed,
    workload,
)

import sepset


def measure(name, method):
    frame, dag = workload(name)
    sepset.discover(frame.iloc[:500, :20], method)  # compiles the kernels, or loads them
    result, seconds = timed(lambda: sepset.discover(frame, method, n_jobs=1, bootstrap=0))
    return (
        f"{seconds:.2f}",
        f"{peak_gigabytes():.2f}",
        f"{result.cost.tests:,}",
        sepset.compare(result, dag).shd,
    )


def size():
    print_row("Workload", "Method", "CPU s", "GB", "Tests", "Errors")
    for name in available(["linear-200-2:100000", "linear-2000-2:10000", "alarm:500000"]):
        for method in ("pc-stable", "refine"):
            print_row(name, method, *in_new_process(measure, name, method))


def rows():
    """Ten times the rows, as a factor on the default search's CPU time."""
    print_row("Table", "Gaps", "2,000 to 20,000", "20,000 to 200,000")
    for name in available(["linear-50-4:200000", "mixed-30-3:200000", "worded-30-4:200000", "alarm:200000"]):
        frame = workload(name)[0]
        for gaps in (0, 0.05):
            holed = frame.mask(np.random.default_rng(0).random(frame.shape) < gaps)
            sepset.discover(holed[:2000], bootstrap=0)
            seconds = np.array(
                [
                    timed(lambda part=holed[:count]: sepset.discover(part, n_jobs=1, bootstrap=0))[1]
                    for count in (2000, 20_000, 200_000)
                ]
            )
            print_row(
                name.partition(":")[0],
                f"{gaps:.0%}",
                *(f"{ratio:.1f}" for ratio in seconds[1:] / seconds[:-1]),
            )


def widest():
    print_row(
        "linear-20000-2:1000", "pc-stable", *in_new_process(measure, "linear-20000-2:1000", "pc-stable")
    )


def measure_messy(rows):
    frame, dag = workload(f"mixed-48-3:{rows}")
    rng = np.random.default_rng(0)
    for name in frame:
        frame[name] = frame[name].mask(rng.random(rows) < 0.05)
    frame["customer"], frame["order"] = [f"c{i}" for i in range(rows)], [f"o-{i * 7}" for i in range(rows)]
    sepset.discover(frame[:1000])
    result, seconds = timed(lambda: sepset.discover(frame, n_jobs=1))
    return f"{seconds:.1f}", f"{peak_gigabytes():.2f}", sepset.compare(result, dag).shd


def messy():
    """50 mixed columns, two of them text identifiers, with 5% of the other cells missing."""
    print_row("Rows", "CPU s", "GB", "Errors")
    for rows in (50_000, 500_000):
        print_row(f"{rows:,}", *in_new_process(measure_messy, rows))


def threads():
    jobs = [
        ("linear-5000-2:1000", "pc-stable", {"alpha": 0.01}),
        ("linear-5000-2:1000", "p3pc", {}),
        ("linear-2000-6:10000", "pc-stable", {}),
        ("linear-2000-6:10000", "p3pc", {}),
        ("andes:200000", "pc-stable", {}),
        ("andes:200000", "p3pc", {}),
        ("linear-1000-4:2000", "refine", {}),
        ("linear-50-8:5000", "refine", {}),
        ("andes:20000", "refine", {}),
        ("andes:20000", "ipc-mb", {}),
        ("andes:50000", "iamb", {}),
        ("linear-2000-3:2000", "ipc-mb", {}),
        ("linear-2000-3:2000", "pcmb", {}),
    ]
    print_row("Workload", "Method", "One thread, s", "Speed-up on two", "Its range")
    for name, method, options in jobs:
        if not list(available([name])):
            continue
        frame = workload(name)[0]
        search = sepset.markov_blankets if method in ("ipc-mb", "pcmb", "iamb") else sepset.discover
        search(frame.iloc[:500, :20], method)

        def run(n_jobs, search=search, frame=frame, method=method, options=options):
            return timed(lambda: search(frame, method, n_jobs=n_jobs, **options), time.perf_counter, 1)[1]

        one, two = np.array([(run(1), run(2)) for _ in range(3)]).T
        least, median, most = (f"{ratio:.2f}" for ratio in np.sort(one / two))
        print_row(name, method, f"{np.median(one):.1f}", median, f"{least} to {most}")


def cluster():
    from distributed import Client, LocalCluster

    print_row("Workload", "Test", "One thread, s", "One worker, s", "Two workers, s", "Speed-up")
    for name, test in (("additive-16-3:700", "kci"), ("linear-100-4:5000", "fisher-z")):
        frame = workload(name)[0]

        def run(client, frame=frame, test=test):
            sepset.discover(frame.iloc[:100, :6], "pc-stable", test, client=client)
            return timed(
                lambda: sepset.discover(frame, "pc-stable", test, n_jobs=1, client=client), time.perf_counter
            )[1]

        seconds = [run(None)]
        for workers in (1, 2):
            options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
            with LocalCluster(n_workers=workers, **options) as local, Client(local) as client:
                seconds.append(run(client))
        print_row(name, test, *(f"{value:.2f}" for value in seconds), f"{seconds[1] / seconds[2]:.2f}")


def startup():
    """The command on Sachs's table, or on the shop's without --data."""
    table = SHARED / "data/real/sachs.2005.continuous.txt"
    command = [
        sys.executable,
        "-m",
        "sepset",
        "discover",
        table if table.exists() else ROOT / "examples/shop.csv",
    ]
    print_row("Method", "Kernels", "Seconds")
    for method in ("auto", "pc-stable"):
        with tempfile.TemporaryDirectory() as cache:

            def seconds(source, cache=cache, method=method):
                env = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": str(source)}
                env.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
                started = time.perf_counter()
                subprocess.run([*command, "--method", method], check=True, capture_output=True, env=env)
                return time.perf_counter() - started

            cold, *warm = ([seconds(source) for source in (ROOT / "src",)] for _ in range(8))
        print_row(method, "to compile", *(f"{value:.1f}" for value in cold))
        print_row(method, "cached", *(f"{value:.2f}" for value in np.min(warm, axis=0)))


if __name__ == "__main__":
    run_parts(size, rows, widest, messy, threads, cluster, startup)
