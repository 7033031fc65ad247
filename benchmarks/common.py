"""What the benchmarks share: the reference workloads, clocks, and a fresh process to measure memory in."""

import multiprocessing
import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import sepset

SHARED = Path(__file__).resolve().parents[2] / "shared"
sys.path.insert(0, str(SHARED))
warnings.simplefilter("ignore", sepset.SepsetWarning)


def workload(name, seed=0):
    """A table of ../shared/workloads.py, and its true DAG."""
    import workloads

    frame, arcs = workloads.make(name, seed)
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


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def run_parts(*parts):
    """Run the parts named on the command line, or all."""
    named = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or named:
        if name not in named:
            sys.exit(f"Unknown part {name!r}. Choose from: {', '.join(named)}.")
        print(f"\n{name}")
        named[name]()
