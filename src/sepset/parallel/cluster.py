"""A pool on the workers of a Dask cluster."""

import contextlib
import io
import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any

import numpy as np

from sepset import _progress
from sepset._errors import InputError
from sepset.data.table import Table
from sepset.parallel.pool import Outcome, Pool, single_threaded_blas

try:
    import cloudpickle
    import distributed
    from distributed.comm import CommClosedError
except ImportError:
    raise InputError(
        "A cluster needs Dask. Install the extra [dask]: run pip install '.[dask]' in a copy of sepset, "
        "or pip install 'dask[distributed]'."
    ) from None

_PATIENCE_SECONDS = 4
_RESTART_SECONDS = 20  # how long a cluster may be without workers while they restart
_WATCH_SECONDS = 1


@contextlib.contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client for the command line, where what goes wrong is told in one line and not in Dask's log."""
    logging.disable()
    try:
        client = distributed.Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address!r}. Start one with `dask scheduler`, "
            "and give --scheduler the address that it prints, such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        yield client


class Cluster(Pool):
    """Sends each shared object to each worker once, as a worker plugin.

    The scheduler keeps plugins and hands them to workers that join or restart, so a run survives
    the loss of a worker. Scattered data would be lost with it.
    """

    remote = True

    def __init__(self, client: Any, threads: Pool) -> None:
        if not isinstance(client, distributed.Client):
            raise InputError(f"client must be a dask.distributed.Client, not {type(client).__name__}.")
        if client.status != "running":
            raise InputError("The Dask client is closed. Connect a new one.")
        self._first_task = _start_a_worker(client)
        _check_releases(client)
        self.width = max(1, sum(client.nthreads().values()))
        self._client = client
        self._threads = threads
        self._published: dict[int, tuple[str, Any]] = {}  # holding the object keeps its id unique
        self._futures: list[Any] = []
        self._deserted = False
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def local(self) -> Pool:
        return self._threads

    def map(
        self,
        function: Callable[[Any, Any], Outcome],
        shared: Any,
        chunks: Sequence[Any],
        stage: str,
        seconds: float = np.inf,
    ) -> list[Outcome]:
        try:
            return self._map(function, shared, chunks, stage)
        except InputError:
            raise
        except Exception as error:
            self._explain(error)
            raise

    def _map(
        self, function: Callable[[Any, Any], Outcome], shared: Any, chunks: Sequence[Any], stage: str
    ) -> list[Outcome]:
        name = self._publish(shared)
        # As bytes, a chunk is opaque to Dask, which would otherwise search its tuples for tasks.
        tasks = [cloudpickle.dumps((function, chunk)) for chunk in chunks]
        futures = self._futures = self._client.map(_run, tasks, name=name, pure=False)
        try:
            _progress.report(stage, 0, len(futures))
            for done, future in enumerate(distributed.as_completed(futures, loop=self._client.loop), 1):
                if future.status == "error":
                    future.result()
                _progress.report(stage, done, len(futures))
            self.width = max(1, sum(self._client.nthreads().values()))  # the cluster may have grown
            return list(self._client.gather(futures))
        except BaseException:
            with contextlib.suppress(Exception):  # the cluster may be gone
                self._client.cancel(futures)
            raise
        finally:
            self._futures = []

    def _watch(self) -> None:
        """Dask would wait for ever for a new worker, so cancel the work when none has come for a while."""
        seen = time.monotonic()
        while not self._closed.wait(_WATCH_SECONDS):
            with contextlib.suppress(Exception):  # the client itself cancels the work if the scheduler goes
                if self._client.nthreads():
                    seen = time.monotonic()
                elif time.monotonic() - seen > _RESTART_SECONDS:
                    self._deserted = True
                    self._client.cancel(self._futures)

    def _explain(self, error: Exception) -> None:
        """Raise an InputError if the fault lies with the cluster, and not with the work."""
        if self._deserted:
            raise InputError(
                f"The Dask cluster lost all its workers, and none came back in {_RESTART_SECONDS} seconds. "
                "See their logs, start some with `dask worker`, and run again."
            ) from None
        if self._client.status != "running" or isinstance(error, CancelledError | CommClosedError):
            raise InputError(
                "The Dask scheduler is gone, or cancelled the work. See its log, and run again."
            ) from None
        _check_releases(self._client)  # a worker may have joined since the start
        if isinstance(error, distributed.KilledWorker):
            raise InputError(
                "Several Dask workers in turn died on one task, most likely for want of memory. See their "
                "logs, and give each more memory or fewer threads."
            ) from None

    def _publish(self, shared: Any) -> str:
        if id(shared) not in self._published:
            publish = self._publish

            class Pickler(cloudpickle.Pickler):
                def persistent_id(self, value: Any) -> str | None:
                    return publish(value) if isinstance(value, Table) and value is not shared else None

            content = io.BytesIO()
            Pickler(content).dump(shared)
            name = f"sepset-{uuid.uuid4().hex}"
            self._published[id(shared)] = name, shared
            with contextlib.suppress(OSError):  # a worker died meanwhile; its successor gets the plugin
                self._client.register_plugin(_Parcel(content.getvalue()), name=name)
        return self._published[id(shared)][0]

    def close(self) -> None:
        self._closed.set()
        self._threads.close()
        self._first_task.release()
        for name, _ in self._published.values() if self._client.status == "running" else ():
            with contextlib.suppress(OSError, RuntimeError, ValueError, KeyError):  # the cluster is gone
                self._client.unregister_worker_plugin(name)


def _start_a_worker(client: Any) -> Any:
    """Submit a task, for which an adaptive cluster starts a worker, and keeps one while its future is held.

    That worker may wait in a queue for minutes. Any that were planned before the task may be dead.
    """

    def planned() -> set[object]:
        return set() if client.cluster is None else set(client.cluster.plan)

    before, task = planned(), client.submit(int, pure=False)
    while True:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
            return task
        except TimeoutError:
            if planned() <= before:
                raise InputError("The Dask cluster has no workers. Start some with `dask worker`.") from None


def _check_releases(client: Any) -> None:
    """Refuse workers that would fail, or give other answers, for want of this very sepset."""

    def release() -> str:  # nested, so that it travels whole to a worker that cannot import this module
        import importlib
        import pathlib
        import zlib

        try:
            sepset = importlib.import_module("sepset")  # whichever one the worker has
            files = sorted(
                pathlib.Path(str(sepset.__file__)).parent.rglob("*.py"), key=lambda path: path.parts
            )
            build = zlib.crc32(b"".join(path.read_bytes().replace(b"\r", b"") for path in files))
            return f"sepset {sepset.__version__} (build {build:08x})"
        except Exception as error:
            return f"no working sepset ({error})"

    own = release()
    for address, found in sorted(client.run(release, on_error="ignore").items()):
        if found != own:
            raise InputError(
                f"The Dask worker at {address} has {found}, but this is {own}. Install this release on "
                "every worker, and restart them."
            ) from None


_opening = threading.RLock()


class _Parcel(distributed.WorkerPlugin):
    """A pickled object that a worker opens on first use."""

    def __init__(self, content: bytes) -> None:
        self._content = content

    def open(self) -> Any:
        with _opening:
            if self._content:
                self._value = _Unpickler(io.BytesIO(self._content)).load()
                self._content = b""
            return self._value


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, name: str) -> Any:
        return _open(name)


def _open(name: str) -> Any:
    return distributed.get_worker().plugins[name].open()


def _run(task: bytes, name: str) -> Any:
    function, chunk = pickle.loads(task)
    with single_threaded_blas:
        return function(_open(name), chunk)
