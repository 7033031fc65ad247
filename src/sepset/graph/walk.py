"""The one walk. Each question about a graph is a rule that says which steps it may take."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Protocol, TypeVar

from sepset._errors import InputError

State = TypeVar("State", bound=Hashable)  # a node, or a node and how it was entered
Links = defaultdict[str, set[str]]


class Onward(Protocol[State]):
    """The nodes one step on from each node: a list by index, or a mapping."""

    def __getitem__(self, node: State, /) -> set[State]: ...


def walk(starts: Iterable[State], steps: Callable[[State], Iterable[State]]) -> Iterator[State]:
    """The starts and every state that steps lead to, each once and the nearest first."""
    queue = list(dict.fromkeys(starts))
    seen = set(queue)
    for state in queue:
        yield state
        for following in steps(state):
            if following not in seen:
                seen.add(following)
                queue.append(following)


def reach(onward: Onward[State], starts: Iterable[State], avoid: Iterable[State] = ()) -> set[State]:
    """The starts, and all that links lead to from them without entering a node to `avoid`."""
    barred = set(avoid)
    return set(walk(starts, lambda node: onward[node] - barred))


def links(pairs: Iterable[tuple[State, State]]) -> defaultdict[State, set[State]]:
    onward: defaultdict[State, set[State]] = defaultdict(set)
    for a, b in pairs:
        onward[a].add(b)
    return onward


def flipped(pairs: Iterable[tuple[State, State]]) -> list[tuple[State, State]]:
    return [(b, a) for a, b in pairs]


def find_cycle(arrows: Iterable[tuple[State, State]]) -> list[State]:
    """The nodes along one directed cycle, the first repeated at the end; empty if there is none."""
    sorter: TopologicalSorter[State] = TopologicalSorter()  # a walk from each node would be quadratic
    for cause, effect in arrows:
        sorter.add(effect, cause)
    try:
        sorter.prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def refuse_cycle(arrows: Iterable[tuple[str, str]], called: str = "arrows") -> None:
    if cycle := find_cycle(arrows):
        raise InputError(f"The {called} form a cycle: {' -> '.join(map(repr, cycle))}. Remove one of them.")
