"""The d-separation oracle of a DAG: a test that is never wrong."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from sepset._errors import InputError
from sepset._kernel import routine
from sepset.ci.loop import Fields, as_it_is, build_loop
from sepset.ci.requests import Sets
from sepset.ci.tester import Settings, Setup, Tester
from sepset.data.table import Table
from sepset.graph.graph import Graph
from sepset.parallel.pool import Pool

_FROM_CHILD, _FROM_PARENT, _GIVEN = range(3)


class _Walk(NamedTuple):
    parents: Sets
    children: Sets
    stamps: np.ndarray  # [kind, node] equals the clock when set in this walk, so nothing is cleared
    clock: np.ndarray
    queue: np.ndarray


@routine
def _d_separated(walk: _Walk, x: int, y: int, z: np.ndarray, k: int) -> Fields:
    """Bayes-ball (Shachter 1998): a ball from x reaches y exactly when they are d-connected."""
    walk.clock[0] += 1
    now, stamps, queue = walk.clock[0], walk.stamps, walk.queue
    for i in range(k):
        stamps[_GIVEN, z[i]] = now
    stamps[_FROM_CHILD, x] = now
    queue[0] = 2 * x + _FROM_CHILD
    head, tail = 0, 1
    while head < tail:
        node, arrival = queue[head] >> 1, queue[head] & 1
        head += 1
        given = stamps[_GIVEN, node] == now
        for onward in range(2):
            passes = given == (arrival == _FROM_PARENT) if onward == _FROM_CHILD else not given
            links = walk.parents if onward == _FROM_CHILD else walk.children
            for i in range(links.starts[node], links.starts[node + passes]):
                other = links.members[i]
                if other == y:
                    return -np.inf, np.nan, np.nan, 0.0
                if stamps[onward, other] != now:
                    stamps[onward, other] = now
                    queue[tail] = 2 * other + onward
                    tail += 1
    return 0.0, np.nan, np.nan, 0.0


@dataclass(frozen=True)
class Oracle(Settings):
    name: ClassVar[str] = "oracle"
    _screens: ClassVar[bool] = True
    dag: Graph
    hidden: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if not self.dag.is_dag or not self.dag.nodes:
            raise InputError("Only a DAG can stand for an oracle. Direct every edge, and remove any cycle.")

    def table(self) -> Table:
        """The oracle's variables, as a table without rows."""
        seen = tuple(name for name in self.dag.nodes if name not in self.hidden)
        zeros = np.zeros(len(seen), np.int64)
        return Table(seen, (), 0, zeros, zeros, zeros * 0.0, zeros + 1.0)

    def _bind(self, table: Table, setup: Setup, pool: Pool) -> Tester:
        return _OracleTester(self, table, setup)

    def _describe(self) -> dict[str, object]:
        return {}


class _OracleTester(Tester):
    seconds_per_test = 4e-7
    loop = staticmethod(build_loop(_d_separated, as_it_is))
    settings: Oracle

    def large_set_obstacle(self) -> None:
        return None

    def new_state(self, depth: int, all_but: bool) -> _Walk:
        index = {name: i for i, name in enumerate([*self.table.names, *sorted(self.settings.hidden)])}
        size = len(index)
        arrows = np.array([(index[a], index[b]) for a, b in self.settings.dag.directed], np.int64)
        causes, effects = arrows.reshape(-1, 2).T
        parents, children = Sets.grouped(size, effects, causes), Sets.grouped(size, causes, effects)
        stamps, clock = np.zeros((3, size), np.int64), np.zeros(1, np.int64)
        return _Walk(parents, children, stamps, clock, np.empty(2 * size, np.int64))
