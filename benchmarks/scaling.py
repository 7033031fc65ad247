"""How time and memory grow with rows, columns, threads and workers; and start-up.

Run when quiet: python benchmarks/scaling.py [PART ...] [--beside CHECKOUT]. The last line names the parts.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import pairwise

import numpy as np
from common import (
    ROOT,
    available,
    in_new_process,
    path_option,
    peak_gigabytes,
    print_row,
    run_parts,
    timed,
    workload,
)

import sepset

BESIDE = path_option("--beside")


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


def busiest_arrow(dag):
    """A cause and an outcome, which has as many ancestors as any."""
    outcome = max(sorted(dag.nodes), key=lambda name: len(dag.ancestors(name)))
    return min(dag.parents(outcome)), outcome


def seconds_of_questions(frame, dag):
    jobs = (
        lambda: sepset.discover(frame, n_jobs=1),
        lambda: sepset.effect(frame, *busiest_arrow(dag), graph=dag, n_jobs=1),
        lambda: sepset.validate(frame, dag, n_jobs=1),
    )
    return np.array([timed(job, budget=0.5)[1] for job in jobs])


def rows():
    """Ten times the rows, as a factor on the CPU time of the default search, `effect` and `validate`."""
    print_row("Table", "Gaps", "Rows", "discover", "effect", "validate")
    for kind, gaps in (("linear-30-4", 0), ("additive-20-3", 0), ("mixed-30-3", 0.05), ("alarm", 0)):
        for name in available([f"{kind}:200000"]):
            frame, dag = workload(name)
            frame = frame.mask(np.random.default_rng(0).random(frame.shape) < gaps)
            seconds_of_questions(frame[:500], dag)  # compiles the kernels, or loads them
            seconds = {count: seconds_of_questions(frame[:count], dag) for count in (2000, 20_000, 200_000)}
            for few, many in pairwise(seconds):
                ratios = (f"{ratio:.1f}" for ratio in seconds[many] / seconds[few])
                print_row(kind, f"{gaps:.0%}", f"{few:,} to {many:,}", *ratios)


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


def speed_up(job):
    """Of `job(n_jobs=...)`, on the clock: one thread's seconds, and the gain on two with its range."""

    def seconds(n_jobs):
        return timed(partial(job, n_jobs=n_jobs), time.perf_counter, 1)[1]

    one, two = np.array([(seconds(1), seconds(2)) for _ in range(3)]).T
    least, median, most = (f"{ratio:.2f}" for ratio in np.sort(one / two))
    return f"{np.median(one):.1f}", median, f"{least} to {most}"


def cores():
    """The default search on 20,000 rows, and `drivers`. It takes about two minutes."""
    print_row("Workload", "Job", "One thread, s", "Speed-up on two", "Its range")
    for name in available(["linear-30-4:20000", "additive-20-3:20000", "mixed-30-3:20000", "alarm:20000"]):
        frame, dag = workload(name)
        result = sepset.discover(frame)  # compiles the kernels, or loads them
        print_row(name, "discover", *speed_up(partial(sepset.discover, frame)))
        if name.startswith(("linear", "mixed")):
            outcome = max(frame.select_dtypes("float"), key=lambda column: len(dag.ancestors(column)))
            print_row(name, "drivers", *speed_up(partial(result.drivers, outcome)))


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
        print_row(name, method, *speed_up(partial(search, frame, method, **options)))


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


def command_seconds(arguments, checkout, cache):
    """The CPU seconds of a new Python process, with this checkout's `sepset`."""

    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    env = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": str(checkout / "src")}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    before = spent()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=env)
    return spent() - before


def startup_seconds(checkout):
    with tempfile.TemporaryDirectory() as cache:
        saved = os.path.join(cache, "shop.json")
        shop = ROOT / "examples/shop.csv"
        discover = ["-m", "sepset", "discover", shop]
        seconds = {"discover, the first time": command_seconds(discover, checkout, cache)}
        save = "import sepset, sys; sepset.discover(sys.argv[1]).save(sys.argv[2])"
        command_seconds(["-c", save, shop, saved], checkout, cache)
        for name, arguments in (
            ("discover, later", discover),
            ("--help", ["-m", "sepset", "--help"]),
            ("sepset.load", ["-c", "import sepset, sys; sepset.load(sys.argv[1])", saved]),
        ):
            seconds[name] = min(command_seconds(arguments, checkout, cache) for _ in range(3))
    return seconds


def startup():
    """The README's first command, the help, and opening a saved result."""
    ours = startup_seconds(ROOT)
    others = startup_seconds(BESIDE) if BESIDE else dict.fromkeys(ours, np.nan)
    print_row("Command", "CPU s", "The other checkout", "Ratio")
    for name in ours:
        print_row(name, f"{ours[name]:.2f}", f"{others[name]:.2f}", f"{ours[name] / others[name]:.2f}")


if __name__ == "__main__":
    run_parts(size, rows, widest, messy, cores, threads, cluster, startup)
