"""Every family that a search has met: a variable's parents, their score, and the changes that improve it.

A search keeps coming back to the same families, so each is scored once and then known by its number, as
in the grow-shrink trees of Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld (2023).
"""

from typing import NamedTuple

import numpy as np

from sepset._kernel import routine

# The columns of `Families.index`. PARENTS and CHANGES are places in `lists`; STAMP names the candidates
# that the changes were chosen among, and is 0 until the family is scored.
KEY, PARENTS, SIZE, STAMP, CHANGES, CHANGES_END = range(6)
FAMILIES, ENTRIES, FULL = range(3)  # of `Families.used`
UNKNOWN = -1

_ENTRIES_PER_FAMILY = 32


class Families(NamedTuple):
    index: np.ndarray  # type: ignore[assignment]
    scores: np.ndarray
    # Sorted parents; and changes, best first, as pairs: x to add or ~x to drop, then the family that results.
    lists: np.ndarray
    slots: np.ndarray  # a hash table of family numbers
    used: np.ndarray

    @classmethod
    def with_room(cls, families: int) -> "Families":
        room = 1 << (families - 1).bit_length()
        lists, slots = np.empty(room * _ENTRIES_PER_FAMILY, np.int32), np.full(2 * room, UNKNOWN, np.int32)
        return cls(np.empty((room, 6), np.int64), np.empty(room), lists, slots, np.zeros(3, np.int64))


@routine
def toggled(families: Families, family: int, x: int, key: int) -> int:
    """The family with x added or dropped, which has this key. With `family` UNKNOWN, one without parents.

    If there is no room for it, FULL is set, and the answer means nothing.
    """
    index, lists, slots, used = families.index, families.lists, families.slots, families.used
    slot = key & (len(slots) - 1)
    while slots[slot] != UNKNOWN:
        if index[slots[slot], KEY] == key:
            return slots[slot]
        slot = (slot + 1) & (len(slots) - 1)
    first, size = (0, 0) if family == UNKNOWN else (index[family, PARENTS], index[family, SIZE])
    new, end = used[FAMILIES], used[ENTRIES]
    if new == len(index) or end + size >= len(lists):
        used[FULL] = 1
        return 0
    waiting = family != UNKNOWN
    for entry in range(first, first + size):
        parent = lists[entry]
        if waiting and x < parent:
            lists[end] = x
            end += 1
        waiting = waiting and x > parent
        lists[end] = parent
        end += parent != x
    lists[end] = x
    end += waiting
    index[new, KEY], index[new, PARENTS], index[new, SIZE], index[new, STAMP] = (
        key,
        used[ENTRIES],
        end - used[ENTRIES],
        0,
    )
    slots[slot], used[FAMILIES], used[ENTRIES] = new, new + 1, end
    return new
