"""Further questions with known answers. Each gives a table, the arguments of `effect`, and truths by name."""

import numpy as np
import pandas as pd
from scipy.special import expit

import sepset
from workloads.designs import ROWS, coin, population


def graph(*arcs, latent=()):
    return sepset.Graph(list(dict.fromkeys(name for arc in arcs for name in arc)), arcs, latent=latent)


def groups(rng):
    z, group = rng.normal(size=ROWS), rng.choice(3, ROWS, p=[0.6, 0.3, 0.1])
    x = coin(rng, z + 0.5 * group - 0.5)
    y = x * (group + 0.5 * z) + z + group + rng.normal(size=ROWS)
    table = pd.DataFrame({"z": z, "group": np.array(["a", "b", "c"])[group], "x": x, "y": y})
    return table, {"adjust": ["z"], "by": "group"}, {"a": 0.0, "b": 1.0, "c": 2.0}


def ratios(rng):
    z, everyone = rng.normal(size=ROWS), population()[0]
    x = coin(rng, z - 0.5)
    low, high = (expit(shift + everyone).mean() for shift in (-2, -1.2))
    table = pd.DataFrame({"z": z, "x": x, "y": coin(rng, 0.8 * x + z - 2)})
    odds = high / (1 - high) * (1 - low) / low
    return table, {"adjust": ["z"]}, {"low": low, "high": high, "risk_ratio": high / low, "odds_ratio": odds}


def mediation(rng):
    """The mediator matters more for the treated."""
    z = rng.normal(size=ROWS)
    x = coin(rng, z)
    m = 1 + 0.8 * x + 0.5 * z + rng.normal(size=ROWS)
    table = pd.DataFrame(
        {"z": z, "x": x, "m": m, "y": 0.3 * x + (0.5 + 0.4 * x) * m + z + rng.normal(size=ROWS)}
    )
    return table, {"adjust": ["z"], "through": "m"}, {"direct": 0.7, "indirect": 0.72}


def yes_no_mediation(rng):
    z, everyone = rng.normal(size=ROWS), population()[0]
    x = coin(rng, 0.5 * z)
    m = coin(rng, 1.5 * x + 0.5 * z - 1)

    def mean(cause, carried):
        chance, base = expit(1.5 * carried + 0.5 * everyone - 1), 0.4 * cause + 0.7 * everyone - 1.5
        return np.mean(chance * expit(base + 1.2) + (1 - chance) * expit(base))

    table = pd.DataFrame({"z": z, "x": x, "m": m, "y": coin(rng, 0.4 * x + 1.2 * m + 0.7 * z - 1.5)})
    truths = {"direct": mean(1, 0) - mean(0, 0), "indirect": mean(1, 1) - mean(1, 0)}
    return table, {"adjust": ["z"], "through": "m"}, truths


def instrument(rng, strength=0.5):
    z, hidden = rng.normal(size=(2, ROWS))
    w = coin(rng, z)
    x = strength * w + z + hidden + rng.normal(size=ROWS)
    table = pd.DataFrame({"z": z, "w": w, "x": x, "y": 0.5 * x + z + 2 * hidden + rng.normal(size=ROWS)})
    arcs = map(tuple, ["zw", "zx", "zy", "wx", "xy", "ux", "uy"])
    return table, {"graph": graph(*arcs, latent=["u"]), "values": (0, 1)}, {"effect": 0.5}


def weak_instrument(rng):
    return instrument(rng, strength=0.05)


def judges(rng):
    """The instrument is a category: 30 judges, of uneven leniency."""
    judge, hidden = rng.integers(30, size=ROWS), rng.normal(size=ROWS)
    x = coin(rng, rng.normal(size=30)[judge] + hidden)
    table = pd.DataFrame(
        {"w": [f"j{i}" for i in judge], "x": x, "y": 0.5 * x + hidden + rng.normal(size=ROWS)}
    )
    return table, {"graph": graph(*map(tuple, ["wx", "xy", "ux", "uy"]), latent=["u"])}, {"effect": 0.5}


def front_door(rng):
    hidden = rng.normal(size=ROWS)
    x = coin(rng, 1.5 * hidden)
    m = 0.8 * x + rng.normal(size=ROWS)
    table = pd.DataFrame({"x": x, "m": m, "y": 0.5 * m + 2 * hidden + rng.normal(size=ROWS)})
    return table, {"graph": graph(*map(tuple, ["xm", "my", "ux", "uy"]), latent=["u"])}, {"effect": 0.4}


def part_of(effect, name):
    """The estimate and interval that a truth is about."""
    if name in ("low", "high"):
        return effect.means[name == "high"]
    if name == "effect":
        return effect
    return effect.by[name] if effect.by else getattr(effect, name)


QUESTIONS = {
    question.__name__: question
    for question in (
        groups,
        ratios,
        mediation,
        yes_no_mediation,
        instrument,
        weak_instrument,
        judges,
        front_door,
    )
}
