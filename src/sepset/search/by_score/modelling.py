"""Saying how a score models each category."""

import numpy as np

from sepset._errors import listed, quoted
from sepset.score.protocol import Score

_APPROXIMATION_ERROR = 0.02  # as a partial correlation; most of the false edges in simulations are weaker


def about_categories(score: Score) -> tuple[list[str], dict[str, str]]:
    """A sentence for the result's reason, if there is a category, and a note for each of them."""
    table = score.tester.table
    ways: dict[str, list[str]] = {}
    notes = {}
    for name, v in sorted(table.index.items()):
        if not table.levels[v]:
            continue
        way, values = score.modelling(v)
        ways.setdefault(way, []).append(name)
        notes[name] = f"modelled by {way}"
        if values is not None and table.labels and len(values) > 2:
            order = np.argsort(values, kind="stable")
            order = order if order[0] < order[-1] else order[::-1]
            notes[name] += f", in the order {listed([table.labels[v][level] for level in order.tolist()], 8)}"
    parts = [way if len(ways) == 1 else f"{way} for {quoted(names, 3)}" for way, names in ways.items()]
    return [f"Categories: {'; '.join(parts)}."] * bool(ways), notes


def about_approximation(score: Score) -> list[str]:
    """A floor is advised, not set: on a large table it would also drop real small effects."""
    if (
        score.approximates_categories
        and score.tester.table.levels.any()
        and score.binds(_APPROXIMATION_ERROR)
    ):
        return [
            "On this many rows, the approximate model of categories can itself make very weak edges; "
            f"min_effect={_APPROXIMATION_ERROR} or --min-effect {_APPROXIMATION_ERROR} leaves such edges out."
        ]
    return []
