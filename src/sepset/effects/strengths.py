"""Each edge's sign and size, from one fit of each column on its parents."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

import numpy as np

from sepset.data.table import Table
from sepset.effects.family import Family
from sepset.effects.strength import Strength
from sepset.effects.terms import Number
from sepset.graph.core import Core
from sepset.graph.extension import extension_of
from sepset.parallel.pool import single_threaded_blas

IndexEdge = tuple[int, int, str]

_LOGGED = {(False, False): "", (True, False): "cause", (False, True): "effect", (True, True): "both"}


def edge_strengths(table: Table, edges: Iterable[IndexEdge]) -> tuple[Strength, ...]:
    """A record for each (a, b, kind), in the same order."""
    edges = list(edges)
    weights = table.roles.weights
    if weights is not None:  # they may count as cases here, since no size has an interval
        table = table.with_roles(counts=weights / weights.mean())
    parents = _one_dag(edges)
    undecided = {v for a, b, kind in edges for v in {"--": (a, b), "o-o": (a, b), "o->": (b,)}.get(kind, ())}
    wanted = defaultdict(list)
    for i, (a, b, kind) in enumerate(edges):
        if kind == "<->":  # what the two share once the causes of both are held
            a, b = sorted((a, b))
            wanted[b, *sorted(parents[a] | parents[b] | {a})].append((i, a))
        else:
            a, b = (a, b) if a in parents[b] else (b, a)
            wanted[b, *sorted(parents[b])].append((i, a))

    number = cache(partial(Number, table))
    strengths = {}
    with single_threaded_blas:
        for (child, *causes), members in wanted.items():
            if table.correlation is None:
                measure = Family(table, number, child, causes).measure
            else:
                measure = _from_correlation(table.correlation, child, causes)
            for i, parent in members:
                a, b, kind = edges[i]
                fields = measure(parent)
                if kind != "->":
                    fields = {key: fields[key] for key in fields.keys() & {"sign", "partial_correlation"}}
                strengths[i] = Strength(
                    table.names[a],
                    table.names[b],
                    0 if table.lags is None else int(table.lags[a] - table.lags[b]),
                    kind=kind,
                    logged=_LOGGED[table.names[a] in table.logged, table.names[b] in table.logged],
                    settled=b not in undecided,
                    **fields,
                )
    return tuple(strengths[i] for i in range(len(edges)))


def _one_dag(edges: list[IndexEdge]) -> defaultdict[int, set[int]]:
    """Each column's parents in one DAG of the class. Where no DAG fits, each edge still gets a direction."""
    arrows = [(a, b) for a, b, kind in edges if kind in ("->", "o->")]
    if lines := {(min(a, b), max(a, b)) for a, b, kind in edges if kind in ("--", "o-o")}:
        ends = {v for line in lines for v in line}
        near = [(a, b, "->") for a, b in arrows if a in ends or b in ends]
        size = 1 + max(max(edge[:2]) for edge in edges)
        chosen = set(extension_of(Core(size, near + [(a, b, "--") for a, b in lines])).arrows)
        arrows += [(b, a) if (b, a) in chosen else (a, b) for a, b in lines]
    parents = defaultdict(set)
    for a, b in arrows:
        parents[b].add(a)
    return parents


def _from_correlation(matrix: np.ndarray, child: int, parents: list[int]) -> Callable[..., dict[str, Any]]:
    block = matrix[np.ix_([*parents, child], [*parents, child])]
    precision = np.linalg.inv(block + 1e-12 * np.eye(len(block)))

    def measure(parent: int) -> dict[str, Any]:
        i = parents.index(parent)
        shared, own, its = -float(precision[i, -1]), float(precision[i, i]), float(precision[-1, -1])
        if not (own > 0 and its > 0):
            return {}
        return {
            "sign": "-" if shared < 0 else "+",
            "standardised": shared / its,
            "partial_correlation": shared / math.sqrt(own * its),
        }

    return measure
