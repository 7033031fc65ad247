"""Any column's distinct values, for the columns that group the rows and for writing a column out."""

import numpy as np

from sepset._errors import InputError
from sepset.data.read.cells import all_as_words, count_levels, relabel
from sepset.data.read.gaps import is_gap
from sepset.data.source import RawColumn, Stamps, Unusable, Words, spell


def levels_of(raw: RawColumn, name: str) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's int64 code, or -1 for a gap, and the label of each code. Row order changes no code."""
    if isinstance(raw, Unusable):
        raise InputError(f"Column {name!r} holds neither numbers, words nor dates. Choose another.")
    if isinstance(raw, Words):
        codes, labels = all_as_words(raw)
        numbers, counts = len(labels) - len(raw.words), count_levels(codes, len(labels))
        kept = [i for i, label in enumerate(labels) if counts[i] and (raw.declared or not is_gap(label))]
        if not raw.ordered:
            kept.sort(key=lambda i: "" if i < numbers else labels[i])
        position = {old: new for new, old in enumerate(kept)}
        codes = relabel(codes, [position.get(i, -1) for i in range(len(labels))])
        return codes.astype(np.int64), tuple(labels[i] for i in kept)
    values = raw.values if isinstance(raw, Stamps) else raw
    present = values == values
    distinct = np.unique(values[present])
    return np.where(present, np.searchsorted(distinct, values), -1).astype(np.int64), labels_of(distinct)


def cell_texts(raw: RawColumn, name: str) -> list[str]:
    """Each cell as a user would type it, or "" for a gap."""
    codes, labels = levels_of(raw, name)
    return np.array([*labels, ""], object)[codes].tolist()


def labels_of(distinct: np.ndarray) -> tuple[str, ...]:
    """Numbers, booleans, dates or times of day, as a user would type them."""
    if distinct.dtype.kind == "M":
        return tuple(np.datetime_as_string(distinct, "auto").tolist())
    if distinct.dtype.kind == "m":
        return tuple(text[11:] for text in np.datetime_as_string(np.datetime64(0, "s") + distinct, "s"))
    if distinct.dtype.kind == "f" and distinct.dtype != np.float64:
        distinct = distinct.astype(str).astype(np.float64)  # 0.1, and not 0.10000000149
    return tuple(map(str if distinct.dtype == bool else spell, distinct.tolist()))
