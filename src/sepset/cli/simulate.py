"""`sepset simulate`: a table drawn from a known graph, and that graph."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from sepset._errors import InputError, printable
from sepset._files import check_writable, write_atomically
from sepset.cli.knowledge import split_names

DEFAULT_NODES = 10


def simulate(
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="NAME.csv", help="The table. Its graph goes in NAME.truth.json."),
    ],
    rows: Annotated[int, Option(help="Rows to draw, for each environment or unit.")] = 1000,
    kind: Annotated[
        str | None, Option(help="The data: linear (the default), nonlinear, categorical or mixed.")
    ] = None,
    nodes: Annotated[int | None, Option(help=f"Nodes of the random DAG. [default: {DEFAULT_NODES}]")] = None,
    degree: Annotated[float | None, Option(help="Its mean number of edges at a node. [default: 2]")] = None,
    probability: Annotated[float | None, Option(help="Or the share of its pairs that are joined.")] = None,
    scale_free: Annotated[bool, Option("--scale-free", help="Give it hubs; else it is Erdos-Renyi.")] = False,
    network: Annotated[
        Path | None, Option(metavar="FILE", help="Draw from this BIF network's own tables instead.")
    ] = None,
    graph: Annotated[
        Path | None, Option(metavar="FILE", help="Draw from this DAG instead, with random parameters.")
    ] = None,
    hidden: Annotated[int, Option(help="Hide so many common causes. The truth is then a PAG.")] = 0,
    hide: Annotated[list[str] | None, Option(metavar="A,B", help="Or hide these nodes. Repeatable.")] = None,
    intervention: Annotated[
        list[str] | None,
        Option(metavar="VALUE=A,B", help="An environment that sets these nodes. Repeatable."),
    ] = None,
    environments: Annotated[
        int | None, Option(help="Environments that set nothing: controls, batches or sites.")
    ] = None,
    shift: Annotated[float, Option(help="How far each environment shifts each number.")] = 0,
    lags: Annotated[int, Option(help="Draw a series, with causes up to so many steps back.")] = 0,
    units: Annotated[int | None, Option(help="Draw a panel of so many series.")] = None,
    seed: Annotated[int, Option(help="The same seed gives the same files.")] = 0,
) -> None:
    """Draw a table from a known graph, and save both."""
    from sepset import read_graph
    from sepset.simulate import random_dag, read_network, sample, true_pag

    given = network or graph
    shaped = scale_free or lags or any(option is not None for option in (nodes, degree, probability))
    if (network and graph) or (given and shaped):
        raise InputError(
            "Choose one source: --network, --graph, or a random DAG (--nodes, --degree, --probability, "
            "--scale-free, --lags)."
        )
    if hidden and hide:
        raise InputError("Give a number with --hidden or names with --hide, not both.")
    truth_path = _truth_path(output, given)
    source: Any
    if network:
        source = read_network(network)
    elif graph:
        source = read_graph(graph)
    else:
        size = DEFAULT_NODES if nodes is None else nodes
        shape = "scale-free" if scale_free else "erdos-renyi"
        source = random_dag(size, degree=degree, probability=probability, kind=shape, lags=lags, seed=seed)
    left_out = hidden or [name for entry in hide or () for name in split_names(entry)]
    table = sample(
        source,
        rows,
        kind=kind,
        hidden=left_out,
        interventions=_interventions(intervention or []),
        environments=environments,
        shift=shift,
        units=units,
        seed=seed,
    )
    truth = true_pag(source, table) if left_out else source.graph if network else source
    write_atomically(output, _as_csv(table))
    truth.save(truth_path)
    drawn = f"{len(table):,} rows of {table.shape[1]:,} columns"
    print(printable(f"Wrote {drawn} to {output}, and their graph to {truth_path}."), file=sys.stderr)


def _interventions(entries: list[str]) -> dict[str, list[str]]:
    targets: dict[str, list[str]] = {}
    for entry in entries:
        value, equals, names = entry.partition("=")
        if not (value and equals):
            raise InputError(
                f"--intervention takes an environment and its nodes, as in low=X1,X2, not {entry!r}."
            )
        targets.setdefault(value, []).extend(split_names(names))
    return targets


def _truth_path(output: Path, source: Path | None) -> Path:
    if output.suffix.lower() != ".csv":
        raise InputError(f"The table is written as CSV, so name it NAME.csv, not {str(output)!r}.")
    truth_path = output.with_suffix(".truth.json")
    for path in (output, truth_path):
        if check_writable(path) == (source and source.expanduser().resolve()):
            raise InputError(f"Writing {str(path)!r} would replace the input. Choose another --output.")
    return truth_path


def _as_csv(table: Any) -> str:
    """Refuse or guard what a spreadsheet would run: names and levels may come from a user's file."""
    from sepset.graph.formats.edge_list import guard, guard_value

    for name in table.columns:
        if guard(name) != name:  # a guarded name would no longer match the graph's
            raise InputError(f"A spreadsheet would not take the name {name!r} as text. Rename that node.")
    for name in table.select_dtypes("category"):
        table[name] = table[name].cat.rename_categories(guard_value)
    return str(table.to_csv(index=False, float_format="%.8g", lineterminator="\n"))
