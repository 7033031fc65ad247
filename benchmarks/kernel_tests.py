"""The model-based tests beside their peers, and inside the searches. All on one thread, in CPU time.

    python benchmarks/kernel_tests.py agreement speed confounder
    python benchmarks/kernel_tests.py screen searches

It exits with 1 if a target is missed.
"""

import argparse
import sys
import time
import warnings
from collections import Counter

import numpy as np
import pandas as pd
from common import workload as make
from threadpoolctl import threadpool_limits

import sepset


def confounded(rows, given, correlation, seed):
    """x and y are curves of the same causes, plus noises with this correlation."""
    rng = np.random.default_rng(seed)
    z, (a, b) = rng.standard_normal((given, rows)), rng.standard_normal((2, rows))
    shrink = max(given, 1) ** -0.5
    x = shrink * (np.sin(2 * z) + np.abs(z)).sum(axis=0) + a
    y = shrink * (np.tanh(2 * z) + z * z / 2).sum(axis=0) + correlation * a + (1 - correlation**2) ** 0.5 * b
    return pd.DataFrame({"x": x, "y": y} | {f"z{i}": column for i, column in enumerate(z)})


def p_value(table, test, seed=0):
    return sepset.ci_test(table, "x", "y", table.columns[2:], test, seed=seed).p_value


def agreement():
    """KCI is not symmetric, so the peer is given the two variables in the order that sepset takes."""
    from causallearn.utils.KCI.KCI import KCI_CInd, KCI_UInd

    from sepset.data.check.prepare import prepare

    differences = []
    for rows, seeds in ((150, 4), (500, 2), (1200, 1)):
        for given in (0, 1, 2, 5):
            for seed, correlation in enumerate([0, 0.1] * seeds):
                table = confounded(rows, given, correlation, seed)
                x, y = (table[[name]].to_numpy() for name in prepare(table)[0].names if name in ("x", "y"))
                z = table.iloc[:, 2:].to_numpy()
                theirs = KCI_CInd().compute_pvalue(x, y, z) if given else KCI_UInd().compute_pvalue(x, y)
                differences.append(abs(p_value(table, "kci") - theirs[0]))
    print(
        f"KCI against causal-learn, {len(differences)} questions: p differs by at most {max(differences):.4f}"
    )
    return max(differences) <= 0.01


def speed():
    """One test from a raw table, with nothing cached. sepset's time includes its data check."""
    from andrey.core.ci_kernel import KCI, RCoT

    def seconds(call, *arguments):
        started = time.process_time()
        call(*arguments)
        return time.process_time() - started

    def ask_peer(peer, values):
        peer(values)(0, 1, range(2, values.shape[1]))

    ratios = []
    for name, peer, repeats in (("rcot", RCoT, 15), ("kci", KCI, 1)):
        for given in (0, 1, 3, 10):
            small, table = confounded(500, given, 0, 0), confounded(2000, given, 0, 0)
            p_value(small, name), ask_peer(peer, small.to_numpy())  # imports and compilation
            runs = [
                (seconds(p_value, table, name), seconds(ask_peer, peer, table.to_numpy()))
                for _ in range(repeats)
            ]
            ours, theirs = np.median(runs, axis=0)
            ratios.append(theirs / ours)
            times = f"{1000 * ours:.1f} ms, andrey-core {1000 * theirs:.1f} ms"
            print(f"{name} given {given}: {times}, {ratios[-1]:.1f} times as fast")
    return min(ratios) >= 2


def confounder(seeds=600):
    met = True
    for name, correlation in (("kci", 0.3), ("rcit", 0.3), ("rcot", 0.3), ("gcm", 0.3), ("ccit", 0.7)):
        false, found = (
            np.mean([p_value(confounded(500, 1, r, seed), name, seed) <= 0.05 for seed in range(seeds)])
            for r in (0, correlation)
        )
        print(f"{name}: rejects {false:.1%} of independences, finds {found:.1%} at correlation {correlation}")
        met &= false <= 0.1 and found >= 0.9
    return met


def totals(workload, method, **options):
    total = Counter()
    for seed in range(3):
        table, dag = make(workload, seed)
        started = time.process_time()
        result = sepset.discover(table, method, test="rcot", n_jobs=1, **options)
        total["seconds"] += time.process_time() - started
        total["calls"] += result.cost.by_test["rcot"]
        total["errors"] += sepset.compare(result, dag).shd
    label = method + "".join(f", {option} {value}" for option, value in options.items())
    print(f"{workload}, {label}:", "{errors} errors, {calls:,} RCoT calls, {seconds:.1f} s".format_map(total))
    return total


def screen():
    plain, screened = (
        totals("additive-30-3:2000", "pc-stable"),
        totals("additive-30-3:2000", "p3pc", screen="block"),
    )
    calls, errors = (screened[figure] / plain[figure] for figure in ("calls", "errors"))
    print(f"p3pc makes {calls:.2f} of the calls and {errors:.2f} of the errors")
    return calls <= 0.9 and errors <= 1.1


def searches():
    for workload in ("additive-30-3:2000", "additive-20-4:500", "mixed-30-3:2000"):
        totals(workload, "pc-stable")
        totals(workload, "p3pc", screen="block")
        totals(workload, "peel", screen="block")
        totals(workload, "peel", screen="rcot")
    return True


def main():
    parts = {part.__name__: part for part in (agreement, speed, confounder, screen, searches)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="+", choices=parts)
    warnings.simplefilter("ignore", sepset.SepsetWarning)
    import scipy.linalg  # noqa: F401  # so that the limit reaches its BLAS too

    with threadpool_limits(1):
        missed = [name for name in parser.parse_args().parts if not parts[name]()]
    if missed:
        sys.exit(f"Missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
