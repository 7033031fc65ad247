"""A real cluster of two worker processes gives what threads give."""

import os
import socket

import pytest
from support import ROOT, random_dag, run_command, sampled, with_gaps

import sepset

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


def saved(result):
    form = result._to_dict()
    del form["cost"]["seconds"]
    return form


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
    assert done.stdout.startswith(str(sepset.discover(table).graph))


def test_an_unreachable_scheduler_is_a_clear_error():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        done = run_command("discover", ROOT / "examples" / "shop.csv", "--scheduler", address)
    assert done.returncode == 2
    assert f"error: No Dask scheduler answers at {address!r}" in done.stderr
    assert "Traceback" not in done.stderr
