"""A damaged cache, a changed numba, a full disk and a limit on memory."""

import importlib.util
import os
import subprocess
import sys
from concurrent.futures import Future

import numba
import psutil
import pytest
from support import ROOT

from sepset import InputError, _memory
from sepset._waiting import outcome_of

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and devices")


@pytest.fixture
def double(tmp_path, monkeypatch):
    """Import a one-kernel module afresh, call it, and say whether it came from the cache."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "tiny.py").write_text(
        "from sepset._kernel import kernel\n@kernel\ndef double(x): return 2 * x"
    )

    def run():
        spec = importlib.util.spec_from_file_location("tiny", tmp_path / "tiny.py")
        monkeypatch.setitem(sys.modules, "tiny", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        assert module.double(21) == 42
        return bool(module.double.stats.cache_hits)

    return run


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:200] + bytes(len(b[200:900])) + b[900:]],
)
def test_a_damaged_cache_is_compiled_around_and_mended(double, tmp_path, suffix, damage):
    assert not double()
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert [double(), double()] == [False, True]


def test_a_cache_that_cannot_be_saved_is_done_without(double, monkeypatch):
    def no_room(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", no_room)
    assert [double(), double()] == [False, False]


@linux
@pytest.mark.parametrize("arguments", [["--version"], ["check", ROOT / "examples" / "shop.csv"]])
def test_a_full_disk_is_one_line(arguments):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "sepset", *arguments]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("error: Cannot write the output: No space left")
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("entry", "folder", "files"),
    [
        ("0::/job/step", "job", ("memory.max", "memory.current", "inactive_file")),
        ("0::/outside", "", ("memory.max", "memory.current", "active_file")),
        (
            "4:memory:/job",
            "memory/job",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ),
    ],
)
def test_a_containers_limit_holds(tmp_path, monkeypatch, entry, folder, files):
    monkeypatch.setattr(_memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(_memory, "_GROUPS", tmp_path)
    (tmp_path / "own").write_text(f"1:cpu:/\n{entry}\n")
    (tmp_path / folder / "step").mkdir(parents=True)
    limit, use, cached = files
    contents = {
        limit: 10**9,
        use: 9 * 10**8,
        "memory.stat": f"anon 5\n{cached} {3 * 10**8}",
        f"step/{limit}": "max",
    }
    for name, content in contents.items():
        (tmp_path / folder / name).write_text(f"{content}\n")
    _memory.require_memory(3.9e8, "It", "")
    with pytest.raises(InputError, match=r"0\.4 GB is free under this container's"):
        _memory.require_memory(4.1e8, "It", "")


@linux
def test_a_ulimit_holds(monkeypatch):
    import resource

    limit = psutil.Process().memory_info().vms + 3 * 10**8
    unlimited = resource.RLIM_INFINITY
    monkeypatch.setattr(
        resource, "getrlimit", lambda kind: (limit if kind == resource.RLIMIT_AS else unlimited, unlimited)
    )
    with pytest.raises(InputError, match=r"0\.3 GB is free under this process's ulimit"):
        _memory.require_memory(4e8, "It", "")


def test_a_wait_is_never_endless_and_keeps_the_tasks_own_timeout():
    class Slow(Future):
        def exception(self, timeout=None):
            assert timeout
            if not self.done():
                self.set_exception(TimeoutError("the task's own"))
                raise TimeoutError

    with pytest.raises(TimeoutError, match="own"):
        outcome_of(Slow())


_SEARCH_AND_REPORT = """
import sys, numba.core.caching
{damage}
import sepset
table = sepset.simulate.sample(sepset.simulate.random_dag(8, degree=3, seed=0), 500, seed=0)
result = sepset.discover(table, "pc-stable", "fisher-z", bootstrap=0)
print(result.graph.edges, result.cost.tests)
print("sepset._numba_internals" in sys.modules)
"""


def test_a_numba_whose_internals_have_changed_gives_the_same_result():
    def search(damage):
        command = [sys.executable, "-c", _SEARCH_AND_REPORT.format(damage=damage)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()

    renamed = (
        "caching = numba.core.caching\n"
        "caching.Renamed = caching.CompileResultCacheImpl\n"
        "del caching.CompileResultCacheImpl"
    )
    (usual, tuned), (fallen_back, still_tuned) = search(""), search(renamed)
    assert (tuned, still_tuned) == ("True", "False")
    assert fallen_back == usual
