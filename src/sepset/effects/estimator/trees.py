"""Small boosted trees. scikit-learn's take several times as long on a few thousand rows, and hold the GIL."""

import numpy as np

from sepset._kernel import kernel

_BINS = 255
_DEPTH, _TREES, _RATE = 3, 40, 0.25
_LEAST_CASES = 10  # in a leaf
_LEAST_GAIN = 8  # of a split, in residual variances. These were tuned on confounding by boxes and by waves.


def binned(features: np.ndarray, counts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Rows by features: the bin of each value, between the quantiles of these rows."""
    found = np.empty(features.shape[::-1], np.uint8)
    for i, values in enumerate(features):
        order = rows[np.argsort(values[rows])]
        reached = np.cumsum(counts[order])
        cuts = np.searchsorted(reached, np.arange(1, _BINS) * (reached[-1] / _BINS))
        found[:, i] = np.searchsorted(np.unique(values[order[cuts]]), values)
    return found


@kernel
def boost(
    bins: np.ndarray, target: np.ndarray, weights: np.ndarray, counts: np.ndarray, unseen: np.ndarray
) -> np.ndarray:
    """Fit weighted least-squares trees to the rows of `bins`, and predict those of `unseen`."""
    rows, features = bins.shape
    inner = 2**_DEPTH - 1  # node k has the children 2k + 1 and 2k + 2
    left, guess = np.zeros(rows), np.zeros(len(unseen))
    top = np.zeros(features, np.int64)
    total = weight = cases = 0.0
    for i in range(rows):
        total, weight, cases = total + weights[i] * target[i], weight + weights[i], cases + counts[i]
        for j in range(features):
            top[j] = max(top[j], bins[i, j])
    for i in range(rows):
        left[i] = target[i] - total / weight
    for i in range(len(unseen)):
        guess[i] = total / weight
    least = _LEAST_CASES * weight / cases

    for _ in range(_TREES):
        noise = 0.0
        for i in range(rows):
            noise += weights[i] * left[i] * left[i] / cases
        node = np.zeros(rows, np.int64)
        feature, cut = np.zeros(inner, np.int64), np.zeros(inner, np.int64)
        for depth in range(_DEPTH):
            first = 2**depth - 1
            sums = np.zeros((first + 1, features, _BINS, 2))
            whole = np.zeros((first + 1, 2))
            for i in range(rows):
                k, pull = node[i] - first, weights[i] * left[i]
                whole[k, 0] += pull
                whole[k, 1] += weights[i]
                for j in range(features):
                    sums[k, j, bins[i, j], 0] += pull
                    sums[k, j, bins[i, j], 1] += weights[i]
            for k in range(first + 1):
                best, cut[first + k] = _LEAST_GAIN * noise, _BINS  # with no split, every row goes left
                for j in range(features):
                    pull = size = 0.0
                    for b in range(top[j]):
                        pull, size = pull + sums[k, j, b, 0], size + sums[k, j, b, 1]
                        if least <= size <= whole[k, 1] - least:
                            excess = pull * whole[k, 1] - size * whole[k, 0]
                            scale = size * (whole[k, 1] - size) * whole[k, 1]
                            if excess * excess > best * scale * (1 + 1e-9):  # rounding must not break a tie
                                best, feature[first + k], cut[first + k] = excess * excess / scale, j, b
            for i in range(rows):
                node[i] = 2 * node[i] + (2 if bins[i, feature[node[i]]] > cut[node[i]] else 1)
        if cut[0] == _BINS:
            break

        pulls, sizes = np.zeros(2 * inner + 1), np.zeros(2 * inner + 1)
        for i in range(rows):
            pulls[node[i]] += _RATE * weights[i] * left[i]
            sizes[node[i]] += weights[i]
        for i in range(rows):
            left[i] -= pulls[node[i]] / sizes[node[i]]
        for i in range(len(unseen)):
            k = 0
            while k < inner:
                k = 2 * k + (2 if unseen[i, feature[k]] > cut[k] else 1)
            guess[i] += pulls[k] / sizes[k]
    return guess
