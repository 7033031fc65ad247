"""How early each column comes: a weighted sum of its features. benchmarks/prior.py trains the weights."""

import gzip
import json
from collections.abc import Mapping
from functools import cache, cached_property
from importlib.resources import files

from sepset.audit.prior.looks import MOST_ROWS, look_features
from sepset.audit.prior.names import graded, label_head, name_features
from sepset.data.table import Table

WEIGHTS_FILE = "weights.json.gz"
LEAST_LEAD = 0.85  # in log odds, so about 70%; chosen on the corpus, cross-validated by table


@cache
def trained_weights() -> Mapping[str, float]:
    return dict(json.loads(gzip.decompress(files(__package__).joinpath(WEIGHTS_FILE).read_bytes())))


class Prior:
    """It does no work until it is asked, and reads no values for columns whose names say nothing."""

    def __init__(
        self,
        table: Table,
        labels: Mapping[str, str] | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> None:
        self._table, self._labels, self._weights = table, labels or {}, weights
        self._earliness: dict[str, float] = {}

    def lead(self, a: str, b: str) -> float:
        """By how much `a` is presumed to come before `b`: negative for after, and 0 for no presumption."""
        if not self.tells_apart(a, b):
            return 0.0
        lead = self.earliness(a) - self.earliness(b)
        return lead if abs(lead) > LEAST_LEAD else 0.0

    def tells_apart(self, a: str, b: str) -> bool:
        """The values alone are near chance, so x1 is never set before x2, nor sensor_1 before sensor_2."""
        return graded(self._called(a)).keys() != graded(self._called(b)).keys()

    def earliness(self, name: str) -> float:
        if name not in self._earliness:
            weights = trained_weights() if self._weights is None else self._weights
            terms = (weights.get(feature, 0.0) * value for feature, value in self.features(name).items())
            self._earliness[name] = sum(terms)
        return self._earliness[name]

    def features(self, name: str) -> dict[str, float]:
        features = name_features(self._called(name))
        if self._table.columns:  # a correlation matrix has none
            features |= look_features(self._sample, self._sample.index[name])
        return features

    def _called(self, name: str) -> str:
        """A variable label speaks for a name, such as q17, that holds no listed word."""
        head = label_head(self._labels.get(name, ""))
        return head if graded(head) and not graded(name) else name

    @cached_property
    def _sample(self) -> Table:
        return self._table.sample(MOST_ROWS)
