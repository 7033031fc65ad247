"""The blanket methods that trust each test: every target's findings, and what each cost."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sepset.ci.tester import Setup, Tester
from sepset.design.design import Design
from sepset.parallel.pool import Pool
from sepset.search.blanket.asker import BlanketAsker
from sepset.search.blanket.findings import (
    ROWS_PER_CELL,
    Blankets,
    Findings,
    Run,
    is_local,
    require_room,
)
from sepset.search.blanket.iamb import find_by_growing
from sepset.search.blanket.ipc_mb import find_can_pc
from sepset.search.blanket.pcmb import get_pcd
from sepset.search.blanket.spouses import find_by_topology
from sepset.search.plan import Plan

Find = Callable[[BlanketAsker], list[Findings]]


def _search(find: Find, design: Design, plan: Plan, pool: Pool, large_sets: bool = False) -> Blankets:
    table = design.table
    size, targets = len(table.names), len(plan.targets)
    require_room(targets, size)
    # Conditioning on the whole blanket soon spreads the rows too thinly for a test of counts.
    if (plan.textbook or large_sets) and getattr(plan.test, "rows_per_cell", None) == 0:
        plan = replace(plan, test=replace(plan.test, rows_per_cell=ROWS_PER_CELL))  # type: ignore[call-arg]
    tester = plan.test._bind(table, Setup(plan.seed, is_local(targets, size)), pool.local)
    if plan.textbook:
        return Blankets(plan, tester, pool.run_tasks(_alone, (find, plan, tester), plan.targets, "targets"))
    asker = BlanketAsker(plan, tester, pool)
    found = zip(find(asker), [asker.ledgers[target] for target in plan.targets])
    return Blankets(plan, tester, [Run(each, ledger, ledger.tests.total()) for each, ledger in found])


def _alone(shared: tuple[Find, Plan, Tester], target: int, pool: Pool | None = None) -> Run:
    find, plan, tester = shared
    asker = BlanketAsker(replace(plan, targets=[target]), tester, pool or Pool())
    (found,) = find(asker)
    assert asker.memo is not None
    return Run(found, asker.ledgers[target], asker.memo.distinct)


ipc_mb = partial(_search, partial(find_by_topology, step=find_can_pc, mutual_spouses=False))
pcmb = partial(_search, partial(find_by_topology, step=get_pcd, mutual_spouses=True))
iamb = partial(_search, partial(find_by_growing, interleaved=False), large_sets=True)
inter_iamb = partial(_search, partial(find_by_growing, interleaved=True), large_sets=True)
