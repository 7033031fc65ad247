"""Running a plan: every target's findings, and what each cost."""

from typing import NamedTuple

from sepset.ci.cost import Ledger
from sepset.ci.tester import Tester
from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.search.blanket.asker import BlanketAsker
from sepset.search.blanket.iamb import find_by_growing
from sepset.search.blanket.plan import Findings, Plan
from sepset.search.blanket.spouses import find_by_topology

METHODS = {
    "ipc-mb": find_by_topology,
    "pcmb": find_by_topology,
    "iamb": find_by_growing,
    "inter-iamb": find_by_growing,
}


class Run(NamedTuple):
    found: Findings
    ledger: Ledger
    distinct_tests: int


def run_plan(plan: Plan, tester: Tester, pool: Pool) -> list[Run]:
    if plan.textbook:
        return pool.run_tasks(_run_alone, (plan, tester), plan.targets, "targets")
    asker = BlanketAsker(plan, tester, pool)
    findings = METHODS[plan.method](asker)
    ledgers = [asker.ledgers[target] for target in plan.targets]
    return [Run(found, ledger, ledger.tests.total()) for found, ledger in zip(findings, ledgers)]


def _run_alone(shared: tuple[Plan, Tester], target: int, pool: Pool | None = None) -> Run:
    plan, tester = shared
    asker = BlanketAsker(plan._replace(targets=[target]), tester, pool or Pool())
    (found,) = METHODS[plan.method](asker)
    assert asker.memo is not None
    return Run(found, asker.ledgers[target], asker.memo.distinct)


def members_in_resample(plan: Plan, table: Table) -> list[list[int]]:
    tester = plan.test._bind(table, plan.setup, Pool())
    return [run.found.members for run in run_plan(plan, tester, Pool())]
