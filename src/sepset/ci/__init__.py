"""Conditional independence tests. The settings objects named here are public; the modules are not."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sepset.ci.tests.block import Block
    from sepset.ci.tests.ccit import CCIT
    from sepset.ci.tests.contingency import G2, CalibratedG2, Chi2
    from sepset.ci.tests.fisher_z import FisherZ
    from sepset.ci.tests.flexible import Flexible
    from sepset.ci.tests.gcm import GCM
    from sepset.ci.tests.kci import KCI
    from sepset.ci.tests.rcit import RCIT
    from sepset.ci.tests.rcot import RCoT

# Each test's name, settings class and module. A module loads only when its test is used.
_TESTS = {
    "fisher-z": ("FisherZ", "fisher_z"),
    "g2": ("G2", "contingency"),
    "g2-calibrated": ("CalibratedG2", "contingency"),
    "chi2": ("Chi2", "contingency"),
    "block": ("Block", "block"),
    "tailored": ("Tailored", "tailored"),
    "flexible": ("Flexible", "flexible"),
    "kci": ("KCI", "kci"),
    "rcit": ("RCIT", "rcit"),
    "rcot": ("RCoT", "rcot"),
    "gcm": ("GCM", "gcm"),
    "ccit": ("CCIT", "ccit"),
}

__all__ = ["CCIT", "G2", "GCM", "KCI", "RCIT", "Block", "CalibratedG2", "Chi2", "FisherZ", "Flexible", "RCoT"]


def __getattr__(name: str) -> Any:
    for settings, module in _TESTS.values():
        if name == settings:
            return getattr(import_module(f"sepset.ci.tests.{module}"), name)
    raise AttributeError(f"module 'sepset.ci' has no attribute {name!r}")
