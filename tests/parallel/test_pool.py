import _thread
import signal
import threading
import time

import numpy as np
import pytest
from support import sampled, saved
from threadpoolctl import threadpool_info

import sepset
from sepset.parallel import pool
from sepset.parallel.opening import open_pool


def test_chunks_cover_every_item_once():
    rng = np.random.default_rng(0)
    for count in (1, 2, 7, 500):
        chunks = pool.Threads(3).split(rng.pareto(1, count))
        assert [i for chunk in chunks for i in range(count)[chunk]] == list(range(count))
        assert all(chunk.stop > chunk.start for chunk in chunks)


@pytest.mark.parametrize("kind", ["linear", "mixed", "categorical"])
@pytest.mark.parametrize("method", ["pc-stable", "p3pc", "refine"])
def test_the_finest_chunks_change_nothing(monkeypatch, method, kind):
    frame = sampled(kind, 0, nodes=15, rows=500, degree=4)[0]
    whole = saved(sepset.discover(frame, method, n_jobs=1))
    monkeypatch.setattr(pool, "_QUICK_SECONDS", 1e-12)
    assert saved(sepset.discover(frame, method, n_jobs=4)) == whole


@pytest.fixture
def interruptible():
    """A background job starts with SIGINT ignored, and Python then raises no KeyboardInterrupt."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_an_interrupt_stops_a_kernel_that_would_run_for_years(interruptible):
    sepset.discover(sepset.Graph("abc", [("a", "b")]), "pc-stable")
    dense = sepset.Graph(range(60), [(a, b) for a in range(60) for b in range(a + 1, 60)])
    threading.Timer(0.5, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        sepset.discover(dense, "pc-stable", n_jobs=2)
    for thread in threading.enumerate():
        if thread.name.startswith("sepset"):
            thread.join(60)
            assert not thread.is_alive()


def test_blas_is_held_to_one_thread_and_then_released():
    def threads():
        return {lib["filepath"]: lib["num_threads"] for lib in threadpool_info() if lib["user_api"] == "blas"}

    before = threads()
    with open_pool(2):
        with open_pool(1):
            pass
        assert set(threads().values()) <= {1}
    assert threads() == before


def test_a_thread_without_a_task_helps_with_the_last_one():
    both = threading.Barrier(2, timeout=30)  # passed only if two threads are in the task's chunks at once

    def square(_, number):
        both.wait()
        return number**2

    def task(_, numbers, inner):
        while numbers and inner.width == 1:
            time.sleep(0.001)
        return inner.map(square, None, numbers, "squares")

    with open_pool(2) as threads:
        assert threads.run_tasks(task, None, [[1, 2, 3, 4], []], "tasks") == [[1, 4, 9, 16], []]
