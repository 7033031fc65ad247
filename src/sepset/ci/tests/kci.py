"""The kernel conditional independence test (Zhang, Peters, Janzing and Schölkopf 2011)."""

import math
import numbers
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sepset._errors import InputError
from sepset.ci.requests import Answer
from sepset.ci.tester import Settings, Setup, Tester
from sepset.ci.tests.gaussian_kernel import any_factor, centred_matrix, thin_factor
from sepset.ci.tests.model import Given, ModelTester, Sample, centred, inverse_root
from sepset.data.table import Table
from sepset.parallel.pool import Pool
from sepset.stats.weighted_chi2 import log_gamma_tail

MAX_ROWS = 5_000
_RIDGE = 1e-3
_TILE = 256


@dataclass(frozen=True)
class KCI(Settings):
    """For any kind of dependence, on at most 5,000 rows.

    width: of every Gaussian kernel, in standard deviations. None takes the authors' rule: 1.2 under 200 rows,
    0.7 under 1,200 and else 0.4, times the root of the size of Z; for an empty Z, 0.8, 0.5 or 0.3.

    The null is a gamma law. The first variable's kernel includes Z; which is first follows from their values.
    """

    name: ClassVar[str] = "kci"
    width: float | None = None

    def __post_init__(self) -> None:
        width = self.width
        if width is None:
            return
        if isinstance(width, bool) or not isinstance(width, numbers.Real) or not 0.01 <= float(width) <= 100:
            raise InputError(f"width must be None or a number from 0.01 to 100, not {width!r}.")
        object.__setattr__(self, "width", float(width))

    def _bind(self, table: Table, setup: Setup, pool: Pool) -> Tester:
        return _KCITester(self, table, setup, pool)


class _KCITester(ModelTester):
    settings: KCI
    trusted_rows = 500
    trusted_set = 3

    def __init__(self, settings: KCI, table: Table, setup: Setup, pool: Pool) -> None:
        super().__init__(settings, table, setup, pool)
        if table.rows > MAX_ROWS:
            raise InputError(
                f"The test 'kci' takes at most {MAX_ROWS:,} rows, as its memory grows with their square, and "
                f"this table has {table.rows:,}. Use 'rcot', which approximates it, or a sample of the rows."
            )
        self.reserve(0)
        self.seconds_per_test = 1e-3 + 5e-8 * table.rows**2

    def working_columns(self, width: int) -> int:
        return 4 * width + 6 * self.table.rows

    def compare(self, sample: Sample, x: int, y: int, z: Given) -> Answer:
        width = self.settings.width or _usual_width(sample.rows, len(z))
        width *= math.sqrt(sample.rows / (sample.rows - 1))  # the authors' standard deviation has N - 1

        def own(variable: int) -> np.ndarray:
            key = "factor", variable, width
            return sample.shared(key, lambda: any_factor(sample.columns(variable) / width))

        def joint() -> np.ndarray:
            return any_factor(np.concatenate([sample.columns(x), sample.stacked(z) / 2]) / width)

        if z:
            given = sample.shared(("given", z), lambda: _residual_maker(sample.stacked(z) / width))
            statistic, mean, variance = _conditional(
                sample.shared(("x", x, z), lambda: _residuals(joint(), given)),
                sample.shared(("y", y, z), lambda: _residuals(own(y), given)),
            )
        else:
            statistic, mean, variance = _marginal(centred(own(x)), centred(own(y)))
        return Answer(log_gamma_tail(statistic, mean, variance), statistic, math.nan, sample.rows)


def _usual_width(rows: int, given: int) -> float:
    size = (rows >= 200) + (rows >= 1200)
    return (1.2, 0.7, 0.4)[size] * math.sqrt(given) if given else (0.8, 0.5, 0.3)[size]


def _residual_maker(points: np.ndarray) -> np.ndarray:
    """Kernel ridge regression's R = ridge (K + ridge I)^-1: whole, or as a thin U with R = I - U'U."""
    factor = thin_factor(points)
    if factor is not None:
        factor = centred(factor)
        return inverse_root(factor @ factor.T + _RIDGE * np.eye(len(factor))) @ factor
    matrix = centred_matrix(points)
    matrix /= _RIDGE
    matrix[np.diag_indices_from(matrix)] += 1
    root = inverse_root(matrix)
    for start in range(0, len(root), _TILE):  # root' root, skipping its zeros and the mirror half
        own, so_far = slice(start, start + _TILE), slice(start + _TILE)
        matrix[own, so_far] = root[start:, own].T @ root[start:, so_far]
        matrix[:start, own] = matrix[own, :start].T
    return matrix


def _residuals(factor: np.ndarray, maker: np.ndarray) -> np.ndarray:
    """The factor of R K R, with K centred."""
    rows = factor.shape[1]
    if len(maker) < rows:
        return centred(factor - factor @ maker.T @ maker)
    if len(factor) < rows:
        return centred(factor @ maker)
    strips = [factor[i : i + _TILE, i:] @ maker[i:] for i in range(0, rows, _TILE)]  # it is triangular
    return centred(np.concatenate(strips))


def _marginal(x: np.ndarray, y: np.ndarray) -> tuple[float, float, float]:
    """The statistic and its null mean and variance, from the two kernels' factors."""
    rows = x.shape[1]
    mean = _squares(x) * _squares(y) / rows
    return _squares(x @ y.T), mean, 2 * _squares(x @ x.T) * _squares(y @ y.T) / rows**2


def _conditional(x: np.ndarray, y: np.ndarray) -> tuple[float, float, float]:
    """The same from the residuals' factors. Their matrices' elementwise product is formed in strips."""
    statistic = mean = squares = 0.0
    for start in range(0, x.shape[1], _TILE):
        own, so_far = slice(start, start + _TILE), slice(start + _TILE)
        strip = x[:, own].T @ x[:, so_far]
        strip *= y[:, own].T @ y[:, so_far]
        corner = strip[:, own]  # the rest of the strip stands for its mirror image too
        statistic += float(2 * strip.sum() - corner.sum())
        mean += float(corner.trace())
        squares += 2 * _squares(strip) - _squares(corner)
    return statistic, mean, 2 * squares


def _squares(matrix: np.ndarray) -> float:
    return float(np.vdot(matrix, matrix))
