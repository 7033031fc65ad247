"""Coverage, width and time of effects.

Run: python benchmarks/effects.py [designs] [others] [further] [studies] [learnt] [tiered] [peer]
[hidden] [speed]
"""

import itertools
import time
from collections import Counter

import numpy as np
import pandas as pd
from common import print_row, run_parts, timed, workload
from workloads import designs as designed
from workloads import further as asked_further
from workloads import questions, real
from workloads.data import data_folder

import sepset
from sepset.effects.learnt import plan_on_learnt
from sepset.effects.record import Part
from sepset.run.effect_rows import beliefs_of

TABLES = 100


def with_true_graph(table, question):
    graph = asked_further.graph(*question.arcs)
    return sepset.effect(
        table, question.cause, question.outcome, graph=graph, values=question.values, **question.roles
    )


def measured(name, estimator, tables):
    """The mean error, coverage, mean width, and median CPU seconds of an estimator that gives a `Part`."""
    rows = []
    for seed in range(tables):
        table, question, truth = designed.make(name, seed)
        started = time.process_time()
        found = estimator(table, question)
        low, high = found.interval
        rows.append((found.estimate - truth, low <= truth <= high, high - low, time.process_time() - started))
    error, covered, width, seconds = np.array(rows).T
    return f"{error.mean():+.3f}", f"{covered.mean():.2f}", f"{width.mean():.3f}", f"{np.median(seconds):.2f}"


def _least_squares(table, question):
    import statsmodels.formula.api as smf

    fit = smf.ols(f"y ~ {' + '.join(table.columns.drop('y'))}", table).fit(cov_type="HC3")
    return Part(fit.params["x"], tuple(fit.conf_int().loc["x"]))


def designs(names=designed.SIMULATED, tables=TABLES):
    print_row("Design", "Mean error", "Coverage", "Width", "CPU seconds")
    for name in names:
        print_row(name, *measured(name, with_true_graph, tables))
    if "lines" in names:
        print_row("lines, by least squares", *measured("lines", _least_squares, TABLES))


def others():
    designs(designed.FURTHER, tables=40)


def further():
    """Groups, ratios, mediation, instruments and the front door."""
    print_row("Question", "Part", "Truth", "Median estimate", "Coverage", "Median width")
    for name, draw in asked_further.QUESTIONS.items():
        parts = {}
        for seed in range(TABLES):
            table, options, truths = draw(np.random.default_rng(seed))
            found = sepset.effect(table, "x", "y", **options)
            for part in truths:
                each = asked_further.part_of(found, part)
                parts.setdefault(part, []).append((each.estimate, *each.interval))
        for part, truth in truths.items():
            estimate, low, high = np.array(parts[part]).T
            covered = np.mean((low <= truth) & (truth <= high))
            numbers = (
                f"{truth:.3f}",
                f"{np.median(estimate):.3f}",
                f"{covered:.2f}",
                f"{np.median(high - low):.3f}",
            )
            print_row(name, part, *numbers)


def studies():
    print_row("Study", "Reference", "Estimate", "95% interval")
    for name in designed.REAL:
        table, question, truth = designed.make(name)
        _print_study(name, truth, with_true_graph(table, question))
    nhefs, nsw = (data_folder() / "real" / name for name in ("nhefs.csv", "nsw.csv"))
    tiers = sepset.Knowledge(["*", ["qsmk"], ["wt82_71"]])
    _print_study("nhefs, searched", 3.45, sepset.effect(nhefs, "qsmk", "wt82_71", knowledge=tiers, n_jobs=1))
    roles = sepset.Knowledge(exogenous=["treat"], outcomes=["re78"])
    _print_study("nsw, searched", 1794, sepset.effect(nsw, "treat", "re78", knowledge=roles, n_jobs=1))


def _print_study(name, truth, found):
    print_row(name, truth, f"{found.estimate:.4g}", "{:.4g} to {:.4g}".format(*found.interval))


def learnt(seeds=range(4)):
    """Questions answered from the learnt graph. An answer of 0 with no interval covers only a truth of 0."""
    print_row("Workload", "Coverage", "Width", "Ambiguous", "Coverage with no path")
    for name in ("linear-30-4:2000", "mixed-30-3:2000", "additive-30-3:2000"):
        rows = []
        for seed in seeds:
            table, _, asked = questions.make(name, seed)
            result = sepset.discover(table, n_jobs=1)
            for q in asked:
                found = result.effect(q.cause, q.outcome, values=(q.low, q.high), level=q.level)
                low, high = found.interval or (0, 0)
                rows.append((q.kind, low <= q.truth <= high, high - low, found.status == "ambiguous"))
        means = pd.DataFrame(rows).groupby(0).mean()
        print_row(name, *(f"{value:.2f}" for value in (*means.loc["path"], means.loc["none", 1])))


def decisions(result, truth):
    """For each joined pair in different tiers, what the rule decides before any number is estimated."""
    beliefs, counts = beliefs_of(result), Counter()
    for a, b, _ in result.graph.edges:
        if (verdict := real.verdict(a, b, truth)) is None:
            continue
        ends = (a, b) if verdict == "right" else (b, a)
        forwards, backwards = plan_on_learnt(beliefs, *ends), plan_on_learnt(beliefs, *ends[::-1])
        counts["pairs"] += 1
        counts["0, asked forwards"] += not forwards.ways
        counts["an effect with no if, asked backwards"] += bool(backwards.ways and not backwards.idle)
        counts["an effect with no if, asked forwards"] += bool(forwards.ways and not forwards.idle)
    return counts


def tiered():
    """Real tables, searched with no knowledge."""
    counts = Counter()
    for name in real.TIERED:
        table, truth = real.make(name)
        counts.update(decisions(sepset.discover(table, n_jobs=1), truth))
    for what, count in counts.items():
        print_row(what, count, f"{count / counts['pairs']:.0%}")


def _double_ml(table, question):
    """With scikit-learn's default boosted trees. A yes/no cause takes the interactive model."""
    import doubleml
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    np.random.seed(0)
    data = doubleml.DoubleMLData(table.astype(float), "y", "x", force_all_x_finite="allow-nan")
    if table.x.nunique() == 2:
        model = doubleml.DoubleMLIRM(data, HistGradientBoostingRegressor(), HistGradientBoostingClassifier())
    else:
        model = doubleml.DoubleMLPLR(data, HistGradientBoostingRegressor(), HistGradientBoostingRegressor())
    step = question.values[1] - question.values[0]
    model.fit()
    return Part(step * model.coef[0], tuple(step * model.confint().iloc[0]))


def peer(tables=5):
    """Beside DoubleML, on the designs whose rows are independent."""
    print_row(
        "Design",
        *(f"{who}: {what}" for who in ("sepset", "DoubleML") for what in ("error", "coverage", "width", "s")),
    )
    for name in [name for name in designed.SIMULATED if name not in ("schools", "panel")]:
        print_row(name, *measured(name, with_true_graph, tables), *measured(name, _double_ml, tables))


def hidden(graphs=500):
    """The PAG's adjustment sets, on the exact covariance of a linear model with three hidden nodes."""
    answered, refused, worst = 0, 0, 0.0
    for seed in range(graphs):
        dag, rng = sepset.simulate.random_dag(12, degree=3, seed=seed), np.random.default_rng(seed)
        weights = (
            dag.to_adjacency("bnlearn") * rng.uniform(0.4, 1.2, (12, 12)) * rng.choice([-1, 1], (12, 12))
        )
        totals = pd.DataFrame(np.linalg.inv(np.eye(12) - weights), dag.nodes, dag.nodes)
        covariance = totals.T @ totals
        pag = sepset.discover(dag, hidden=True, drop=rng.choice(dag.nodes, 3, replace=False), n_jobs=1).graph
        for x, y in itertools.permutations(pag.nodes, 2):
            try:
                columns = [x, *pag.adjustment_set(x, y)]
            except sepset.InputError as error:
                if not str(error).startswith("No path"):
                    refused += 1
                    continue
                slope = 0.0
            else:
                slope = np.linalg.solve(covariance.loc[columns, columns], covariance.loc[columns, y])[0]
                answered += 1
            worst = max(worst, abs(slope - totals.loc[x, y]))
    print(f"{answered:,} answered with a set and {refused:,} refused; the largest error is {worst:.1e}")


def _long_table(rows):
    """A yes/no cause, with five confounders of which two interact."""
    rng = np.random.default_rng(0)
    z = rng.normal(size=(5, rows))
    x = designed.coin(rng, z[0] * z[1] + 0.5 * z[2])
    return designed.frame(z, x=x, y=0.5 * x + z[0] * z[1] + abs(z[2]) + z[3] + rng.normal(size=rows))


def speed():
    """One effect as the rows grow, in CPU seconds; and a ranking on one and two threads, by the clock."""
    print_row("Rows", "CPU seconds", "95% interval of 0.5")
    for rows in (2000, 100_000, 1_000_000):
        table = _long_table(rows)
        found, seconds = timed(lambda t=table: sepset.effect(t, "x", "y", adjust=t.columns[:5]))
        print_row(f"{rows:,}", f"{seconds:.2f}", "{:.3f} to {:.3f}".format(*found.interval))
    table, dag = workload("mixed-30-3:5000")
    outcome = max(table.select_dtypes(float), key=lambda name: len(dag.ancestors(name)))
    result = sepset.discover(
        table, knowledge=sepset.Knowledge(outcomes=[outcome]), bootstrap=0, flexible=False
    )
    one, two = (timed(lambda n=n: result.drivers(outcome, n_jobs=n), time.perf_counter)[1] for n in (1, 2))
    print(
        f"Drivers, 29 columns by 5,000 rows: {one:.1f} s on one thread, {one / two:.2f} times as fast on two"
    )


if __name__ == "__main__":
    run_parts(designs, others, further, studies, learnt, tiered, peer, hidden, speed)
