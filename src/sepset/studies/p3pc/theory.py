"""The paper's Statements 1 to 3, for an Erdős–Rényi DAG of n nodes and edge probability p.

As in the paper's proofs, a trail visits no node twice. Its length is its number of edges.
"""

import math

COLLIDER_LIMIT = 3 / math.e - 1  # the share of nodes that are colliders when p = 1/n and n is large


def fewest_non_colliders(length: int) -> int:
    """Of a trail's inner nodes. No two colliders are adjacent."""
    return (length - 1) // 2


def always_blocked_length(c2: int) -> int:
    """Statement 1: from this length on, a trail has more non-colliders than a set of n - c2 leaves out."""
    return 2 * c2 - 1


def expected_trails(n: int, p: float, longest: int) -> float:
    """The exact mean number of trails between two given nodes, of lengths 1 to `longest`."""
    return sum(math.perm(n - 2, inner) * p ** (inner + 1) for inner in range(longest))


def trail_bound(n: int, p: float, longest: int) -> float:
    """Statement 2's sum. The paper prints it with `longest` = 7, and says that it is for 6."""
    return p * sum((p * n) ** inner for inner in range(longest))


def loose_trail_bound(n: int, p: float) -> float:
    """Statement 2's bound on that sum, for p of at least 1/n."""
    return 7 * n**6 * p**7


def summed_colliders(n: int, p: float) -> float:
    """Statement 3's sum: each node's chance of two parents or more."""
    return sum(1 - (1 - p) ** earlier - earlier * p * (1 - p) ** (earlier - 1) for earlier in range(2, n))


def expected_colliders(n: int, p: float) -> float:
    """That sum in closed form."""
    return n - 2 * (1 - (1 - p) ** n) / p + n * (1 - p) ** (n - 1)


def printed_colliders(n: int, p: float) -> float:
    """The closed form that the paper prints, which does not equal its sum."""
    return n * (1 - p) ** n - (1 - p) ** n + 2 * ((1 - p) ** n - 1) / p + n - p**2 + 1
