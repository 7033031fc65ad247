"""The facts of a run in words: sentences for its `reason`, and notices where a fact is cause for doubt."""

from collections.abc import Iterable, Iterator, Sequence

from sepset._errors import listed, quoted
from sepset._notice import Notice
from sepset.audit import mending, series
from sepset.design.design import Fact
from sepset.design.groups import WithinGroups
from sepset.design.survey import Clustered, Weighted
from sepset.design.time.facts import Rough, TimeFact
from sepset.search import facts
from sepset.search.flexible.scope import NoSparseGraph

Facts = Iterable[Fact | str]  # a stage of one's own may just give a sentence or a `Notice`


def sentences_of(told: Facts) -> Iterator[str]:
    for fact in told:
        match fact:
            case Notice():
                pass
            case str():
                yield fact
            case TimeFact():
                yield from series.sentences_of(fact)
            case WithinGroups(sizes):
                groups = " and ".join(f"the {size:,} values of {name!r}" for name, size in sizes.items())
                yield f"Rows are compared within {groups}."
            case Weighted(column, rows, effective):
                yield f"Rows are weighted by {column!r}, which makes the {rows:,} worth {effective:,}."
            case Clustered(column, clusters):
                yield f"Rows that share one of the {clusters:,} values of {column!r} count for less."
            case facts.ScoreChosen():
                yield f"Score: {fact.test} ({_why_score(fact)})."
                if fact.gaps:
                    yield "Missing cells are taken to be missing at random."
            case facts.CategoriesModelled(ways) if ways:
                yield f"Categories: {_ways(ways)}."
            case facts.WidePart(columns):
                yield f"The table is wide, so the {columns:,} columns nearest the target were scored."
            case facts.HiddenNotSought():
                yield "On counts, hidden causes are allowed for but not sought: this is the best DAG's PAG."
            case facts.NoLargeSets(left_out):
                yield f"With {left_out} variables or fewer there is no large set to screen on."
            case facts.Rechecked(restored, screened):
                yield f"The re-check put back {restored:,} of the {screened:,} screened pairs."
            case _:
                yield from mending.sentences_of(fact)


def notices_of(told: Facts, names: Sequence[str]) -> Iterator[Notice]:
    told = list(told)
    is_rough = any(isinstance(fact, Rough) for fact in told)
    for fact in told:
        match fact:
            case NoSparseGraph() if is_rough:  # that notice has said so
                pass
            case Notice():
                yield fact
            case TimeFact():
                yield from series.notices_of(fact)
            case WithinGroups(sizes, incomplete=True):
                yield Notice(
                    "background-remains",
                    "The categories have too many levels to be wholly freed of what differs between the "
                    f"values of {quoted(sizes)}, so some edges may be false.",
                    "Merge rare levels, or choose fewer categories.",
                    sizes,
                )
            case facts.ParentLimit(most, columns):
                yield Notice(
                    "parent-limit",
                    f"{quoted(columns, 10)} reached the limit of {most} parents, and may have more.",
                    "Add rows, or choose fewer columns.",
                    columns,
                    {"limit": most},
                )
            case facts.Floored(floor, failing, checked):
                yield Notice(
                    "poor-fit",
                    f"The model fits this table badly: in {failing} of {checked} columns, the size of the "
                    f"noise follows another's. That alone can make edges, so links weaker than {floor} are "
                    "left out.",
                    "To keep them, use min_effect=0 or --min-effect 0.",
                    values={"floor": floor},
                )
            case facts.WeakScreen(obstacle, skipped=True):
                yield Notice(
                    "screen-skipped",
                    f"The large-set screen was skipped for lack of power: {obstacle}. PC-stable ran alone.",
                )
            case facts.WeakScreen(obstacle):
                yield Notice(
                    "weak-screen",
                    f"'peel' has low power here: {obstacle}.",
                    "Prefer 'pc-stable' or 'refine'.",
                )
            case facts.IllegalPag():
                yield Notice(
                    "illegal-pag",
                    "No causal graph has this PAG: FCI's tests disagree, so some marks are wrong.",
                    "hidden=True or --hidden, without a test, an alpha or a method, gives a legal PAG.",
                )
            case facts.SetsSkipped(edges):
                yield Notice(
                    "sets-skipped",
                    "There were too many sets to try them all, so these edges may be spare: "
                    f"{quoted((f'{names[a]} -- {names[b]}' for a, b in edges), 10)}.",
                    "With max_depth or --max-depth, every set up to that size is tried.",
                    dict.fromkeys(names[v] for edge in edges for v in edge),
                )
            case Fact():
                yield from mending.notices_of(fact)


def column_notes(told: Facts) -> dict[str, str]:
    """For the data check: how each category was modelled."""
    notes = {}
    for fact in told:
        if isinstance(fact, facts.CategoriesModelled):
            for name, way in fact.ways.items():
                notes[name] = f"modelled by {way}"
                if name in fact.orders:
                    notes[name] += f", in the order {listed(fact.orders[name], 8)}"
    return notes


def _why_score(score: facts.ScoreChosen) -> str:
    if score.named:
        return "you chose it"
    if score.curved:
        return f"with curves for {quoted(score.curved, 3)}, where a line fits badly"
    if not score.categories:
        return "every column is a number, and no relation is strongly curved"
    if score.numbers:
        return "the table has both numbers and categories, and no strong curve"
    if score.test == "tailored":
        return "every column is a category, and they add up"
    return "a Dirichlet score, since every column is a category"


def _ways(ways: dict[str, str]) -> str:
    columns: dict[str, list[str]] = {}
    for name, way in ways.items():
        columns.setdefault(way, []).append(name)
    if len(columns) == 1:
        return next(iter(columns))
    return "; ".join(f"{way} for {quoted(names, 3)}" for way, names in columns.items())
