"""A real cluster of two worker processes gives what threads give."""

import os
import socket
import sys
import threading
import time
from types import SimpleNamespace

import pytest
from support import ROOT, random_dag, run_command, sampled, saved, with_gaps

import sepset
from sepset.parallel.opening import open_pool

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.mark.parametrize("kind", ["linear", "mixed", "categorical", "oracle"])
@pytest.mark.parametrize("method", ["pc", "pc-stable", "p3pc", "peel", "auto"])
def test_every_search_and_the_bootstrap(client, method, kind):
    data = random_dag(3, least=6, most=6) if kind == "oracle" else sampled(kind, 0, nodes=6)[0]
    data = with_gaps(data, 0.03) if kind in ("mixed", "categorical") else data
    options = {"method": method, "bootstrap": 0 if kind == "oracle" else 2}
    on_threads = sepset.discover(data, **options)
    assert saved(sepset.discover(data, client=client, **options)) == saved(on_threads)


def test_work_runs_on_the_workers_and_leaves_nothing_behind(client, tmp_path):
    def test(x, y, z):
        (tmp_path / str(os.getpid())).touch()
        return 0.0

    sepset.discover(sampled("linear", 0, nodes=6)[0], "pc-stable", test, client=client)
    assert {int(path.name) for path in tmp_path.iterdir()} == set(client.run(os.getpid).values())
    held = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert not [name for names in held.values() for name in names if name.startswith("sepset")]


@pytest.mark.parametrize("search", ["graph", "bootstrap", "blankets"])
def test_a_worker_killed_in_mid_run_changes_nothing(client, tmp_path, search):
    main = os.getpid()

    def test(x, y, z):
        import numpy as np

        if z.shape[1] and os.getpid() != main:
            try:
                (tmp_path / "killed").touch(exist_ok=False)
                os.kill(os.getpid(), 9)
            except FileExistsError:
                pass
        precision = np.linalg.inv(np.corrcoef(np.column_stack([x, y, z]).T))
        return float(np.exp(-len(x) * precision[0, 1] ** 2 / (precision[0, 0] * precision[1, 1]) / 2))

    def run(**options):
        frame = sampled("linear", 1, nodes=7)[0]
        if search == "blankets":
            return {
                name: b.members for name, b in sepset.markov_blankets(frame, test=test, **options).items()
            }
        return saved(
            sepset.discover(frame, "pc-stable", test, bootstrap=4 * (search == "bootstrap"), **options)
        )

    assert run(client=client) == run()
    assert (tmp_path / "killed").exists()
    client.wait_for_workers(2)


def test_an_error_on_a_worker_reaches_the_user(client):
    with pytest.raises(sepset.InputError, match="must return a p-value"):
        sepset.discover(sampled("linear", 0)[0], "pc", lambda x, y, z: -1, client=client)


def test_the_command_takes_a_scheduler(client):
    table = ROOT / "examples" / "shop.csv"
    done = run_command("discover", table, "--scheduler", client.scheduler.address)
    assert done.stdout.split("Next,")[0] == str(sepset.discover(table)).split("Next,")[0]


def test_an_unreachable_scheduler_is_a_clear_error():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        done = run_command("discover", ROOT / "examples" / "shop.csv", "--scheduler", address)
    assert done.returncode == 2
    assert f"error: No Dask scheduler answers at {address!r}" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("stand_in", "message"),
    [(None, "no working sepset"), (SimpleNamespace(__file__=__file__, __version__="0.0"), "sepset 0.0")],
)
def test_a_worker_without_this_release_is_named(client, stand_in, message):
    def swap(module, dask_worker):
        dask_worker.real_sepset = sys.modules.pop("sepset", None)
        sys.modules["sepset"] = module

    def restore(dask_worker):
        del sys.modules["sepset"]
        if dask_worker.real_sepset:
            sys.modules["sepset"] = dask_worker.real_sepset

    address = min(client.nthreads())
    client.run(swap, stand_in, workers=[address])
    try:
        with pytest.raises(sepset.InputError, match=f"{address} has {message}.*Install this release"):
            sepset.discover(sampled("linear", 0)[0], "pc", client=client)
    finally:
        client.run(restore, workers=[address])


@pytest.mark.parametrize(
    ("lost", "message"), [("workers", "lost all its workers"), ("scheduler", "scheduler is gone")]
)
def test_a_lost_cluster_ends_the_run(monkeypatch, tmp_path, lost, message):
    monkeypatch.setattr("sepset.parallel.cluster._RESTART_SECONDS", 0)

    def work(path, _):
        path.touch()
        while path.exists():
            time.sleep(0.05)

    options = {
        "n_workers": 1,
        "processes": False,
        "host": "127.0.0.1",
        "protocol": "tcp://",
        "dashboard_address": "127.0.0.1:0",
    }
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        distributed.LocalCluster(**options) as cluster,
        distributed.Client(cluster.scheduler_address, timeout=2) as own,
    ):

        def end():
            while not (tmp_path / "begun").exists():
                time.sleep(0.05)
            if lost == "workers":
                cluster.sync(cluster.workers[0].close, executor_wait=False)
            else:
                cluster.sync(cluster.scheduler.close)

        threading.Thread(target=end, daemon=True).start()
        try:
            with pytest.raises(sepset.InputError, match=message), open_pool(1, own) as pool:
                pool.map(work, tmp_path / "begun", [1, 2], "work")
        finally:
            (tmp_path / "begun").unlink()


def test_an_adaptive_cluster_is_given_work_and_an_empty_one_is_refused(monkeypatch):
    frame = sampled("linear", 0, nodes=5, rows=200)[0]
    options = {
        "host": "127.0.0.1",
        "protocol": "tcp://",
        "dashboard_address": "127.0.0.1:0",
        "processes": False,
    }
    with (
        distributed.LocalCluster(n_workers=0, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        with monkeypatch.context() as patch, pytest.raises(sepset.InputError, match="has no workers"):
            patch.setattr("sepset.parallel.cluster._PATIENCE_SECONDS", 0.1)
            sepset.discover(frame, "pc", client=client)
        cluster.adapt(minimum=0, maximum=1, interval="50ms")
        assert sepset.discover(frame, "pc", client=client).graph == sepset.discover(frame, "pc").graph
