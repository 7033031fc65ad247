"""An edge is directed if some environment acts on just one of its ends (Hauser and Bühlmann 2012)."""

import numpy as np

from sepset.search.facts import ShownByExperiment
from sepset.search.fit import Fit
from sepset.search.oriented import IndexPair


def shown_by_experiments(fit: Fit) -> dict[IndexPair, ShownByExperiment]:
    """The arrows of the fit's DAG that experiments direct, and that the knowledge left open."""
    table, known = fit.design.source, fit.design.known
    if table.targeted is None or table.roles.environment is None or fit.dag is None:
        return {}
    present = np.unique(table.roles.environment)
    # A column with a table of its own for each environment fits either direction, whatever was done.
    counted = fit.plan.test._reads == "category"
    pliant = {v for v, causes in enumerate(fit.dag) if counted and not causes.isdisjoint(fit.design.helpers)}
    shown = {}
    for x, y in fit.edges:
        a, b = (x, y) if x in fit.dag[y] else (y, x)
        on_a, on_b = table.targeted[present, a], table.targeted[present, b]
        on_cause = present[on_a & ~on_b & (b not in pliant)]
        on_effect = present[on_b & ~on_a & (a not in pliant)]
        telling = on_cause if len(on_cause) else on_effect
        if len(telling) and (known is None or known.allows(b, a)):
            labels = tuple(table.roles.environments[code] for code in telling)
            shown[a, b] = ShownByExperiment(a, b, labels, on_cause=len(on_cause) > 0)
    return shown


def always_set(fit: Fit) -> set[int]:
    """The columns that every environment acts on, so that nothing else causes them."""
    table = fit.design.source
    if table.targeted is None or table.roles.environment is None:
        return set()
    return set(np.flatnonzero(table.targeted[np.unique(table.roles.environment)].all(axis=0)).tolist())
