"""What the flexible stage did and found, in words."""

from collections.abc import Iterator

from sepset._errors import quoted
from sepset._notice import Notice
from sepset.design.design import Fact
from sepset.search.flexible.scope import Mending, NoSparseGraph, NotMended, OneTrait

_WITHOUT_LIMIT = "flexible=True or --flexible lifts the limit."


def sentences_of(fact: Fact) -> Iterator[str]:
    match fact:
        case NotMended("rows", limit):
            yield f"The flexible stage did not run, since it needs {limit:,} rows here."
        case NotMended("columns", columns):
            yield f"The flexible stage did not run, since {columns:,} columns are past its limit on work."
            yield _WITHOUT_LIMIT
        case Mending():
            yield _changes(fact)
            if fact.verdict == "dense":
                yield f"No sparse graph fits, so it added no link weaker than {fact.least_added}."
            if not fact.finished:
                yield f"It stopped at its limit on work; {_WITHOUT_LIMIT}"


def _changes(mending: Mending) -> str:
    done = []
    if mending.added:
        done.append(f"added {_pairs(mending.added)}")
    if mending.removed:
        done.append(f"removed {_pairs(mending.removed)}")
    if mending.turned:
        done.append(f"changed the direction of {mending.turned} {'edge' if mending.turned == 1 else 'edges'}")
    if not done:
        return "The flexible stage changed nothing."
    return f"The flexible stage {'; '.join(done)}."


def _pairs(pairs: tuple[tuple[str, str], ...]) -> str:
    return quoted([f"{a} -- {b}" for a, b in pairs], 3)


def notices_of(fact: Fact) -> Iterator[Notice]:
    match fact:
        case NoSparseGraph(floor, allows_hidden) if floor or not allows_hidden:
            finding = (
                "No sparse graph fits this table: many pairs stay dependent, whatever else is held fixed. "
                "Hidden causes are the likely reason"
            )
            remedies = [] if allows_hidden else ["To allow for them, use hidden=True or --hidden."]
            if floor:
                finding += f", so links weaker than {floor} are left out"
                remedies.append("To keep weaker links, use min_effect=0 or --min-effect 0.")
            yield Notice("poor-fit", f"{finding}.", " ".join(remedies), values={"floor": floor})
        case OneTrait(items):
            yield Notice(
                "one-trait",
                f"{quoted(items, 10)} look like items of one hidden trait: a single factor accounts for how "
                "they go together, and no column does. The edges among them are probably not causal.",
                "If they are a scale, replace them by its score.",
                items,
            )
