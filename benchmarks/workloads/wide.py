"""Tables with far more columns than rows, as biologists have them."""

import numpy as np
import pandas as pd

_CHAIN, _ALLELE_SHARE, _COPIED = 5, 0.4, 0.75


def genes(columns, rows=44, seed=0):
    """Independent amounts, three quarters of them zero."""
    rng, shape = np.random.default_rng(seed), (rows, columns)
    return rng.poisson(3, shape) * (rng.random(shape) < 0.25) * rng.lognormal(size=shape)


def markers(columns, rows, numbers=False, seed=0):
    """Genotypes in chains of five, every other one measured as a number if `numbers`; and the true pairs."""
    rng = np.random.default_rng(seed)
    alleles = rng.random((columns, 2, rows)) < _ALLELE_SHARE
    linked = [j for j in range(columns) if j % _CHAIN]
    for j in linked:
        alleles[j] = np.where(rng.random((2, rows)) < _COPIED, alleles[j - 1], alleles[j])
    frame = {}
    for j, dose in enumerate(alleles.sum(axis=1)):
        is_number = numbers and j % 2
        frame[f"g{j}"] = dose + rng.normal(0, 0.2, rows) if is_number else np.array(["aa", "ab", "bb"])[dose]
    return pd.DataFrame(frame), {frozenset((f"g{j - 1}", f"g{j}")) for j in linked}
