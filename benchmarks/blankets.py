"""Accuracy, time and memory of the blanket searches. Their thread figures are in scaling.py.

Run: python benchmarks/blankets.py [accuracy] [local] [wide] [real] [selector]
"""

import time

import numpy as np
import pandas as pd
from common import available, in_new_process, peak_gigabytes, print_row, run_parts, timed, workload
from workloads.real import TIERED

import sepset
from sepset.studies.blankets import measure

METHODS = ("refine", "ipc-mb", "pcmb", "iamb")
WORKLOADS = (
    "alarm:500",
    "alarm:5000",
    "insurance:2000",
    "hepar2:2000",
    "linear-100-4:1000",
    "ecoli70:500",
    "mixed-30-3:1000",
    "additive-30-3:1000",
    "likert-30-4:1000",
)
# Each table's outcome, and whether it is a class.
OUTCOMES = {
    "adult": ("Income", True),
    "beans": ("Class", True),
    "credit": ("credit_risk", True),
    "pima": ("Outcome", True),
    "boston": ("MEDV", False),
    "hitters": ("Salary", False),
    "student": ("G3", False),
    "white": ("quality", False),
}
_MOST_SELECTOR_ROWS = 2000


def distance(blankets, dag):
    """The mean over the targets that have a blanket."""
    truths = {target: measure.blanket_in(dag, target) for target in blankets}
    return np.mean([measure.accuracy(blankets[t].members, truth)[2] for t, truth in truths.items() if truth])


def accuracy():
    """The mean distance over all targets and seeds 0 to 2."""
    print_row("Workload", *METHODS)
    totals = np.zeros(len(METHODS))
    for name in available(WORKLOADS):
        tables = [workload(name, seed) for seed in range(3)]
        row = [
            np.mean([distance(sepset.markov_blankets(frame, method, n_jobs=1), dag) for frame, dag in tables])
            for method in METHODS
        ]
        totals += row
        print_row(name, *(f"{value:.3f}" for value in row))
    print_row("Total", *(f"{value:.2f}" for value in totals))


def local():
    """Fifty targets of linear-2000-4:1000, evenly spaced, at seeds 0 to 2."""
    print_row("Seed", "Method", "Distance", "CPU s")
    for seed in range(3):
        frame, dag = workload("linear-2000-4:1000", seed)
        for method in METHODS[:2]:
            sepset.markov_blanket(frame.iloc[:, :400], frame.columns[0], method)
            started = time.process_time()
            blankets = sepset.markov_blankets(frame, method, targets=frame.columns[::40], n_jobs=1)
            seconds = time.process_time() - started
            print_row(seed, method, f"{distance(blankets, dag):.3f}", f"{seconds:.1f}")


def one_wide_run(method, columns):
    """Column 0 has three parents, two children and two spouses; column 8 is a grandchild."""

    def table(width):
        values = np.random.default_rng(0).standard_normal((1000, width))
        for effect, causes in {0: [1, 2, 3], 4: [0, 5], 6: [0, 7], 8: [4]}.items():
            values[:, effect] += 0.6 * values[:, causes].sum(axis=1)
        return values

    sepset.markov_blanket(table(400), 0, method, n_jobs=1)
    before, values = peak_gigabytes(), table(columns)
    blanket, seconds = timed(lambda: sepset.markov_blanket(values, 0, method, n_jobs=1))
    members, truth = set(map(int, blanket.members)), set(range(1, 8))
    memory = (peak_gigabytes() - before) * 1e9 / values.nbytes
    return f"{seconds:.2f}", f"{memory:.2f}", f"{len(members & truth)} of 7", len(members - truth)


def wide():
    """One target, 1,000 rows. Memory is the rise in peak, table included, over the table's own."""
    print_row("Method", "Columns", "CPU s", "Memory", "Members found", "False")
    for method in METHODS:
        for columns in (5_000, 50_000):
            print_row(method, f"{columns:,}", *in_new_process(one_wide_run, method, columns))


def real():
    """The default on each real table with tiers. All its blankets together cost more than any one."""

    print_row("Table", "Columns", "CPU s for all targets", "Mean members")
    for name in TIERED:
        frame = workload(name)[0]
        blankets, seconds = timed(lambda frame=frame: sepset.markov_blankets(frame, n_jobs=1), budget=1.5)
        size = np.mean([len(blanket.members) for blanket in blankets.values()])
        print_row(name, len(blankets), f"{seconds:.2f}", f"{size:.1f}")


def selector():
    """Five folds, with selection inside each. The score is a random forest's accuracy, or its R²."""
    from sklearn.model_selection import KFold

    print_row("Table", "Selection", "Score", "Standard error", "Columns kept", "CPU s")
    for name, (outcome, classes) in OUTCOMES.items():
        frame = workload(name)[0].dropna()
        X = frame.sample(min(len(frame), _MOST_SELECTOR_ROWS), random_state=0)
        y = X.pop(outcome)
        folds = [row for split in KFold(5).split(X) for row in one_fold(X, y, classes, *split)]
        for label, runs in pd.DataFrame(folds).groupby("selection", sort=False):
            scores = f"{runs.score.mean():.3f}", f"{runs.score.sem():.3f}"
            print_row(name, label, *scores, f"{runs.kept.mean():.1f}", f"{runs.seconds.mean():.2f}")


def one_fold(X, y, classes, train, test):
    """Mutual information keeps as many columns as the blanket did. RFECV ranks by the same forest."""
    from sklearn import ensemble, feature_selection

    discrete = np.array([X[name].dtype.kind not in "iuf" for name in X])
    codes = np.column_stack([pd.factorize(X[c], sort=True)[0] if d else X[c] for c, d in zip(X, discrete)])
    kind = ensemble.RandomForestClassifier if classes else ensemble.RandomForestRegressor
    information = (
        feature_selection.mutual_info_classif if classes else feature_selection.mutual_info_regression
    )
    forest = kind(30, min_samples_leaf=3, max_features=0.5, random_state=0)
    known, outcomes, rows = codes[train], y.iloc[train], []

    def by_blanket():
        chooser = sepset.MarkovBlanketSelector(target_type="category" if classes else "number", n_jobs=1)
        return chooser.fit(X.iloc[train], outcomes).get_support(indices=True)

    def by_information():
        scores = information(known, outcomes, discrete_features=discrete, random_state=0)
        return np.sort(np.argsort(-scores)[: rows[1]["kept"]])

    def by_elimination():
        return feature_selection.RFECV(forest, step=0.1, cv=3).fit(known, outcomes).get_support(indices=True)

    by_blanket()  # loads the kernels
    for label, select in {
        "all": lambda: np.arange(X.shape[1]),
        "blanket": by_blanket,
        "mutual information": by_information,
        "RFECV": by_elimination,
    }.items():
        kept, seconds = timed(select, budget=1e-9)
        score = forest.fit(known[:, kept], outcomes).score(codes[test][:, kept], y.iloc[test])
        rows.append({"selection": label, "score": score, "kept": len(kept), "seconds": seconds})
    return rows


if __name__ == "__main__":
    run_parts(accuracy, local, wide, real, selector)
