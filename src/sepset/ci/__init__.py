"""Conditional independence tests. The settings objects named here are public; the modules are not."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sepset.ci.block import Block
    from sepset.ci.contingency import G2, Chi2
    from sepset.ci.fisher_z import FisherZ

# Each test's name, settings class and module. A module loads only when its test is used.
_TESTS = {
    "fisher-z": ("FisherZ", "fisher_z"),
    "g2": ("G2", "contingency"),
    "chi2": ("Chi2", "contingency"),
    "block": ("Block", "block"),
}

__all__ = ["G2", "Block", "Chi2", "FisherZ"]


def __getattr__(name: str) -> Any:
    for settings, module in _TESTS.values():
        if name == settings:
            return getattr(import_module(f"sepset.ci.{module}"), name)
    raise AttributeError(f"module 'sepset.ci' has no attribute {name!r}")
