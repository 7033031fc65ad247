"""What a column's values look like. No feature depends on a unit, or on the order of rows or columns."""

import numpy as np

from sepset.data.table import Table

MOST_ROWS = 2000  # as in the tables that the prior was trained on, since some features follow the rows
_FEW_VALUES = 12


def look_features(table: Table, column: int) -> dict[str, float]:
    """`table` has at most MOST_ROWS rows, each one case."""
    present = table.present(column)
    seen = table.columns[column][present]
    if not len(seen):
        return {}
    values, counts = np.unique(seen, return_counts=True)
    shares, distinct = counts / len(seen), len(values)
    is_number = not table.levels[column] and distinct > 2
    features = {
        "label": distinct > 2 and not is_number,
        "binary": distinct == 2,
        "levels": np.log(distinct),
        "few": 2 < distinct <= _FEW_VALUES,
        "distinct": distinct / len(seen),
        "balance": -shares @ np.log(shares) / np.log(max(distinct, 2)),
        "mode": shares.max(),
        # Levels that were set by design are more even than chance would leave them.
        "designed": distinct < len(seen) / 4 and counts.std() < 0.5 * np.sqrt(counts.mean()),
        "gaps": np.sqrt(1 - present.mean()),
    }
    if is_number:
        z, steps = (seen - seen.mean()) / seen.std(), np.diff(values)
        features |= {
            "skew": np.log1p(abs(np.mean(z**3))),
            "tails": np.log(np.mean(z**4) / 3),
            "lattice": np.isclose(steps / np.median(steps), 1, rtol=0.01).mean(),
            "pile": max(shares[0], shares[-1]),
        }
    return {f"look:{name}": float(value) for name, value in features.items()}
