"""What each use of numba's internals saves: the same runs with one of them switched off.

Run: python benchmarks/numba_internals.py
"""

import os
import sys
import tempfile
import time

from common import ROOT, in_new_process, print_row

import sepset

PARTS = ("nothing", "one version per type", "late optimising", "direct loading", "everything")


def switch_off(part):
    if part == "everything":
        sys.modules["sepset._numba_internals"] = None
        return
    from numba.core import caching

    from sepset import _numba_internals as internals

    if part == "one version per type":
        del internals._Helper.get_call_template
    elif part == "late optimising":
        del internals._ForLinking._optimize_final_module
    elif part == "direct loading":
        internals._Cache.load_overload = caching.FunctionCache.load_overload


def first_search(part):
    started = time.process_time()
    switch_off(part)
    sepset.discover(ROOT / "examples" / "shop.csv", "pc-stable", n_jobs=1)
    return time.process_time() - started


if __name__ == "__main__":
    print_row("Without", "First run, CPU s", "Later runs")
    for part in PARTS:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["NUMBA_CACHE_DIR"] = cache
            first, *later = (in_new_process(first_search, part) for _ in range(4))
        print_row(part, f"{first:.1f}", f"{min(later):.2f}")
