"""What the benchmarks share: workloads, clocks, and a fresh process for measuring.

Every benchmark takes `--data FOLDER`, which docs/measured/accuracy.md describes. Without it, and without
a folder `shared` beside the project, only random graphs run.
"""

import multiprocessing
import os
import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from workloads import tables
from workloads.data import data_folder

import sepset

ROOT = Path(__file__).resolve().parents[1]


def path_option(flag):
    """The path that follows this flag on the command line, from which both are removed; or None."""
    if flag not in sys.argv[:-1]:
        return None
    at = sys.argv.index(flag)
    path = Path(sys.argv[at + 1]).resolve(strict=True)
    del sys.argv[at : at + 2]
    return path


if folder := path_option("--data"):
    os.environ["SEPSET_BENCHMARK_DATA"] = str(folder)
warnings.simplefilter("ignore", sepset.SepsetWarning)


def available(names):
    """The workloads, of these, that can be made. A name without a colon is a real table's."""
    for name in names:
        if tables.can_make(name) if ":" in name else (data_folder() / "known").exists():
            yield name
        else:
            print(f"Skipped, for want of --data: {name}")


def workload(name, seed=0):
    """A table and its true DAG, or None for a real table."""
    if ":" not in name:
        from workloads import real  # only now, since it reads where the data are

        return real.make(name)[0], None
    frame, arcs = tables.make(name, seed)
    return frame, sepset.Graph(frame.columns, arcs)


def timed(job, clock=time.process_time, budget=3.0):
    """The job's outcome and its least time, over up to seven runs that fit in `budget` seconds."""
    times = []
    while len(times) < 7 and sum(times) < budget:
        started = clock()
        outcome = job()
        times.append(clock() - started)
    return outcome, min(times)


def peak_gigabytes():
    # ru_maxrss would include the parent's peak on Linux, since it survives exec.
    status = Path("/proc/self/status")
    if not status.exists():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9
    return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def in_new_process(function, *arguments, checkout=None):
    """With the path of another `checkout` of the project, `sepset` there is that checkout's."""
    before = list(sys.path)
    if checkout:
        sys.path.insert(0, str(Path(checkout, "src").resolve(strict=True)))
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(function, *arguments).result()
    finally:
        sys.path[:] = before


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def run_parts(*parts):
    """Run the parts named on the command line, or all."""
    named = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or named:
        if name not in named:
            sys.exit(f"Unknown part {name!r}. Choose from: {', '.join(named)}.")
        print(f"\n{name}")
        try:
            named[name]()
        except (FileNotFoundError, ModuleNotFoundError) as error:
            print(f"Skipped: {error}. It needs --data FOLDER, or the extra [benchmarks].")
