"""A scikit-learn feature selector. Only this module imports scikit-learn, and only when it is asked for."""

from numbers import Integral
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from sepset._errors import InputError, unknown
from sepset._memory import require_memory
from sepset._notice import Notice, emit
from sepset.data.check.choices import KINDS
from sepset.data.check.numbers import ROWS_PER_CODE
from sepset.data.limits import FEW_LEVELS, MIN_ROWS
from sepset.data.read.frames import from_memory
from sepset.data.source import Source
from sepset.run.blankets import markov_blanket
from sepset.run.planning import settings_for


class MarkovBlanketSelector(SelectorMixin, BaseEstimator):
    """Keep the features in the target's Markov blanket.

    method, test, alpha, max_depth, types, missing, seed, keep_odd_rows: as for `sepset.markov_blanket`.
    n_jobs: as in scikit-learn: None is one thread unless joblib is configured, and -2 is all but one.
    target_type: "category" for classes, "number" for a quantity, or "auto" to type y like any column.

    After `fit`, `blanket_` is the Blanket, with its evidence, and `support_` marks its members.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        test: Any = "auto",
        alpha: float | str = "auto",
        max_depth: int | None = None,
        target_type: str = "auto",
        types: dict[Any, str] | None = None,
        missing: Any = None,
        seed: int = 0,
        n_jobs: int | None = -1,
        keep_odd_rows: bool = False,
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
        self.keep_odd_rows = keep_odd_rows

    def fit(self, X: Any, y: Any) -> "MarkovBlanketSelector":
        """Find the blanket of y among the columns of X: a frame, an array or a sparse matrix."""
        if y is None:
            raise InputError("MarkovBlanketSelector requires y to be passed, but the target y is None.")
        is_frame = nw.dependencies.is_into_dataframe(X)
        X = validate_data(
            self, X, skip_check_array=is_frame, accept_sparse=True, dtype=None, ensure_all_finite=False
        )
        if sparse.issparse(X):
            X = _dense(X)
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
        labels = _as_classes(values) if self._labels_at_risk(values) else values
        columns = [*features.columns, *from_memory(labels.to_frame("y")).columns]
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
            n_jobs=_threads(self.n_jobs),
            types=types,
            missing=self.missing,
            keep_odd_rows=self.keep_odd_rows,
        )
        members = set(self.blanket_.members)
        self.support_ = np.array([name in members for name in features.names], bool)
        if not members:
            notice = Notice(
                "nothing-selected",
                f"No feature was selected: in {features.rows:,} rows, none is linked to the target, "
                "so transform will return no columns.",
                "Add rows, or set alpha=0.05 to admit weaker links.",
            )
            emit([notice])
        return self

    def _labels_at_risk(self, y: pd.Series) -> bool:
        """Whether y holds classes that the data check could read as missing, as it would in X."""
        test = settings_for("test", self.test)
        if y.dtype.kind in "biuf" and test and test._reads == "number":
            return False
        if self.target_type != "auto":
            return self.target_type == "category"
        if y.dtype.kind in "biuf":
            return bool(y.nunique() <= min(FEW_LEVELS, len(y) / ROWS_PER_CODE))
        declared = isinstance(y.dtype, pd.CategoricalDtype)
        return declared or bool(pd.to_numeric(y, errors="coerce").nunique() <= FEW_LEVELS)

    def _target_kind(self, y: pd.Series) -> str | None:
        if self.target_type in KINDS:
            return self.target_type
        if self.target_type != "auto":
            raise unknown("target_type", self.target_type, ("auto", *KINDS))
        # Left to the data check, values that never repeat could pass for row numbers.
        return "number" if y.dtype.kind in "iuf" and y.nunique() == y.count() > 2 else None

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _dense(matrix: Any) -> np.ndarray:
    """A cell that is not stored is a zero, not a gap. `transform` keeps the matrix sparse."""
    rows, columns = matrix.shape
    job = f"Selecting among {columns:,} features of {rows:,} rows"
    remedy = "Drop the rarest features first, as VarianceThreshold does, or use fewer rows."
    require_memory((matrix.dtype.itemsize + 8.0) * rows * columns, job, remedy)  # with the tests' own copy
    return np.asarray(matrix.toarray(order="F"))


def _threads(n_jobs: Any) -> Any:
    """-1 stays as it is, since a user's own test gets several threads only if they are counted."""
    return (
        effective_n_jobs(n_jobs)
        if n_jobs is None or (isinstance(n_jobs, Integral) and int(n_jobs) < -1)
        else n_jobs
    )


def _as_classes(y: pd.Series) -> pd.Series:
    """With labels that the data check cannot take for gaps, dates or numbers."""
    codes, labels = pd.factorize(y, sort=True)
    return pd.Series(pd.Categorical.from_codes(codes, [f"class {i:04}" for i in range(len(labels))]))


def _as_series(y: Any) -> pd.Series:
    if isinstance(y, pd.Series | pd.Categorical):
        return pd.Series(y)
    values = np.asarray(y)
    if values.ndim != 1 and values.shape[1:] != (1,):
        raise InputError(f"y must be one target, a 1d array, but its shape is {values.shape}.")
    return pd.Series(values if values.ndim == 1 else column_or_1d(values, warn=True))
