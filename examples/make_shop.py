"""Write shop.csv and its true graph: 2,000 made-up days in a shop, drawn from a known causal model."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

DAYS = 2000
CAUSES = {
    "temperature": ["season"],
    "visitors": ["temperature", "weekend", "advertising"],
    "units_sold": ["visitors", "discount"],
    "queue_minutes": ["visitors", "staff"],
    "complaints": ["queue_minutes"],
    "returns": ["units_sold"],
    "staff": ["weekend"],
}

rng = np.random.default_rng(7)
season = rng.choice(["spring", "summer", "autumn", "winter"], DAYS)
weekend = rng.random(DAYS) < 2 / 7
advertising = rng.gamma(8, 25, DAYS)
discount = rng.uniform(0, 30, DAYS)
usual_temperature = pd.Series(season).map({"spring": 13, "summer": 23, "autumn": 12, "winter": 3})
temperature = usual_temperature + rng.normal(0, 4, DAYS)
visitors = 300 + 5 * temperature + 90 * weekend + 0.6 * advertising + rng.normal(0, 45, DAYS)
staff = 14 + 4 * weekend + rng.normal(0, 2.5, DAYS)
units_sold = 0.4 * visitors + 2.5 * discount + rng.normal(0, 22, DAYS)
queue_minutes = 8 + 0.02 * visitors - 0.5 * staff + rng.normal(0, 1.3, DAYS)

shop = pd.DataFrame(
    {
        "season": season,
        "weekend": np.where(weekend, "yes", "no"),
        "temperature": temperature.round(1),
        "advertising": advertising.round(2),
        "discount": discount.round(1),
        "staff": staff.round().astype(int),
        "visitors": visitors.round().astype(int),
        "units_sold": units_sold.round().astype(int),
        "queue_minutes": queue_minutes.round(1),
        "complaints": rng.poisson(1.5 * queue_minutes),
        "returns": rng.poisson(0.08 * units_sold),
    }
)
folder = Path(__file__).parent
shop.to_csv(folder / "shop.csv", index=False)
arcs = [[cause, effect] for effect, causes in CAUSES.items() for cause in causes]
(folder / "shop.truth.json").write_text(json.dumps({"nodes": list(shop), "arcs": arcs}) + "\n")
