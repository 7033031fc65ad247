"""Draws from the public networks of the bnlearn repository: discrete (BIF) and Gaussian (JSON)."""

import json
from graphlib import TopologicalSorter

import numpy as np
import pandas as pd

from sepset.simulate import read_network
from workloads.columns import categorical
from workloads.data import data_folder


def network_path(name):
    """The network's file, or None if the data folder lacks it."""
    return next((data_folder() / "networks").glob(f"{name}.*"), None)


def draw(name, rows, rng):
    """The columns by name, and the arcs."""
    path = network_path(name)
    if path is None:
        raise FileNotFoundError(f"The network {name!r} is not in {data_folder() / 'networks'}")
    if path.suffix == ".json":
        return _gaussian(json.loads(path.read_text()), rows, rng)
    return _discrete(read_network(path), rows, rng)


def _discrete(network, rows, rng):
    codes = {}
    for name in TopologicalSorter(network.parents).static_order():
        case = tuple(codes[parent] for parent in network.parents[name])
        bounds = network.tables[name].cumsum(-1)[case]
        codes[name] = (rng.random((rows, 1)) * bounds[..., -1:] > bounds).sum(1)
    arcs = [(parent, name) for name, parents in network.parents.items() for parent in parents]
    return {name: categorical(values) for name, values in codes.items()}, arcs


def _gaussian(network, rows, rng):
    nodes, columns = network["parameters"], {}
    for name in TopologicalSorter({name: node["parents"] for name, node in nodes.items()}).static_order():
        node = nodes[name]
        if node["type"] == "discrete":  # only roots are discrete in these networks
            codes = rng.choice(len(node["levels"]), rows, p=node["prob"][0])
            columns[name] = pd.Categorical.from_codes(codes, node["levels"])
        elif node["type"] == "gaussian":
            effects = sum(slope * columns[parent] for parent, slope in node["coefficients"].items())
            columns[name] = node["intercept"] + effects + node["sd"] * rng.standard_normal(rows)
        else:
            (group,) = (columns[parent].codes for parent in node["discrete_parents"])
            terms = np.column_stack([np.ones(rows), *(columns[p] for p in node["continuous_parents"])])
            mean = (np.array(node["coefficients"])[group] * terms).sum(1)
            columns[name] = mean + np.array(node["sd"])[group] * rng.standard_normal(rows)
    return columns, [tuple(arc) for arc in network["arcs"]]
