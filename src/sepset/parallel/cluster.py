"""A pool on the workers of a Dask cluster."""

import contextlib
import io
import pickle
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from sepset import _progress
from sepset._errors import InputError
from sepset.data.table import Table
from sepset.parallel.pool import Outcome, Pool, single_threaded_blas

try:
    import cloudpickle
    import distributed
except ImportError:
    raise InputError(
        "A cluster needs Dask. Install the extra [dask]: run pip install '.[dask]' in a copy of sepset, "
        "or pip install 'dask[distributed]'."
    ) from None

_PATIENCE_SECONDS = 4


@contextlib.contextmanager
def connect(address: str) -> Iterator[Any]:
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
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except TimeoutError:
            raise InputError("The Dask cluster has no workers. Start some with `dask worker`.") from None
        self.width = max(1, sum(client.nthreads().values()))
        self._client = client
        self._threads = threads
        self._published: dict[int, tuple[str, Any]] = {}  # holding the object keeps its id unique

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
        name = self._publish(shared)
        # As bytes, a chunk is opaque to Dask, which would otherwise search its tuples for tasks.
        tasks = [cloudpickle.dumps((function, chunk)) for chunk in chunks]
        futures = self._client.map(_run, tasks, name=name, pure=False)
        try:
            _progress.report(stage, 0, len(futures))
            for done, future in enumerate(distributed.as_completed(futures, loop=self._client.loop), 1):
                if future.status == "error":
                    future.result()
                _progress.report(stage, done, len(futures))
            return list(self._client.gather(futures))
        except BaseException:
            self._client.cancel(futures)
            raise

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
        self._threads.close()
        for name, _ in self._published.values():
            with contextlib.suppress(OSError, RuntimeError, ValueError, KeyError):  # the cluster is gone
                self._client.unregister_worker_plugin(name)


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
