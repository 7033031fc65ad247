"""The one loop over conditioning sets. It is compiled for each kernel test, and plain Python for the rest.

A test supplies `answer(state, x, y, z, k)` for the set `z[:k]`. Its first field need only rise
with p among sets of one size; `finish` then turns the one answer that is kept into a log p.
`stays_below(state, x, y, z, k, v, bar)` is an optional shortcut: it may be true only if the question just
answered, with v in place of `z[k - 1]`, is testable and has a first field below `bar`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sepset._kernel import leaf, specialise
from sepset.ci.memo import Entries
from sepset.ci.requests import CACHED, COMPUTED, NO_POOL, SET_SIZE, UNTESTABLE, WHOLE, Replies, Request

Fields = tuple[float, float, float, float]
MOST_RECORDED = 1 << 14  # new answers that one pair may add to the memo in one request

answer: Any = None  # all three are replaced in each copy of the loop
finish: Any = None
stays_below: Any = None


class Work(NamedTuple):
    """What the loop needs beside the request."""

    bar: float  # the request's log alpha, on the scale of `answer`
    inverted: bool  # the test takes an "all but" set as its left-out variables
    codes: np.ndarray
    groups: np.ndarray  # a pair is given no variable of its own groups
    stop: np.ndarray
    candidates: np.ndarray  # this and the rest: scratch, one slot per variable
    chosen: np.ndarray
    z: np.ndarray
    marks: np.ndarray


@leaf
def _no_shortcut(state: Any, x: int, y: int, z: np.ndarray, k: int, v: int, bar: float) -> bool:
    return False


def build_loop(
    answer: Callable[..., Any],
    finish: Callable[..., Any],
    compiled: bool = True,
    stays_below: Callable[..., Any] = _no_shortcut,
) -> Any:
    return specialise(
        [_search_pair, _search], compiled, answer=answer, finish=finish, stays_below=stays_below
    )


@leaf
def as_it_is(fields: Fields) -> Fields:
    """The `finish` of a test whose `answer` gives log p."""
    return fields


def _search(
    state: Any, request: Request, work: Work, memo: Entries, fresh: Entries, replies: Replies, item: int
) -> tuple[int, int]:
    """Answer pairs from `item` on, while `fresh` has room. Return the next pair and the room used."""
    used = 0
    room = 1 if request.size == WHOLE else MOST_RECORDED
    while item < len(request.x) and not work.stop[0]:
        if len(memo.keys) and used + room > len(fresh.keys):
            break
        used = _search_pair(state, request, work, memo, fresh, replies, item, used)
        item += 1
    return item, used


def _search_pair(
    state: Any,
    request: Request,
    work: Work,
    memo: Entries,
    fresh: Entries,
    replies: Replies,
    item: int,
    used: int,
) -> int:
    x, y, z, chosen = request.x[item], request.y[item], work.z, work.chosen
    count = _candidates(request, work, item)
    k = count if request.size == WHOLE else request.size
    for i in range(min(k, count)):
        chosen[i] = i
    weakest = (np.nan, np.nan, np.nan, 0.0)
    computed = cached = skipped = 0
    changed = 0 if k <= count else -1
    last_recorded = used + MOST_RECORDED
    while changed >= 0 and not work.stop[0]:
        for i in range(changed, k):
            z[i] = work.candidates[chosen[i]]
        others_tried = request.tried[item] != NO_POOL
        for i in range(k - 1 if others_tried else 0):
            others_tried &= work.marks[z[i]] == item
        known = others_tried and (k == 0 or work.marks[z[k - 1]] == item)
        if not known:
            key = slot = 0
            if len(memo.keys):
                key = _key(work, x, y, k, request.all_but and work.inverted)
                slot = _slot(memo, key)
                known = memo.keys[slot] == key
            if known:
                row = memo.answers
                fields = (row[slot, 0], row[slot, 1], row[slot, 2], row[slot, 3])
            else:
                fields = answer(state, x, y, z, k)
                if len(memo.keys) and used < last_recorded:
                    fresh.keys[used] = key
                    for field in range(4):
                        fresh.answers[used, field] = fields[field]
                    used += 1
            testable = fields[0] == fields[0]
            skipped += not testable
            cached += testable and known
            computed += testable and not known
            if not fields[0] <= weakest[0] and (testable or computed + cached == 0):
                weakest = fields
                for i in range(request.size):
                    replies.sets[item, i] = z[i]
                if fields[0] > work.bar:
                    break
            # Most subsets are no weaker than one before, and so need only be counted.
            for place in range(chosen[k - 1] + 1 if k and not len(memo.keys) else count, count):
                v = work.candidates[np.uint64(place)]
                if not (others_tried and work.marks[np.uint64(v)] == item):
                    if not stays_below(state, x, y, z, k, v, weakest[0]):
                        break
                    computed += 1
                chosen[k - 1] = place
        changed = _next_subset(chosen, k, count)
    weakest = finish(weakest)
    for field in range(4):
        replies.answers[item, field] = weakest[field]
    replies.counts[item, COMPUTED] = computed
    replies.counts[item, CACHED] = cached
    replies.counts[item, UNTESTABLE] = skipped
    replies.counts[item, SET_SIZE] = len(z) - 2 - k if request.all_but and work.inverted else k
    return used


@leaf
def _candidates(request: Request, work: Work, item: int) -> int:
    """List the variables that the pair may be conditioned on, and mark those of its tried pool."""
    x, y, pool = request.x[item], request.y[item], request.pool[item]
    expand = request.all_but and not work.inverted
    marked = pool if expand else request.tried[item]
    if marked != NO_POOL:
        for i in range(request.starts[marked], request.starts[marked + 1]):
            work.marks[request.members[i]] = item
    first, last = (0, len(work.z)) if expand else (request.starts[pool], request.starts[pool + 1])
    count = 0
    for i in range(first, last):
        variable = i if expand else request.members[i]
        group = work.groups[variable]
        sibling = (group == work.groups[x]) | (group == work.groups[y])
        own = (variable == x) | (variable == y) if request.all_but else sibling
        if not own and not (expand and work.marks[variable] == item):
            work.candidates[count] = variable
            count += 1
    return count


@leaf
def _next_subset(chosen: np.ndarray, k: int, count: int) -> int:
    """Step to the next k of `count` positions. Return the first place that changed, or -1 at the end."""
    place = k - 1
    while place >= 0 and chosen[place] == count - k + place:
        place -= 1
    if place >= 0:
        chosen[place] += 1
        for i in range(place + 1, k):
            chosen[i] = chosen[i - 1] + 1
    return place


@leaf
def _key(work: Work, x: int, y: int, k: int, left_out: bool) -> int:
    key = work.codes[0, x] ^ work.codes[0, y]
    if left_out:
        key ^= work.codes[1, len(work.z)] ^ work.codes[1, x] ^ work.codes[1, y]
    for i in range(k):
        key ^= work.codes[1, work.z[i]]
    return key


@leaf
def _slot(memo: Entries, key: int) -> int:
    slot = key & (len(memo.keys) - 1)
    while memo.keys[slot] != 0 and memo.keys[slot] != key:
        slot = (slot + 1) & (len(memo.keys) - 1)
    return slot
