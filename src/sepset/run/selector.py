"""A scikit-learn feature selector. Only this module imports scikit-learn, and only when it is asked for."""

from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from sepset._errors import InputError, emit, unknown
from sepset.data.check.choices import KINDS
from sepset.data.limits import FEW_LEVELS, MIN_ROWS
from sepset.data.read.frames import from_memory
from sepset.data.source import Source
from sepset.run.blankets import markov_blanket

_ROWS_PER_CLASS = 10


class MarkovBlanketSelector(SelectorMixin, BaseEstimator):
    """Keep the features in the target's Markov blanket.

    method, test, alpha, max_depth, types, missing, seed, n_jobs: as for `sepset.markov_blanket`.
    target_type: "category" for classes, "number" for a quantity, or "auto" to type y like any column.

    After `fit`, `blanket_` is the Blanket, with its evidence, and `support_` marks its members.
    """

    def __init__(
        self,
        method: str = "ipc-mb",
        *,
        test: Any = "auto",
        alpha: float | str = "auto",
        max_depth: int | None = None,
        target_type: str = "auto",
        types: dict[Any, str] | None = None,
        missing: Any = None,
        seed: int = 0,
        n_jobs: int = -1,
    ) -> None:
        self.method = method
        self.test = test
        self.alpha = alpha
        self.max_depth = max_depth
        self.target_type = target_type
        self.types = types
        self.missing = missing
        self.seed = seed
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> "MarkovBlanketSelector":
        """Find the blanket of y among the columns of X: a frame, which may hold categories, or an array."""
        if y is None:
            raise InputError("MarkovBlanketSelector requires y to be passed, but the target y is None.")
        is_frame = nw.dependencies.is_into_dataframe(X)
        X = validate_data(self, X, skip_check_array=is_frame, dtype=None, ensure_all_finite=False)
        features, values = from_memory(X), _as_series(y)
        if len(values) != features.rows:
            raise InputError(
                f"y has {len(values):,} values, and X has {features.rows:,} rows. Give one per row."
            )
        if features.rows < MIN_ROWS:
            raise InputError(f"Too few rows: X has {features.rows} sample(s), and {MIN_ROWS} are needed.")
        target = str(getattr(y, "name", None) or "y").strip()
        while target in features.names:
            target += "_"
        columns = [*features.columns, *from_memory(values.to_frame("y")).columns]
        table = Source([*features.names, target], columns, features.rows, features.warnings)
        types = self.types
        if (kind := self._target_kind(values)) and isinstance(types, dict | None):
            types = {**(types or {}), target: kind}
        self.blanket_ = markov_blanket(
            table,
            target,
            self.method,
            self.test,
            self.alpha,
            self.max_depth,
            seed=self.seed,
            n_jobs=self.n_jobs,
            types=types,
            missing=self.missing,
        )
        members = set(self.blanket_.members)
        self.support_ = np.array([name in members for name in features.names], bool)
        return self

    def _target_kind(self, y: pd.Series) -> str | None:
        if self.target_type in KINDS:
            return self.target_type
        if self.target_type != "auto":
            raise unknown("target_type", self.target_type, ("auto", *KINDS))
        levels = y.nunique()
        if y.dtype.kind in "iu" and FEW_LEVELS < levels <= len(y) / _ROWS_PER_CLASS and self.test == "auto":
            emit(
                [
                    f"y holds {levels:,} different whole numbers, and is used as a quantity. If they are "
                    "classes, set target_type='category'; if not, 'number' silences this warning."
                ]
            )
        # Left to the data check, values that never repeat could pass for row numbers.
        return "number" if y.dtype.kind in "iuf" and levels == y.count() > 2 else None

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _as_series(y: Any) -> pd.Series:
    if isinstance(y, pd.Series | pd.Categorical):
        return pd.Series(y)
    values = np.asarray(y)
    if values.ndim != 1 and values.shape[1:] != (1,):
        raise InputError(f"y must be one target, a 1d array, but its shape is {values.shape}.")
    return pd.Series(values if values.ndim == 1 else column_or_1d(values, warn=True))
