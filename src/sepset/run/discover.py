"""`discover`: from a table to a graph."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

from sepset._notice import emit
from sepset.data.reading import Name, Names, Reading
from sepset.graph.knowledge import Knowledge
from sepset.run.naming import result_of
from sepset.run.options import Searching, Test
from sepset.run.pipeline import run_graph
from sepset.run.planning import study_for_search
from sepset.run.result import Result
from sepset.search.method import GRAPH_METHODS

if TYPE_CHECKING:
    from distributed import Client


def discover(
    data: object,
    method: str = "auto",
    test: Test = "auto",
    screen: Test = "auto",
    alpha: float | str = "auto",
    knowledge: Knowledge | None = None,
    max_depth: int | None = None,
    bootstrap: int | str = "auto",
    textbook: bool = False,
    seed: int = 0,
    n_jobs: int = -1,
    client: "Client | None" = None,
    *,
    c1: int | None = None,
    c2: int | None = None,
    types: Mapping[Name, str] | None = None,
    columns: Names | None = None,
    drop: Names | None = None,
    missing: object = None,
    counts: Name | None = None,
    keep_odd_rows: bool = False,
    min_effect: float | str = "auto",
    hidden: bool = False,
    environment: Name | None = None,
    interventions: Mapping[Hashable, Names] | None = None,
    time: Sequence[Name] | Name | bool | None = None,
    unit: Name | None = None,
    lags: int | str = "auto",
    season: Sequence[float] | float | str = "auto",
    difference: Names | bool | None = None,
    weights: Name | None = None,
    cluster: Name | None = None,
    flexible: bool | str = "auto",
    presume: bool = True,
) -> Result:
    """Find which variables directly cause which.

    Each argument has a flag of the same name with dashes, which is singular if it is repeated. Options that
    cannot work together are refused, and none is ignored.

    Args:
        data: A pandas, Polars or Arrow frame, a 2-D array, a path, a `CorrelationMatrix`, or a `Graph` that
            is a DAG, standing for its d-separation oracle. Names become strings; an array's are "0", "1", …
        method: "refine", "p3pc", "peel", "pc-stable", "pc" or "fci". "auto" is "refine", unless another
            option calls for a search by tests.
        test: The test for small sets: a name, an object from `sepset.ci`, or a function `(x, y, z) -> p`.
        screen: The test for large sets, given likewise.
        alpha: A p-value above it counts as independence. "auto" tightens as tables widen.
        knowledge: What is known of causes and effects, which the graph will obey.
        max_depth: The largest small set to condition on. It does not limit the screen.
        bootstrap: How many refits on half the rows tell firm arrows from tentative ones. "auto" runs 20
            where that is cheap.
        textbook: Run the method exactly as published, and count every test that it asks for.
        seed: The seed of every random choice.
        n_jobs: How many threads to use; -1 for every core. It does not change the result.
        client: A Dask client to run on. Its flag is `--scheduler`.
        c1: How many large sets P3PC tries for each pair; 3 by default.
        c2: How many variables each of those leaves out; 4 by default.
        types: "number", "category" or "log", by column.
        columns: The only columns to use.
        drop: The columns to leave out.
        missing: The values that mean "missing", as a list or by column. An empty list keeps the codes,
            such as 99 beside a scale of 1 to 7, that would be taken for no answer.
        counts: A column that says how many cases each row stands for.
        keep_odd_rows: Keep the rows that are so extreme that each could make edges by itself.
        min_effect: The weakest partial correlation that earns an edge. "auto" sets a floor only on a table
            that no sparse graph fits.
        hidden: Allow for hidden causes, and give a PAG.
        environment: The column that names each row's condition, batch or site.
        interventions: The columns that each environment acted on.
        time: The column that says when each row was measured, or a list of a date and an hour. Without it,
            rows that follow one another by a date are searched as a series, and the same-time edges are
            returned. False turns that off.
        unit: The column that says on whom each row was measured.
        lags: The largest lag, in steps.
        season: The cycles to remove, in steps; 0 for none.
        difference: The columns of a series to take changes of.
        weights: A column of survey weights.
        cluster: The column that says which rows were sampled together, as the pupils of one school are.
        flexible: Whether to mend the graph with a test that assumes no shape of mechanism. "auto" does so
            within a limit on work, unless a test is named. True lifts the limit.
        presume: Whether `claimed` may direct an edge from what its columns are called.

    Returns:
        The graph, with how far to trust each edge and the evidence for every pair.
    """
    reading = Reading(
        types=types,
        columns=columns,
        drop=drop,
        missing=missing,
        counts=counts,
        keep_odd_rows=keep_odd_rows,
        weights=weights,
        cluster=cluster,
        environment=environment,
        unit=unit,
        interventions=interventions,
        time=time,
        lags=lags,
        season=season,
        difference=difference,
    )
    options = Searching(
        method=method,
        test=test,
        screen=screen,
        alpha=alpha,
        knowledge=knowledge,
        max_depth=max_depth,
        bootstrap=bootstrap,
        textbook=textbook,
        seed=seed,
        n_jobs=n_jobs,
        client=client,
        c1=c1,
        c2=c2,
        min_effect=min_effect,
        hidden=hidden,
        flexible=flexible,
        presume=presume,
    )
    result = result_of(run_graph(study_for_search(data, reading, options, GRAPH_METHODS), options))
    emit(result.warnings)
    return result
