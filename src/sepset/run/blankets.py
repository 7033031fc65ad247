"""`markov_blanket` and `markov_blankets`: from a table to the columns that matter for a target."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from sepset._errors import InputError
from sepset._notice import Notice, emit
from sepset.data.reading import Name, Names, Reading
from sepset.graph.knowledge import Knowledge
from sepset.run.blanket import Blanket
from sepset.run.naming import blankets_of
from sepset.run.options import Searching, Test
from sepset.run.pipeline import run_blankets
from sepset.run.planning import study_for_search
from sepset.search.method import BLANKET_METHODS

if TYPE_CHECKING:
    from distributed import Client

_MOST_WARNINGS = 20


def markov_blanket(
    data: object,
    target: Name,
    method: str = "auto",
    test: Test = "auto",
    alpha: float | str = "auto",
    max_depth: int | None = None,
    bootstrap: int | str = 0,
    textbook: bool = False,
    seed: int = 0,
    n_jobs: int = -1,
    client: "Client | None" = None,
    *,
    knowledge: Knowledge | None = None,
    types: Mapping[Name, str] | None = None,
    columns: Names | None = None,
    drop: Names | None = None,
    missing: object = None,
    counts: Name | None = None,
    keep_odd_rows: bool = False,
    environment: Name | None = None,
    unit: Name | None = None,
    weights: Name | None = None,
    cluster: Name | None = None,
    flexible: bool | str = "auto",
) -> Blanket:
    """Find the columns given which no other says anything more about the target.

    The arguments that are not described here are as in `discover`.

    Args:
        data: A frame, a 2-D array, a path, or a DAG standing for its d-separation oracle.
        target: A column's name.
        method: "refine", which weighs a score, or "ipc-mb", "pcmb", "iamb" or "inter-iamb", which trust each
            test. "auto" is "refine", unless an oracle, test, alpha, max_depth or textbook calls for "ipc-mb".
        max_depth: The largest set to condition on.
        bootstrap: How many resamples to search as well, for each member's frequency. "auto" is none.
        knowledge: Tiers, roles, and forbidden or required arrows. It never removes a dependent column.

    Returns:
        The members, strongest first, with the evidence for every column.
    """
    if isinstance(target, Iterable) and not isinstance(target, str | tuple):
        raise InputError(
            "target is one column's name. For several, use markov_blankets(data, targets=[...]); "
            "for values held apart from the table, use MarkovBlanketSelector."
        )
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
    )
    options = Searching(
        method=method,
        test=test,
        alpha=alpha,
        knowledge=knowledge,
        max_depth=max_depth,
        bootstrap=bootstrap,
        textbook=textbook,
        seed=seed,
        n_jobs=n_jobs,
        client=client,
        flexible=flexible,
    )
    blanket = _find(data, reading, options, (str(target),))[str(target)]
    emit(blanket.warnings)
    return blanket


def markov_blankets(
    data: object,
    method: str = "auto",
    test: Test = "auto",
    alpha: float | str = "auto",
    max_depth: int | None = None,
    bootstrap: int | str = 0,
    textbook: bool = False,
    seed: int = 0,
    n_jobs: int = -1,
    client: "Client | None" = None,
    *,
    targets: Names | None = None,
    knowledge: Knowledge | None = None,
    types: Mapping[Name, str] | None = None,
    columns: Names | None = None,
    drop: Names | None = None,
    missing: object = None,
    counts: Name | None = None,
    keep_odd_rows: bool = False,
    environment: Name | None = None,
    unit: Name | None = None,
    weights: Name | None = None,
    cluster: Name | None = None,
    flexible: bool | str = "auto",
) -> dict[str, Blanket]:
    """The blanket of every usable column, or of each of `targets`. The options are `markov_blanket`'s.

    The targets share their work, so each blanket's cost is its part of the whole. With `textbook=True`
    they share nothing.
    """
    named: tuple[str, ...] = ()
    if targets is not None:
        listed = targets if isinstance(targets, Iterable) and not isinstance(targets, str) else [targets]
        if not (named := tuple(dict.fromkeys(map(str, listed)))):
            raise InputError("targets is empty. Name some columns, or leave it out for all.")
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
    )
    options = Searching(
        method=method,
        test=test,
        alpha=alpha,
        knowledge=knowledge,
        max_depth=max_depth,
        bootstrap=bootstrap,
        textbook=textbook,
        seed=seed,
        n_jobs=n_jobs,
        client=client,
        flexible=flexible,
    )
    blankets = _find(data, reading, options, named)
    notices = list(dict.fromkeys(notice for blanket in blankets.values() for notice in blanket.warnings))
    if (more := len(notices) - _MOST_WARNINGS) > 1:
        rest = Notice("more-warnings", f"There are {more:,} more warnings.", "See each blanket's `warnings`.")
        notices[_MOST_WARNINGS:] = [rest]
    emit(notices)
    return blankets


def _find(data: object, reading: Reading, options: Searching, named: tuple[str, ...]) -> dict[str, Blanket]:
    """The blankets of the `named` columns in their order, or of all if none is named."""
    study = study_for_search(data, reading, options, BLANKET_METHODS, named)
    targets = named or study.names
    found = blankets_of(run_blankets(study, options, targets))
    return {name: found[name] for name in targets}
