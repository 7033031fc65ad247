"""Tables with hidden causes, their true PAGs, and the count of errors.

    table, truth = make(name, seed)
    errors(marks_of(result.graph), truth)

A name is WORKLOAD/HIDDEN: `linear-30-4:2000/5` draws `linear-30-4:2000` and drops 5 of its columns, chosen
at random among those with at least two children. `/0` hides nothing.

A PAG is a square frame of marks, as pcalg's amat.pag: `marks.loc[a, b]` is the mark at b's end of the edge
between a and b. The truth is worked out without sepset's code, so that it can judge that code.
"""

from collections import Counter

import numpy as np
import pandas as pd

from workloads import tables
from workloads.true_pags import ARROW, CIRCLE, NONE, TAIL, ancestry, mag_of, pag_of

_ENDS = {"->": (TAIL, ARROW), "<->": (ARROW, ARROW), "o->": (CIRCLE, ARROW), "o-o": (CIRCLE, CIRCLE)}


def draw(name, seed=0):
    """A table without its hidden columns, and the arcs of the whole DAG."""
    workload, count = name.split("/")
    table, arcs = tables.make(workload, seed)
    children = Counter(cause for cause, _ in arcs)
    forks = sorted(node for node in children if children[node] >= 2)
    hidden = np.random.default_rng([seed, 1]).choice(forks, int(count), replace=False)
    return table.drop(columns=hidden), arcs


def make(name, seed=0):
    """A table without its hidden columns, and the PAG that perfect tests would find."""
    table, arcs = draw(name, seed)
    names = list(table.columns)
    truth = pd.DataFrame(pag_of(mag_of(arcs, names)), names, names)
    _, above = ancestry(arcs, names)
    truth.attrs["ancestor"] = [[a in above[b] for b in names] for a in names]
    return table, truth


def marks_of(graph):
    """The frame of marks for a sepset graph."""
    marks = pd.DataFrame(NONE, list(graph.nodes), list(graph.nodes))
    for a, b, kind in graph.edges:
        marks.loc[b, a], marks.loc[a, b] = _ENDS[kind]
    return marks


def errors(found, truth):
    """`marks` counts the wrong ends of edges; an extra or a missing edge has two. A share of nothing is NaN.

    Precision and recall compare with the true PAG: arrowheads, causes (a -> b) and hidden causes (a <-> b).
    `arrow_true` and `cause_true` ask only whether what is claimed holds in the DAG that made the table.
    """
    ancestor = np.array(truth.attrs["ancestor"])
    claimed, true = found.loc[truth.index, truth.columns].to_numpy(), truth.to_numpy()
    return {
        "marks": int((claimed != true).sum()),
        "extra": int(((claimed != NONE) & (true == NONE)).sum()) // 2,
        "missing": int(((claimed == NONE) & (true != NONE)).sum()) // 2,
        "arrow_precision": _share(true == ARROW, claimed == ARROW),
        "arrow_recall": _share(claimed == ARROW, true == ARROW),
        "cause_precision": _share(_causes(true), _causes(claimed)),
        "cause_recall": _share(_causes(claimed), _causes(true)),
        "hidden_precision": _share(_hidden_causes(true), _hidden_causes(claimed)),
        "hidden_recall": _share(_hidden_causes(claimed), _hidden_causes(true)),
        "arrow_true": _share(~ancestor.T, claimed == ARROW),
        "cause_true": _share(ancestor, _causes(claimed)),
    }


def _share(hits, among):
    return float(hits[among].mean()) if among.any() else np.nan


def _causes(marks):
    return (marks == ARROW) & (marks.T == TAIL)


def _hidden_causes(marks):
    return (marks == ARROW) & (marks.T == ARROW)
