"""Which plan a question gets, and which rows may answer it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sepset._errors import InputError
from sepset._notice import Notice
from sepset.data.table import Table
from sepset.effects.beliefs import Beliefs
from sepset.effects.estimator.grouping import Grouping, grouping_of
from sepset.effects.estimator.prepared import Prepared
from sepset.effects.learnt import no_mediator, plan_if_turned_round, plan_on_learnt
from sepset.effects.plan import Plan, Way
from sepset.effects.screening_off import reaches_past
from sepset.effects.stated import follows_cause, objections, plan_on_stated
from sepset.effects.terms import numerals
from sepset.graph.graph import Graph
from sepset.graph.walk import links, reach


@dataclass(frozen=True)
class Asked:
    """A question, as `sepset.effect` takes it."""

    cause: str
    outcome: str
    values: object = None
    level: object = None
    adjust: tuple[str, ...] | None = None
    by: str | None = None
    through: tuple[str, ...] = ()
    learner: Any = None
    seed: int = 0
    horizon: int | None = None
    push: bool = False
    brief: bool = False  # only the effect itself is wanted, and only for a category's commoner levels

    def __post_init__(self) -> None:
        if self.cause == self.outcome:
            raise InputError(
                f"The cause and the outcome are both {self.cause!r}. Name two different columns."
            )
        for option, names in (("adjust", self.adjust or ()), ("through", self.through)):
            for name in {self.cause, self.outcome}.intersection(names):
                raise InputError(f"{option} cannot hold the cause or the outcome. Take {name!r} out of it.")
        if self.by == self.outcome or self.by in self.through:
            raise InputError(
                f"by cannot use {self.by!r}, which follows the cause. Name a column that comes first."
            )
        for name in sorted(set(self.through).intersection(self.adjust or ())):
            raise no_mediator(name, "it is in adjust, which is for columns that come before the cause")

    @property
    def columns(self) -> tuple[str, ...]:
        named = self.cause, self.outcome, *(self.adjust or ()), *self.through, self.by
        return tuple(dict.fromkeys(name for name in named if name is not None))


def plan_for(rows: Prepared, beliefs: Beliefs | None, asked: Asked) -> Plan:
    table, cause, outcome = rows.table, asked.cause, asked.outcome
    grouping = grouping_of(rows, table.index[cause], table.index[outcome])
    randomised = _experiments_on(table, cause) is not None
    if beliefs is None or asked.adjust is not None:
        way = Way(needed=frozenset(asked.adjust or ()), mediators=asked.through)
        plan = _beside_graph(Plan("adjust", (way,)), table, beliefs, asked)
        return replace(plan, notices=(*plan.notices, *_not_held(table, grouping, cause, way.needed)))
    if beliefs.learnt and not beliefs.graph.is_pag:
        if again := restating(table, outcome).keys() - set(asked.columns):
            beliefs = beliefs.assuming(lambda a, b: b in again and a not in again)
        beliefs = _with_design(beliefs, table, grouping, asked, randomised)
        plan = plan_on_learnt(beliefs, cause, outcome, asked.through)
        if plan.ruled_out == "data" and reaches_past(rows, beliefs, outcome, cause):
            plan = plan_if_turned_round(beliefs, cause, outcome, asked.through)
        return replace(plan, source="experiment") if randomised else plan
    if randomised:
        beliefs = replace(beliefs, graph=_cut_off(beliefs.graph, cause))
    plan = plan_on_stated(beliefs, cause, outcome, _hidden(table, beliefs), asked.through, asked.by)
    notices = _not_held(table, grouping, cause, frozenset(beliefs.parents[cause]))
    return _checked_detours(replace(plan, notices=tuple(notices)), table, asked)


def _hidden(table: Table, beliefs: Beliefs) -> set[str]:
    absent = {name for name in beliefs.graph.nodes if name not in table.index and name not in beliefs.fixed}
    return absent.union(beliefs.graph.latent)


def _beside_graph(plan: Plan, table: Table, beliefs: Beliefs | None, asked: Asked) -> Plan:
    """The user's own set is used, whatever the graph says of it."""
    if beliefs is None:
        return plan
    cause, outcome = asked.cause, asked.outcome
    sure = links(beliefs.arrows - beliefs.presumed)
    if asked.by is not None and asked.by != cause and asked.by in reach(sure, [cause]):
        raise follows_cause(asked.by, cause)
    for name in asked.through:
        if cause in reach(sure, [name]):
            raise no_mediator(name, f"it comes before {cause!r}")
        if name in reach(sure, [outcome]):
            raise no_mediator(name, f"it follows {outcome!r}")
    way = replace(
        plan.ways[0], between=frozenset(v for v in reach(sure, [cause]) if outcome in reach(sure, [v]))
    )
    notices = objections(beliefs, cause, outcome, _hidden(table, beliefs), set(way.needed))
    return replace(plan, ways=(way,), notices=tuple(notices))


def _with_design(
    beliefs: Beliefs, table: Table, grouping: Grouping, asked: Asked, randomised: bool
) -> Beliefs:
    """What the study's design and the question itself say of the order."""
    cause, by = asked.cause, asked.by
    first = {table.names[v] for v in (*grouping.fixing, grouping.period) if v is not None}
    first -= {*asked.through, *beliefs.known_after(cause)}
    if by is not None and by != cause:
        placed_later = beliefs.precedes(cause, by) and cause not in beliefs.exogenous
        if placed_later or by in reach(links(beliefs.arrows - beliefs.presumed), [cause]):
            raise follows_cause(by, cause)
        first.add(by)
    if not (first or randomised):
        return beliefs
    known = beliefs.precedes

    def order(a: str, b: str) -> bool:
        if a in first:
            return b in (cause, asked.outcome) or b in asked.through
        return randomised and a == cause and b not in first and b != cause and not known(b, cause)

    return beliefs.assuming(order)


def _cut_off(graph: Graph, cause: str) -> Graph:
    """An experiment frees the cause of its own causes, hidden ones included."""
    edges = []
    for a, b, kind in graph.edges:
        if cause not in (a, b):
            edges.append((a, b, kind))
        elif kind in ("--", "o-o") or (a == cause and kind != "<->"):
            edges.append((cause, b if a == cause else a, "->"))
    return Graph(graph.nodes, edges=edges, pag=graph.is_pag, latent=graph.latent)


def _not_held(table: Table, grouping: Grouping, cause: str, confounders: frozenset[str]) -> list[Notice]:
    names = [table.names[v] for v in grouping.fixing if table.levels[v] and table.names[v] in confounders]
    return [
        Notice(
            "cause-fixed-by-label",
            f"Each value of {name!r} has one value of {cause!r}, so it cannot be adjusted for. The answer "
            f"holds only if the values of {name!r} that got each value of the cause are otherwise alike.",
            columns=[name, cause],
        )
        for name in names
    ]


def _checked_detours(plan: Plan, table: Table, asked: Asked) -> Plan:
    instrumented = any(way.instruments for way in plan.ways)
    if not instrumented and not any(way.front_door for way in plan.ways):
        return plan
    detour = "an instrument" if instrumented else "a front door"
    options = {
        "by": asked.by,
        "through": asked.through or None,
        "learner": asked.learner if instrumented else None,
    }
    for option, value in options.items():
        if value is not None:
            raise InputError(
                f"A hidden cause confounds {asked.cause!r} and {asked.outcome!r}, so the effect comes from "
                f"{detour}, which gives one number for the whole. Leave {option} out."
            )
    cause = table.index[asked.cause]
    if instrumented and table.levels[cause] > 2 and numerals(table, cause) is None:
        obstacle = "a hidden cause confounds the two, and an instrument needs a number or two levels as cause"
        return Plan(plan.source, obstacle=obstacle)
    return plan


def rows_for(table: Table, plan: Plan, asked: Asked) -> Table:
    """Only the experiments on the cause, if any, and never those that set what the effect passes through."""
    if table.targeted is None or table.roles.environment is None:
        return table
    passing = {asked.outcome, *asked.through}.union(*(way.between for way in plan.ways)) - {asked.cause}
    acting = table.targeted[:, [table.index[name] for name in passing if name in table.index]].any(axis=1)
    kept = ~np.isin(table.roles.environment, np.flatnonzero(acting))
    if (experiments := _experiments_on(table, asked.cause)) is not None:
        kept &= experiments
    if not kept.any():
        raise InputError(
            f"Every row that could show the effect of {asked.cause!r} is from an experiment that sets "
            f"{asked.outcome!r}, or a column that leads to it. Give other rows too."
        )
    return table if kept.all() else table.take(np.flatnonzero(kept))


def _experiments_on(table: Table, cause: str) -> np.ndarray | None:
    """Their rows, if they set the cause to more than one value."""
    if table.targeted is None or table.roles.environment is None:
        return None
    v = table.index[cause]
    rows = table.targeted[table.roles.environment, v]
    return rows if len(np.unique(table.columns[v][rows & table.present(v)])) > 1 else None


def restating(table: Table, outcome: str) -> dict[str, str]:
    """The outcome's bands, and the measure of which it is bands, are the outcome again. Each has a reason."""
    found = {}
    for fine, coarse in table.determined:
        if fine == outcome:
            found[coarse] = f"It is worked out from {outcome}."
        elif coarse == outcome:
            found[fine] = f"It defines {outcome}."
    return found
