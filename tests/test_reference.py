"""The manual's reference has an entry for every public name."""

import re

from support import ROOT

import sepset


def test_the_reference_lists_every_public_name():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^::: sepset\.(\w+)$", page, re.M)) == set(dir(sepset)) - {"__version__"}
