import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import pandas as pd
import psutil
import pytest
from support import heed_interrupts

import sepset
from sepset.studies.blankets import study as blankets
from sepset.studies.p3pc import oracle
from sepset.studies.p3pc import study as p3pc
from sepset.studies.run import open_run
from sepset.studies.verdict import judge


def test_a_verdict_follows_its_cases():
    cases = [[True, True], [True, False], [False], []]
    verdicts = [judge("claim", each, "evidence").verdict for each in cases]
    assert verdicts == ["holds", "partly holds", "does not hold", "not tested"]


def test_files_do_not_depend_on_the_workers_and_no_run_overwrites_another(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = []
    for n_jobs in (1, 2):
        with open_run("p3pc", None, 5, n_jobs) as run:
            oracle.on_random_dags(run, 1)
        files.append({path.name: path.read_bytes() for path in run.folder.iterdir()})
    assert files[0] == files[1]
    assert "figure1.svg" in files[0]
    assert sorted(os.listdir()) == ["sepset-p3pc-1", "sepset-p3pc-2"]
    with open_run("p3pc", None, 6, 1) as other:
        assert other.seeds(3, "part") != run.seeds(3, "part")
    with pytest.raises(sepset.InputError, match="already holds files"):
        p3pc.reproduce(None, run.folder, True, 0, 1)
    with pytest.raises(sepset.InputError, match="Cannot make the folder"):
        p3pc.reproduce(None, run.folder / "figure1.svg", True, 0, 1)


@pytest.mark.parametrize(
    ("task", "message"), [(partial(sepset.Graph, ["a", "a"]), "repeat"), (partial(os._exit, 1), "died")]
)
def test_a_failure_in_a_worker_reaches_the_caller(tmp_path, task, message):
    with pytest.raises(sepset.InputError, match=message), open_run("p3pc", tmp_path, 0, 2) as run:
        run.measure("stage", [list, task])


@pytest.mark.parametrize(
    ("study", "name", "text", "message"),
    [
        (p3pc, "water.json", '{"nodes": ["a"],\n"arcs": [}', r"water\.json.*line 2"),
        (p3pc, "child.json", '{"nodes": ["a", "b"], "undirected": [["a", "b"]]}', r"child\.json.*not a DAG"),
        (blankets, "alarm.bif", "\n\nvariable a { type discrete [ 2 ] { x }; }", r"alarm\.bif.*line 3"),
    ],
)
def test_a_bad_network_is_refused_before_any_work(tmp_path, study, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(sepset.InputError, match=message):
        study.reproduce(tmp_path, tmp_path / "out", True, 0, 1)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("networks", "seed", "n_jobs", "message"),
    [("absent", 0, 1, "--networks"), (".", -1, 1, "--seed"), (".", 0, 0, "--n-jobs")],
)
def test_bad_options_are_refused(tmp_path, networks, seed, n_jobs, message):
    with pytest.raises(sepset.InputError, match=message):
        blankets.reproduce(tmp_path / networks, tmp_path / "out", True, seed, n_jobs)
    assert not (tmp_path / "out").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_keeps_finished_parts_and_leaves_no_worker(tmp_path):
    names = [f"v{i}" for i in range(20)]
    arcs = [*zip(names, names[1:]), *zip(names[:6], names[2:])]  # noqa: RUF007
    (tmp_path / "child.json").write_text(json.dumps({"nodes": names, "arcs": arcs}))
    (tmp_path / "water.json").write_text(json.dumps({"nodes": names, "arcs": arcs}))
    out = tmp_path / "out"
    arguments = ["reproduce", "p3pc", "--networks", tmp_path, "--out", out, "--n-jobs", "2"]
    line = [sys.executable, "-m", "sepset", *arguments]
    with subprocess.Popen(line, stderr=subprocess.PIPE, preexec_fn=heed_interrupts) as command:
        while not (out / "figure2.svg").exists() and command.poll() is None:
            time.sleep(0.05)
        workers = psutil.Process(command.pid).children()
        command.send_signal(signal.SIGINT)
        errors = command.communicate(timeout=60)[1].decode()  # a live worker would hold the pipe open
    assert command.returncode == 130
    assert errors.endswith("Interrupted.\n")
    assert len(workers) >= 2
    for worker in psutil.wait_procs(workers, timeout=1)[1]:
        with contextlib.suppress(psutil.NoSuchProcess):
            assert worker.status() == psutil.STATUS_ZOMBIE
    assert list(pd.read_csv(out / "table1.csv")["network"]) == ["child"]
    assert "Skipping 'alarm', 'mildew'" in errors
    assert "Skipping 'water': its file has 20 nodes" in errors
