"""Each test's false-positive rate, power and time, by kind of data and size of the conditioning set.

    python benchmarks/calibration.py --rows 500 --repeats 200

Up to three members of the set cause both x and y. The others are, in turn, an effect of x, an effect of y
and a bystander. So x and y are independent given the set, unless x is also made a cause of y.
"""

import argparse
import math
import time
from collections import defaultdict

import numpy as np
import pandas as pd
from workloads.columns import CURVES, standardised

from sepset import ci
from sepset.ci.asker import Asker
from sepset.ci.cost import Ledger
from sepset.ci.tester import Setup
from sepset.data.reading import Reading
from sepset.parallel.pool import Pool, single_threaded_blas
from sepset.run.planning import purpose_of, settings_for
from sepset.run.study import open_study

ALPHA = 0.05
EDGE = 0.3
FAMILIES = ("linear", "additive", "non-additive", "mixed")
TESTS = ("fisher-z", "block", "tailored", "kci", "rcit", "rcot", "gcm", "ccit")
MORE_TESTS = ("g2", "g2-calibrated", "chi2", "block-linear", "gcm-boosted")


def draw(family, size, rows, joined, rng):
    """A table of x, y and `size` other columns."""

    def effect(cause):
        if isinstance(cause, pd.Categorical):
            return standardised(rng.permutation(3)[cause.codes])
        return cause if family == "linear" else standardised(CURVES[rng.integers(len(CURVES))](cause))

    def variable(causes, extra=0.0):
        signal = sum(rng.choice((-1, 1)) * rng.uniform(0.4, 1) * effect(cause) for cause in causes)
        noise = rng.standard_normal(rows) + extra
        if family == "non-additive" and causes:
            signal = 0.6 * signal
            if len(causes) > 1:
                signal += 0.7 * standardised(np.tanh(causes[0]) * np.tanh(causes[1]))
            noise *= np.exp(0.5 * np.tanh(causes[0]))
        values = standardised(signal + noise)
        if family in ("mixed", "categorical") and (family == "categorical" or rng.random() < 0.5):
            codes = np.searchsorted(np.quantile(values, [1 / 3, 2 / 3]), values)
            return pd.Categorical.from_codes(codes, ["a", "b", "c"])
        return values

    causes = [variable([]) for _ in range(min(size, 3))]
    x = variable(causes)
    y = variable(causes, (EDGE if joined else 0) * effect(x))
    others = [variable([[x], [y], []][i % 3]) for i in range(size - len(causes))]
    return pd.DataFrame({"x": x, "y": y} | {f"z{i}": z for i, z in enumerate(causes + others)})


def settings(name):
    if name == "gcm-boosted":
        from sklearn.ensemble import HistGradientBoostingRegressor

        return ci.GCM(HistGradientBoostingRegressor(max_iter=40, max_leaf_nodes=8, learning_rate=0.15))
    return ci.Block(linear=True) if name == "block-linear" else settings_for("test", name)


def ask(table, test, seed):
    """Whether the test rejects, and its CPU seconds with nothing cached. None if it is untestable."""
    x, y = table.index["x"], table.index["y"]
    z = [v for v in range(len(table.names)) if v not in (x, y)]
    started = time.process_time()
    tester = test._bind(table, Setup(seed, local=True), Pool())
    log_p = Asker(tester, Pool(), Ledger(), ALPHA).questions([(x, y, z)]).log_p[0]
    return None if math.isnan(log_p) else log_p <= math.log(ALPHA), time.process_time() - started


def suits(name, family):
    if name in ("g2", "g2-calibrated", "chi2"):
        return family == "categorical"
    return name != "fisher-z" or family not in ("mixed", "categorical")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=200)
    parser.add_argument("--sizes", type=int, nargs="+", default=[0, 1, 3, 10, 26])
    parser.add_argument("--families", nargs="+", default=FAMILIES, choices=[*FAMILIES, "categorical"])
    parser.add_argument("--tests", nargs="+", default=TESTS, choices=TESTS + MORE_TESTS)
    options = parser.parse_args()
    tests = {name: settings(name) for name in options.tests}
    verdicts, seconds = defaultdict(list), defaultdict(list)
    for family in options.families:
        for size in options.sizes:
            for seed in range(options.repeats):
                for joined in (False, True):
                    rng = np.random.default_rng([seed, size, *family.encode()])
                    frame = draw(family, size, options.rows, joined, rng)
                    table = open_study(frame, Reading(), purpose_of(ci.Block(), ())).table
                    for name in (name for name in tests if suits(name, family)):
                        with single_threaded_blas:
                            rejected, spent = ask(table, tests[name], seed)
                        verdicts[name, family, size, joined].append(rejected)
                        seconds[name, size].append(spent)

    def rate(*key):
        answered = [verdict for verdict in verdicts[key] if verdict is not None]
        return f"{100 * np.mean(answered):.0f}" if answered else "–"

    print(f"False positives / power in %, at alpha {ALPHA}: {options.rows} rows, {options.repeats} repeats\n")
    print("| Test | Data | " + " | ".join(f"Given {size}" for size in options.sizes) + " |")
    print("|---" * (2 + len(options.sizes)) + "|")
    for name in tests:
        families = [family for family in options.families if suits(name, family)]
        for family in families:
            cells = [" / ".join(rate(name, family, size, j) for j in (False, True)) for size in options.sizes]
            label = f"`{name}`" if family == families[0] else ""
            print(f"| {label} | {family} | {' | '.join(cells)} |")
        if families:
            times = [f"{1000 * np.median(seconds[name, size]):.1f}" for size in options.sizes]
            print(f"| | *median ms* | {' | '.join(times)} |")


if __name__ == "__main__":
    main()
