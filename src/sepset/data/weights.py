"""A column of survey weights."""

import numpy as np

from sepset._errors import InputError
from sepset.data.source import RawColumn, Words, spell


def weights_of(raw: RawColumn, name: str) -> np.ndarray:
    """Each row's weight, or NaN where it has none."""
    if isinstance(raw, Words) and (raw.codes >= 0).any():
        row = int(np.argmax(raw.codes >= 0))
        raise InputError(
            f"In the weights, {name!r}, row {row + 1:,} holds {raw.words[raw.codes[row]][:40]!r}. "
            "Give each weight as a number."
        )
    values = raw.numbers if isinstance(raw, Words) else raw
    if not isinstance(values, np.ndarray) or values.dtype == bool:
        raise InputError(f"Column {name!r} holds no numbers, so it cannot hold the weights. Choose another.")
    values = values.astype(np.float64)
    if (faulty := (values < 0) | np.isinf(values)).any():
        row = int(np.argmax(faulty))
        raise InputError(
            f"In the weights, {name!r}, row {row + 1:,} has {spell(values[row])}. A weight cannot be "
            "negative or infinite. Correct it, or give 0 to leave the row out."
        )
    return values
