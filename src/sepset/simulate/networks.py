"""Discrete networks: reading them, and drawing from their tables."""

import numpy as np
import pandas as pd

from sepset._files import FilePath
from sepset.graph.formats.bif import parse_network
from sepset.graph.formats.source import naming, read_text
from sepset.graph.network import Network


def read_network(path: FilePath) -> Network:
    """Read a BIF file, plain or gzipped."""
    with naming(path):
        return parse_network(read_text(path))


def draw_from_table(
    network: Network, name: str, drawn: dict[str, pd.Categorical], rows: int, rng: np.random.Generator
) -> pd.Categorical:
    """One column, given those of its parents."""
    table = network.tables[name]
    case = np.zeros(rows, np.intp)
    for parent, size in zip(network.parents[name], table.shape):
        case = case * size + drawn[parent].codes
    bounds = table.reshape(-1, table.shape[-1]).cumsum(axis=1)
    bounds /= bounds[:, -1:]  # so that rounding can never reach a last level of probability 0
    chance = rng.random(rows)
    codes = np.zeros(rows, np.int32)
    for bound in bounds.T[:-1]:
        codes += chance >= bound[case]
    return pd.Categorical.from_codes(codes, list(network.levels[name]))
