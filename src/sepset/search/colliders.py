"""Finding the colliders of a skeleton, and drawing those that can stand together."""

import numpy as np

from sepset._kernel import kernel, leaf
from sepset.ci.requests import Sets
from sepset.search.evidence import among, pair_keys
from sepset.search.fit import Fit

# What an entry of the neighbour lists says of "neighbour - owner", and why an arrow was refused.
OPEN, INWARD, OUTWARD, KNOWN_INWARD, KNOWN_OUTWARD = range(5)
OBSTACLES = ("", "conflict", "knowledge", "cycle")


def find_colliders(fit: Fit) -> np.ndarray:
    """Rows (x, z, y) of x - z - y with x and y apart and z outside their separating set; highest p first."""
    size = fit.evidence.unrecorded.variables
    a, b = np.array(fit.edges, np.int64).reshape(-1, 2).T
    starts, members = Sets.neighbors(size, a, b)
    centers = np.repeat(np.arange(size), np.diff(starts))
    partners = starts[centers + 1] - np.arange(len(members)) - 1  # the later neighbours of the same centre
    first = np.repeat(np.arange(len(members)), partners)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(partners) - partners, partners)
    x, z, y = members[first], centers[first], members[second]
    no_set = np.append(pair_keys(size, a, b), [u * size + v for u, v in fit.unexplained]).astype(np.int64)
    chosen = ~among(pair_keys(size, x, y), no_set) & ~fit.evidence.conditions_on(x, y, z)
    order = np.argsort(-fit.evidence.log_p(x[chosen], y[chosen]), kind="stable")
    return np.column_stack([x, z, y])[chosen][order]


@kernel
def draw_colliders(
    neighbors: Sets,
    mirror: np.ndarray,
    marks: np.ndarray,
    pairs: np.ndarray,
    outcome: np.ndarray,
    walk: np.ndarray,
) -> None:
    """Draw both arrows of each collider or neither: half of a contradicted one is usually wrong too.

    `pairs` holds each collider's two entries. For an entry, `outcome` receives the other end of the
    collider that drew it, or else of the first that was refused, and the obstacle.
    """
    for i in range(len(pairs)):
        obstacle = 0
        for side in range(2):
            mark = marks[pairs[i, side]]
            obstacle = max(obstacle, 1 if mark == OUTWARD else 2 if mark == KNOWN_OUTWARD else 0)
        for side in range(2):
            entry = pairs[i, side]
            if obstacle == 0 and marks[entry] == OPEN:
                center, cause = neighbors.members[mirror[entry]], neighbors.members[entry]
                obstacle = 3 * _reaches(neighbors, marks, center, cause, walk, 2 * i + side + 1)
        for side in range(2):
            entry = pairs[i, side]
            if marks[entry] == INWARD or marks[entry] == KNOWN_INWARD or (obstacle and outcome[entry, 1]):
                continue
            outcome[entry, 0], outcome[entry, 1] = neighbors.members[pairs[i, 1 - side]], obstacle
            if not obstacle:
                marks[entry], marks[mirror[entry]] = INWARD, OUTWARD


@leaf
def _reaches(neighbors: Sets, marks: np.ndarray, start: int, end: int, walk: np.ndarray, stamp: int) -> bool:
    """Search forward from `start` and back from `end` by turns. `walk` is two stamp rows and two queues."""
    walk[0, start] = walk[1, end] = stamp
    walk[2, 0], walk[3, 0] = start, end
    ahead = behind = 1
    for head in range(walk.shape[1]):
        for way in range(2):
            tail = behind if way else ahead
            if head == tail:
                return False
            node = walk[2 + way, head]
            for entry in range(neighbors.starts[node], neighbors.starts[node + 1]):
                other = neighbors.members[entry]
                if marks[entry] != OPEN and marks[entry] % 2 == way and walk[way, other] != stamp:
                    if walk[1 - way, other] == stamp:
                        return True
                    walk[way, other], walk[2 + way, tail] = stamp, other
                    tail += 1
            ahead, behind = (ahead, tail) if way else (tail, behind)
    return False
