"""The whole P3PC study, part by part."""

from pathlib import Path
from typing import NamedTuple

import sepset
from sepset._errors import InputError
from sepset._notice import Notice, emit
from sepset.studies.networks import read_networks
from sepset.studies.p3pc import oracle, sampled
from sepset.studies.p3pc.statements import check_statements
from sepset.studies.run import Run, open_run


class Size(NamedTuple):
    network_seeds: int
    random_dags: int  # for each number of nodes and of edges
    statement_dags: int
    constants_networks: int  # the first of Table 1, which are the cheapest
    constants_dags: int
    constants_seeds: int
    table_nodes: int
    table_rows: tuple[int, ...]
    tables: int
    screen_rows: int
    screen_tables: int


FULL = Size(200, 50, 4000, 10, 40, 3, 30, (100, 300, 1000, 5000), 8, 500, 12)
QUICK = Size(9, 3, 200, 3, 2, 1, 12, (300, 1000), 1, 200, 1)


def reproduce(networks: Path | None, out: Path | None, quick: bool, seed: int, n_jobs: int) -> Run:
    size = QUICK if quick else FULL
    dags = read_networks(networks, oracle.TABLE_1, (".json", ".bif", ".bif.gz"), _read_dag)
    dags = {name: dag for name, dag in dags.items() if _is_the_papers(name, dag)}
    with open_run("p3pc", out, seed, n_jobs) as run:
        oracle.on_networks(run, dags, size.network_seeds)
        oracle.on_random_dags(run, size.random_dags)
        check_statements(run, size.statement_dags)
        first = dict(list(dags.items())[: size.constants_networks])
        oracle.with_other_constants(run, first, size.constants_dags, size.constants_seeds)
        sampled.on_tables(run, size.table_nodes, size.table_rows, size.tables)
        sampled.with_model_screens(run, size.screen_rows, size.screen_tables)
    return run


def _read_dag(path: Path) -> sepset.Graph:
    graph = sepset.read_graph(path)
    if not graph.is_dag:
        raise InputError(f"{str(path)!r} is not a DAG. Direct every edge, and remove any cycle.")
    return graph


def _is_the_papers(name: str, dag: sepset.Graph) -> bool:
    """Another graph's ratio would be judged against the paper's, and a dense one might never finish."""
    nodes, edges, _ = oracle.TABLE_1[name]
    if (len(dag.nodes), len(dag.directed)) == (nodes, edges):
        return True
    found = f"{len(dag.nodes):,} nodes and {len(dag.directed):,} edges"
    finding = f"Skipping {name!r}: its file has {found}, where the paper's network has {nodes} and {edges}."
    emit([Notice("network-skipped", finding)])
    return False
