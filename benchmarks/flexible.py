"""The flexible test, the stage that mends a graph with it, and `validate`.

Run: python benchmarks/flexible.py [PART ...], a part being any function that the last line names.
"""

import time

import numpy as np
from accuracy import BEST_PEER
from common import available, print_row, run_parts, workload
from workloads import mechanisms

import sepset

KINDS = [*(f"{family}-{{size}}-3" for family in mechanisms.FAMILIES), *mechanisms.REDRAWN]


def table_of(kind, size, rows, seed):
    frame, arcs = mechanisms.make(f"{kind.format(size=size)}:{rows}", seed)
    return frame, sepset.Graph(list(frame), arcs)


def cpu_seconds(call, *arguments, **options):
    started = time.process_time()
    outcome = call(*arguments, **options)
    return time.process_time() - started, outcome


def errors():
    """The first seeds helped to choose the stage's settings, and the second did not."""
    seeds = range(3), range(4001, 4004)
    for count in (2000, 20_000):
        print_row(f"{count:,} rows", "flexible=False", "Default", "flexible=False, other seeds", "Default")
        totals = np.zeros(2 * len(seeds))
        for kind in KINDS:
            row = []
            for chosen in seeds:
                tables = [table_of(kind, 20, count, seed) for seed in chosen]
                for flexible in (False, "auto"):
                    results = (sepset.discover(frame, flexible=flexible, bootstrap=0) for frame, _ in tables)
                    row.append(np.mean([sepset.compare(r, dag).shd for r, (_, dag) in zip(results, tables)]))
            totals += row
            print_row(kind.format(size=20), *(f"{value:.1f}" for value in row))
        print_row("Total", *(f"{value:.1f}" for value in totals))


def alarms(tables=10):
    """True independences: each pair that a DAG keeps apart, given the parents of one that has some."""
    from sepset.ci.tests.flexible.block import Cases
    from sepset.ci.tests.flexible.inquiry import Inquiry, Question
    from sepset.data.reading import Reading
    from sepset.parallel.pool import Pool
    from sepset.run.study import Purpose, open_study

    print_row(
        "Family", *(f"{rows:,} rows: {level}" for rows in (500, 2000) for level in (0.05, 0.01)), "Tests"
    )
    for kind in KINDS:
        row = []
        for rows in (500, 2000):
            log_p = []
            for frame, dag in (table_of(kind, 12, rows, seed) for seed in range(2001, 2001 + tables)):
                table = open_study(frame, Reading(), Purpose(adapts=False)).table
                questions = [
                    Question(table.index[a], table.index[b], frozenset(map(table.index.get, dag.parents(b))))
                    for b in table.names
                    for a in table.names
                    if dag.parents(b) and a not in (b, *dag.parents(b), *dag.descendants(b))
                ]
                cases = Cases(table)
                log_p += [answer.log_p for answer in Inquiry(cases, cases.blocks, Pool()).ask(questions)]
            row += [f"{np.mean(np.array(log_p) < np.log(level)):.3f}" for level in (0.05, 0.01)]
        print_row(kind.format(size=12), *row, len(log_p))


def cost():
    """CPU seconds with no options, refits included, on one thread. Seed 0."""
    print_row("Workload", "flexible=False", "Default")
    totals = np.zeros(2)
    for name in available(BEST_PEER):
        frame, _ = workload(name)
        sepset.discover(frame, bootstrap=0)  # compiles the kernels, or loads them
        row = [cpu_seconds(sepset.discover, frame, flexible=each, n_jobs=1)[0] for each in (False, "auto")]
        totals += row
        print_row(name, *(f"{seconds:.1f}" for seconds in row))
    print_row("Total", *(f"{seconds:.1f}" for seconds in totals))


def large():
    """False edges on mixed tables of 48 columns and 500,000 rows."""
    print_row("Seed", "False edges, flexible=False", "Default", "Missing", "CPU s, flexible=False", "Default")
    for seed in range(3):
        frame, dag = mixed_table(seed)
        runs = [cpu_seconds(sepset.discover, frame, flexible=each, n_jobs=1) for each in (False, "auto")]
        plain, mended = (sepset.compare(result, dag) for _, result in runs)
        print_row(seed, plain.extra, mended.extra, mended.missing, *(f"{seconds:.0f}" for seconds, _ in runs))


def mixed_table(seed):
    dag = sepset.simulate.random_dag(48, degree=3, seed=seed)
    return sepset.simulate.sample(dag, 500_000, kind="mixed", seed=seed), dag


def validation(seeds=range(3001, 3011)):
    """Ten tables of each kind, with 12 columns and 2,000 rows. One arrow, drawn at random, is left out."""
    print_row(
        "Family", "True graph rejected", "Missing arrow found", "Named first", "First edit", "Slowest, s"
    )
    totals, slowest_of_all = np.zeros(4, int), 0.0
    sepset.validate(*table_of(KINDS[0], 12, 2000, 0))  # compiles the kernels, or loads them
    for kind in KINDS:
        row, slowest = np.zeros(4, int), 0.0
        for seed in seeds:
            frame, dag = table_of(kind, 12, 2000, seed)
            lost = dag.directed[np.random.default_rng(seed).integers(len(dag.directed))]
            lacking = sepset.Graph(dag.nodes, [arrow for arrow in dag.directed if arrow != lost])
            seconds, checked = cpu_seconds(sepset.validate, frame, lacking, n_jobs=1)
            pairs, edits = [set(each.pair) for each in checked.violations], checked.edits
            mends = (
                bool(edits) and edits[0].action == "add" and {edits[0].cause, edits[0].effect} == set(lost)
            )
            row += (
                not sepset.validate(frame, dag).consistent,
                set(lost) in pairs,
                pairs[:1] == [set(lost)],
                mends,
            )
            slowest = max(slowest, seconds)
        totals, slowest_of_all = totals + row, max(slowest_of_all, slowest)
        print_row(kind.format(size=12), *row, f"{slowest:.2f}")
    print_row("Total", *totals, f"{slowest_of_all:.2f}")


if __name__ == "__main__":
    run_parts(errors, alarms, cost, large, validation)
