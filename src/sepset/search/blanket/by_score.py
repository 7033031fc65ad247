"""`refine` for blankets: the whole graph of a narrow table, or the graph around each target of a wide one."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sepset import ci
from sepset.ci.asker import Asker
from sepset.ci.cost import Ledger
from sepset.ci.requests import Sets
from sepset.ci.tester import Settings, Setup, Tester
from sepset.ci.tests.tailored import Tailored
from sepset.data.table import Table
from sepset.design.design import Design
from sepset.design.structure import Structure
from sepset.parallel.pool import Pool
from sepset.search.blanket.asker import BlanketAsker
from sepset.search.blanket.evidence import Evidence, Tested
from sepset.search.blanket.findings import Blankets, Findings, Run, Scored, is_local, require_room
from sepset.search.blanket.forward import Start, select_forward
from sepset.search.blanket.from_graph import search_graph
from sepset.search.blanket.recheck import put_back
from sepset.search.facts import WidePart
from sepset.search.plan import Plan

MOST_NARROW_COLUMNS = 300  # up to here the whole graph takes seconds, on random graphs of mean degree 4
_MOST_ROUNDS = 4  # on random graphs of 2,000 columns, the third seldom changes a blanket
_MOST_SELECTED = 40  # for one column; a hub's further neighbours are left to the closing test
_MANY_LEVELS = 25  # past this, an indicator for each level makes every test slow
# Curves cost about five times what lines do, so they are sought on a sample, and not in the widest tables.
_CURVE_ROWS, _MOST_CURVE_COLUMNS, _CURVES_PER_COLUMN = 1000, 5_000, 5


class _Wide(NamedTuple):
    plan: Plan
    lines: Tester
    curves: Tester | None


def search_by_score(design: Design, plan: Plan, pool: Pool) -> Blankets:
    table = design.table
    size, targets = len(table.names), len(plan.targets)
    require_room(targets, size)
    if size <= MOST_NARROW_COLUMNS or not is_local(targets, size):
        return search_graph(design, plan, pool)
    # A part is chosen from all the columns, so its penalty and its closing test count them all.
    table = replace(table, penalised_as=size)
    setup = Setup(plan.seed, local=True)
    lines = _test_of_lines(table)._bind(table, setup, pool.local)
    curves = None
    if table.columns and not table.levels.all() and size <= _MOST_CURVE_COLUMNS:
        curves = ci.Block()._bind(table.sample(_CURVE_ROWS), setup, pool.local)
    runs = pool.run_tasks(_around, _Wide(plan, lines, curves), plan.targets, "targets")
    return Blankets(plan, lines, runs)


def _test_of_lines(table: Table) -> Settings:
    """A test that keeps its power on large sets, as one of counts would not."""
    if table.levels.max() > _MANY_LEVELS:
        return Tailored(curved=())  # it pools levels, which takes a pass over the table for each such column
    return ci.Block(linear=True) if table.levels.any() else ci.FisherZ()


def _around(wide: _Wide, target: int, pool: Pool | None = None) -> Run:
    """Grow a part of the table until it holds the blanket's own blankets, and all that the target needs."""
    plan, pool = wide.plan, pool or Pool()
    asker = BlanketAsker(replace(plan, test=wide.lines.settings, targets=[target]), wide.lines, pool)
    selector = BlanketAsker(replace(asker.plan, max_depth=_MOST_SELECTED), wide.lines, pool)
    spent, near = Ledger(), _near(selector, wide.curves, {target}, sweeps=2)
    part, explored, members = {target, *near}, {target}, near
    for turn in range(_MOST_ROUNDS):
        grown = part | members
        if len(members) <= _MOST_SELECTED:
            grown |= _near(selector, wide.curves, members - explored, sweeps=1)
        grown = grown if len(grown) <= MOST_NARROW_COLUMNS else part | members
        if turn and (grown == part or len(grown) > MOST_NARROW_COLUMNS):
            break
        part, explored = grown, explored | members
        columns = sorted(part)
        constraints = plan.constraints and Structure.among(plan.constraints, columns)
        design = Design.of(wide.lines.table.select(columns), constraints)
        blankets = search_graph(design, replace(plan, targets=[columns.index(target)]), pool)
        (inside,) = blankets.runs
        spent.add(inside.ledger)
        found = _renumbered(inside.found, columns, asker.variables)
        (closing,) = put_back(asker, {target: found}, barred=columns)
        members = set(found.members)
    found.evidence = replace(closing.evidence, later=found.evidence.later)
    found.undecided.update(closing.undecided)
    for ledger in (*asker.ledgers.values(), *selector.ledgers.values()):
        spent.add(ledger)
    facts = (WidePart(len(columns)), *blankets.facts)
    return Run(found, spent, None, Scored(columns, blankets.plan.test, facts))


def _near(asker: BlanketAsker, curves: Tester | None, subjects: set[int], sweeps: int) -> set[int]:
    """The columns that may be in these subjects' blankets. One too many does no harm."""
    starts = dict.fromkeys(sorted(subjects), Start())
    searches = select_forward(asker, "selection", starts, asker.log_alpha, sweeps)
    near = {y for search in searches for y in search.kept}
    for subject, search in zip(starts, searches):
        near.update(asker.rules.neighbors(subject))
        if curves is not None:
            near.update(_curved_with(asker, curves, subject, search.kept))
    return near


def _curved_with(asker: BlanketAsker, curves: Tester, subject: int, known: list[int]) -> list[int]:
    """The few other columns most dependent on the subject, once curves are allowed."""
    ledger = asker.ledgers[subject]
    ledger.begin_pass("selection")
    curved, y = Asker(curves, asker.pool, ledger, asker.plan.alpha), np.arange(asker.variables)
    y = np.delete(y, [subject, *known])
    for given in ([], known):
        log_p = curved.listed(subject, y, Sets.of([given]), 0).log_p
        y = y[np.argsort(log_p, kind="stable")[: np.count_nonzero(log_p <= asker.log_alpha)]]
    return list(y[:_CURVES_PER_COLUMN].tolist())


def _renumbered(found: Findings, columns: list[int], variables: int) -> Findings:
    """A part's findings, by the indices of the whole table."""

    def whole(indices: Iterable[int]) -> list[int]:
        return [columns[v] for v in indices]

    evidence = Evidence.blank(variables)
    for y, column in enumerate(columns):
        log_p, rows, given = found.evidence.test_of(y)
        evidence.later[column] = Tested(log_p, rows, tuple(whole(given)))
    return Findings(
        whole(found.members),
        True,
        evidence,
        set(whole(found.undecided)),
        set(whole(found.conditioned)),
        {columns[y]: whole(children) for y, children in found.shared_children.items()},
        {columns[y]: (why, whole(witness)) for y, (why, witness) in found.remarks.items()},
    )
