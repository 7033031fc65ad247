"""Helpers that the tests share."""

import itertools
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sepset

ROOT = Path(__file__).resolve().parents[1]


def shared(*parts):
    """A path under the reference folder beside the project; skips the test where it is absent."""
    path = ROOT.parent.joinpath("shared", *parts)
    if not path.exists():
        pytest.skip(f"needs the reference file ../shared/{'/'.join(parts)}")
    return path


def random_dag(seed, least=2, most=9):
    """A seeded DAG, anywhere from sparse to dense, whose node order hides its arrows."""
    rng = np.random.default_rng(seed)
    names = [f"v{i}" for i in range(rng.integers(least, most + 1))]
    density = rng.uniform(0.1, 0.8)
    pairs = itertools.combinations(rng.permutation(names).tolist(), 2)
    return sepset.Graph(names, [pair for pair in pairs if rng.random() < density])


def run_command(*arguments, **options):
    """Run `sepset` in a new process."""
    command = [sys.executable, "-m", "sepset", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, check=False, **options)


def edges_of(graph):
    """The skeleton, as unordered pairs."""
    return {frozenset(pair) for pair in (*graph.directed, *graph.undirected)}


def sampled(kind, seed, nodes=10, rows=1000, degree=2.5):
    """A simulated table, and the DAG behind it."""
    dag = sepset.simulate.random_dag(nodes, degree=degree, seed=seed)
    return sepset.simulate.sample(dag, rows, kind=kind, seed=seed), dag


def with_gaps(frame, share, seed=0):
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < share)


def saved(result):
    """The saved form, less the time that the run took."""
    form = json.loads(result.to_json())
    del form["cost"]["seconds"]
    return form


def heed_interrupts():
    """For a child process. A background job ignores SIGINT, and the child would inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
