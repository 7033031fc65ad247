"""Random DAGs, published networks, and tables drawn from either, for trying a method on a known truth."""

from sepset.graph.network import Network
from sepset.simulate.dags import random_dag
from sepset.simulate.hiding import true_pag
from sepset.simulate.networks import read_network
from sepset.simulate.sampling import sample

__all__ = ["Network", "random_dag", "read_network", "sample", "true_pag"]
