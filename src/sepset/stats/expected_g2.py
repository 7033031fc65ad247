"""The mean of G² over all tables with given margins. In a thin table it exceeds the degrees of freedom."""

import math

from sepset._kernel import routine

_LEAST_SMOOTH_VARIANCE = 4  # of a cell's count; from here the series is within 1% of the sum
_NEGLIGIBLE = 1e-6  # of the likeliest count's probability


@routine
def expected_term(total: int, row: int, column: int) -> float:
    """The mean of 2 n ln(n / e) for a cell with these margins: its count n is hypergeometric, with mean e."""
    if not (0 < row < total and 0 < column < total):
        return 0.0
    mean = row * (column / total)
    variance = mean * (1 - row / total) * (total - column) / (total - 1)
    if variance >= _LEAST_SMOOTH_VARIANCE:
        third = variance * (1 - 2 * row / total) * (total - 2 * column) / (total - 2)
        return variance / mean - third / (3 * mean**2) + variance**2 / (2 * mean**3)
    rest, mode = total - row - column, int((row + 1) * ((column + 1) / (total + 2)))
    weights, terms = 1.0, mode * math.log(mode / mean) if mode else 0.0
    for step in range(-1, 2, 2):
        n, weight = mode, 1.0
        while True:
            if step > 0:
                weight *= (row - n) / (n + 1) * (column - n) / (rest + n + 1)
            else:
                weight *= n / (row - n + 1) * (rest + n) / (column - n + 1)
            n += step
            if weight < _NEGLIGIBLE:
                break
            weights += weight
            terms += weight * n * math.log(n / mean) if n else 0.0
    return 2 * terms / weights
