"""RCIT (Strobl, Zhang and Visweswaran 2019): RCoT, but with y's features drawn over y and Z together."""

from dataclasses import dataclass
from typing import ClassVar

from sepset.ci.requests import Answer
from sepset.ci.tester import Setup, Tester
from sepset.ci.tests.fourier import Residuals
from sepset.ci.tests.model import Given, Sample
from sepset.ci.tests.rcot import FourierSettings, RCoTTester, covariance_test, standard_waves
from sepset.data.table import Table
from sepset.parallel.pool import Pool


@dataclass(frozen=True)
class RCIT(FourierSettings):
    """Like RCoT, and it also sees a dependence whose sign turns with Z. It has less power for others.

    features: how many random features stand for x, and for y with the conditioning set.
    given_features: how many stand for the conditioning set; at most a quarter of the rows are used.
    """

    name: ClassVar[str] = "rcit"

    def _bind(self, table: Table, setup: Setup, pool: Pool) -> Tester:
        return _RCITTester(self, table, setup, pool)


class _RCITTester(RCoTTester):
    def compare(self, sample: Sample, x: int, y: int, z: Given) -> Answer:
        if not z:
            return super().compare(sample, x, y, z)

        def joint() -> Residuals:
            features = standard_waves(sample, sample.stacked((y, *z)), self.settings.features)
            return self.regress(sample, features, z)

        return covariance_test(self.residuals(sample, x, z), sample.shared(("joint", y, z), joint))
