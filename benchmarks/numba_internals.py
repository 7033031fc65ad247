"""What each use of numba's internals saves: the same runs with one of them switched off.

Run: python benchmarks/numba_internals.py
"""

import os
import sys
import tempfile
import time

from common import ROOT, in_new_process, print_row, timed, workload

import sepset

PARTS = ("nothing", "one version per type", "late optimising", "direct loading", "prefetch", "everything")


def switch_off(part):
    if part == "everything":
        sys.modules["sepset._numba_internals"] = None
        return
    from numba.core import caching
    from numba.extending import register_jitable

    from sepset import _numba_internals as internals

    if part == "one version per type":
        del internals._Helper.get_call_template
    elif part == "late optimising":
        del internals._ForLinking._optimize_final_module
    elif part == "direct loading":
        internals._Cache.load_overload = caching.FunctionCache.load_overload
    elif part == "prefetch":
        internals.prefetch = register_jitable(lambda array, position: None)


def first_search(part):
    started = time.process_time()
    switch_off(part)
    sepset.discover(ROOT / "examples" / "shop.csv", n_jobs=1)
    return time.process_time() - started


def wide_search(part):
    switch_off(part)
    frame = workload("linear-2000-4:1000")[0]
    sepset.discover(frame.iloc[:, :20], "pc-stable", "fisher-z")  # compiles the kernels
    return timed(lambda: sepset.discover(frame, "pc-stable", "fisher-z", n_jobs=1))[1]


if __name__ == "__main__":
    print_row("Without", "First run, CPU s", "Later runs", "PC on linear-2000-4:1000")
    for part in PARTS:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["NUMBA_CACHE_DIR"] = cache
            first, *later = (in_new_process(first_search, part) for _ in range(3))
            wide = in_new_process(wide_search, part)
        print_row(part, f"{first:.1f}", f"{min(later):.2f}", f"{wide:.2f}")
