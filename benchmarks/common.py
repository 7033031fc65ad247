"""What the benchmarks share: workloads, the baseline release, clocks, and a fresh process for measuring.

Every benchmark takes `--data FOLDER`, which docs/accuracy.md describes. Without one, only random graphs run.
"""

import io
import multiprocessing
import os
import re
import resource
import subprocess
import sys
import tarfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import sepset

ROOT = Path(__file__).resolve().parents[1]
BASELINE = "bd11848"  # the first release
if "--data" in sys.argv[:-1]:
    at = sys.argv.index("--data")
    os.environ["SEPSET_BENCHMARK_DATA"] = str(Path(sys.argv[at + 1]).resolve(strict=True))
    del sys.argv[at : at + 2]
SHARED = Path(os.environ.get("SEPSET_BENCHMARK_DATA", ROOT.parent / "shared"))
sys.path.insert(0, str(SHARED))
warnings.simplefilter("ignore", sepset.SepsetWarning)

_RANDOM = re.compile(r"([a-z]+)-(\d+)-(\d+)")
_KINDS = {"additive": "nonlinear", "mixed": "mixed"}
_ANSWERS = {"likert": [5], "worded": [5], "binary": [2], "survey": [0, 2, 5, 7]}  # levels; 0 is a number


def has_generator(module):
    """Whether the data folder has this module, from which the manual's tables were drawn."""
    return (SHARED / f"{module}.py").exists()


def available(names):
    """The workloads, of these, that can be made. A name without a colon is a real table's."""
    for name in names:
        kind = name.partition(":")[0]
        own = _RANDOM.fullmatch(kind) or any(SHARED.glob(f"data/networks/{kind}.bif*"))
        if own or has_generator("workloads" if ":" in name else "real"):
            yield name
        else:
            print(f"Skipped, for want of --data: {name}")


def workload(name, seed=0):
    """A table and its true DAG, or None for a real table."""
    if ":" not in name:
        import real

        return real.make(name)[0], None
    if has_generator("workloads"):
        import workloads

        frame, arcs = workloads.make(name, seed)
        return frame, sepset.Graph(frame.columns, arcs)
    kind, rows = name.split(":")
    if not (match := _RANDOM.fullmatch(kind)):
        network = sepset.simulate.read_network(next(SHARED.glob(f"data/networks/{kind}.bif*")))
        return sepset.simulate.sample(network, int(rows), seed=seed), network.graph
    dag = sepset.simulate.random_dag(int(match[2]), degree=int(match[3]), seed=seed)
    if match[1] in _ANSWERS:
        return _answers(match[1], dag, int(rows), np.random.default_rng(seed)), dag
    return sepset.simulate.sample(dag, int(rows), kind=_KINDS.get(match[1], "linear"), seed=seed), dag


def _answers(family, dag, rows, rng):
    import pandas as pd

    scores, columns = {}, {}
    for name in dag.nodes:
        weights = {cause: rng.uniform(0.3, 1) * rng.choice([-1, 1]) for cause in dag.parents(name)}
        columns[name] = score = rng.normal(size=rows) + sum(w * scores[cause] for cause, w in weights.items())
        if levels := rng.choice(_ANSWERS[family]):
            shares = (np.arange(1, levels) + rng.uniform(-0.3, 0.3, levels - 1)) / levels
            score = np.digitize(score, np.quantile(score, shares))
            columns[name] = score if family == "likert" else rng.permutation(list("abcdefg"))[score]
        scores[name] = (score - score.mean()) / score.std()
    return pd.DataFrame(columns)[sorted(columns)]


def baseline_source():
    """A folder with the first release, taken from the repository's history."""
    folder = ROOT / "build" / BASELINE
    if not (folder / "src").exists():
        archive = subprocess.run(
            ["git", "-C", ROOT, "archive", BASELINE, "src"], capture_output=True, check=True
        )
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
    return str(folder / "src")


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


def in_new_process(function, *arguments, baseline=False):
    """With `baseline`, `sepset` there is the first release."""
    before = list(sys.path)
    sys.path[:0] = [baseline_source()] if baseline else []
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
