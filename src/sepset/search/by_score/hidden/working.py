"""The graph that annealing works on, as arrays, and its compiled edits."""

from typing import NamedTuple

import numpy as np

from sepset._kernel import leaf, routine
from sepset.graph.mag import LinkedDag

# What b is to a: a sum of these bits.
PARENT, CHILD, LINKED = 1, 2, 4
NEEDED = 3  # in `rules`, the bits that a pair may not have; shifted by this, those that it must have
_SPARE_NEIGHBORS = 32  # room for this many more than the busiest variable starts with
_CLOCK, _EDITS = range(2)


class Working(NamedTuple):
    neighbors: np.ndarray  # per variable; the first `degrees` count
    bits: np.ndarray  # what each of those is to the variable
    degrees: np.ndarray
    keys: np.ndarray  # per variable: a hash of its parents and links
    rules: np.ndarray  # per pair; empty if there are none
    edits: np.ndarray  # a, b and the bits before, for each edit that may yet be undone
    counters: np.ndarray
    stamps: np.ndarray  # a variable is marked when its stamp equals the clock, so nothing is cleared
    queue: np.ndarray


def working_of(graph: LinkedDag, rules: np.ndarray) -> Working:
    size = len(graph.parents)
    around = [dict.fromkeys(linked, LINKED) for linked in graph.links]
    for b, causes in enumerate(graph.parents):
        for a in causes:
            around[b][a], around[a][b] = around[b].get(a, 0) | PARENT, around[a].get(b, 0) | CHILD
    degrees = np.array([len(own) for own in around])
    room = degrees.max() + _SPARE_NEIGHBORS
    neighbors, bits = np.zeros((2, size, room), np.int64)
    for v, own in enumerate(around):
        neighbors[v, : len(own)], bits[v, : len(own)] = sorted(own), [own[u] for u in sorted(own)]
    keys, stamps, queue = np.zeros((3, size), np.int64)
    edits, counters = np.empty((2 * room + 4, 3), np.int64), np.zeros(2, np.int64)
    return Working(
        neighbors, bits, degrees, keys, np.require(rules, None, ["C", "W"]), edits, counters, stamps, queue
    )


def graph_of(work: Working) -> LinkedDag:
    graph = LinkedDag([set() for _ in work.degrees])
    present = np.arange(work.bits.shape[1]) < work.degrees[:, None]
    for bit, sets in ((PARENT, graph.parents), (LINKED, graph.links)):
        owners, places = np.nonzero(present & (work.bits & bit > 0))
        for v, u in zip(owners.tolist(), work.neighbors[owners, places].tolist()):
            sets[v].add(u)
    return graph


@leaf
def _hashed(a: int, b: int, bits: int) -> np.int64:
    """SplitMix64's finaliser. A weaker hash gives no crash, only wrong scores from the cache."""
    z = np.uint64((a << 34) + (b << 3) + bits + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z ^ (z >> np.uint64(31)))


@routine
def rehash(work: Working, v: int) -> None:
    key = _hashed(v, v, 0)
    for i in range(work.degrees[v]):
        if work.bits[v, i] != CHILD:
            key ^= _hashed(v, work.neighbors[v, i], work.bits[v, i] & ~CHILD)
    work.keys[v] = key


@leaf
def _place(work: Working, a: int, b: int) -> int:
    """Where b is among a's neighbours; just past them if it is none."""
    i = 0
    while i < work.degrees[a] and work.neighbors[a, i] != b:
        i += 1
    return i


@routine
def bits_of(work: Working, a: int, b: int) -> int:
    i = _place(work, a, b)
    return work.bits[a, i] if i < work.degrees[a] else 0


@routine
def _write(work: Working, a: int, b: int, bits: int) -> None:
    for _ in range(2):
        i, last = _place(work, a, b), work.degrees[a] - 1
        if bits:
            work.neighbors[a, i], work.bits[a, i], work.degrees[a] = b, bits, max(i, last) + 1
        elif i <= last:
            work.neighbors[a, i], work.bits[a, i] = work.neighbors[a, last], work.bits[a, last]
            work.degrees[a] = last
        rehash(work, a)
        a, b, bits = b, a, bits & LINKED | (bits & PARENT) << 1 | (bits & CHILD) >> 1


@routine
def edit(work: Working, a: int, b: int, bits: int) -> bool:
    """Say what b is to a, unless that breaks the knowledge, closes a cycle or finds no room."""
    old, rule = bits_of(work, a, b), work.rules[a, b] if len(work.rules) else 0
    if bits & rule or ~bits & rule >> NEEDED:
        return False
    if not old and max(work.degrees[a], work.degrees[b]) == work.bits.shape[1]:
        return False
    done = work.counters[_EDITS]
    work.edits[done, 0], work.edits[done, 1], work.edits[done, 2] = a, b, old
    work.counters[_EDITS] += 1
    _write(work, a, b, bits)
    cause, effect = (b, a) if bits & PARENT else (a, b)
    if bits & ~old & (PARENT | CHILD):
        new_walk(work)
        walk(work, cause, PARENT)
        if marked(work, effect):
            undo(work, 1)
            return False
    return True


@routine
def undo(work: Working, most: int) -> None:
    """Take back the last edits, up to this many of those since `keep`."""
    for _ in range(min(most, work.counters[_EDITS])):
        last = work.counters[_EDITS] = work.counters[_EDITS] - 1
        _write(work, work.edits[last, 0], work.edits[last, 1], work.edits[last, 2])


@leaf
def keep(work: Working) -> None:
    work.counters[_EDITS] = 0


@leaf
def new_walk(work: Working) -> None:
    work.counters[_CLOCK] += 1


@leaf
def marked(work: Working, v: int) -> bool:
    return work.stamps[v] == work.counters[_CLOCK]


@routine
def walk(work: Working, start: int, bit: int) -> int:
    """Mark and queue `start`, and all unmarked that parents or links lead to. Return how many."""
    now, head, tail = work.counters[_CLOCK], 0, 1
    work.stamps[start], work.queue[0] = now, start
    while head < tail:
        v = work.queue[head]
        head += 1
        for i in range(work.degrees[v]):
            u = work.neighbors[v, i]
            if work.bits[v, i] & bit and work.stamps[u] != now:
                work.stamps[u], work.queue[tail] = now, u
                tail += 1
    return tail


@routine
def implies_forbidden_arrow(work: Working) -> bool:
    """Whether links join a variable, in the MAG, to an ancestor that may not cause it."""
    for b in range(len(work.rules)):
        linked = False
        for i in range(work.degrees[b]):
            linked |= work.bits[b, i] & LINKED != 0
        if not linked:
            continue
        new_walk(work)
        walk(work, b, PARENT)
        ancestor, head, tail = work.counters[_CLOCK], 0, 1
        work.stamps[b] = 0  # and likewise each ancestor, once the links have reached it
        while head < tail:
            v = work.queue[head]
            head += 1
            for i in range(work.degrees[v]):
                u, bits = work.neighbors[v, i], work.bits[v, i]
                reached = bits & LINKED != 0 and work.stamps[u] == ancestor
                if (reached or bits & PARENT) and work.rules[b, u] & PARENT:
                    return True
                if reached:
                    work.stamps[u], work.queue[tail] = 0, u
                    tail += 1
    return False
