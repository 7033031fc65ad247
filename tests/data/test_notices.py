"""Notices keep their parts when saved, and the manual lists just the codes that the source can give."""

import ast
import json
import re

import numpy as np
import pandas as pd
from support import ROOT

import sepset
from sepset._saved_notices import UNCODED
from sepset.data.check.aside import UNUSABLE, Aside
from sepset.data.check.record import DataCheck

PAGE = (ROOT / "docs" / "notices.md").read_text(encoding="utf-8")


def codes_in_source():
    """The strings in the first argument of each `Notice(...)` and `remarks.add(...)`."""
    codes = {UNCODED, *(why.code for why in UNUSABLE.values())}
    for path in (ROOT / "src" / "sepset").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if (
                isinstance(call, ast.Call)
                and call.args
                and ast.unparse(call.func) in ("Notice", "remarks.add")
            ):
                first = call.args[0]
                options = [first.body, first.orelse] if isinstance(first, ast.IfExp) else [first]
                codes.update(option.value for option in options if isinstance(option, ast.Constant))
    return codes


def test_the_manual_lists_each_code_once():
    listed = re.findall(r"^\| `([a-z]+(?:-[a-z]+)*)` \|", PAGE[PAGE.index("## Reading a file") :], re.M)
    assert sorted(listed) == sorted(codes_in_source())


def messy_check():
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    score = np.append(rng.integers(1, 6, 180), [99] * 20)
    return sepset.check(pd.DataFrame({"x": x, "twice": 2 * x, "one": 1, "score": score, "z": x**2}), drop="z")


def test_a_saved_check_keeps_its_codes_and_reasons():
    check = messy_check()
    opened = DataCheck.from_dict(json.loads(json.dumps(check.to_dict())))
    assert opened == check
    assert [vars(notice) for notice in opened.warnings] == [vars(notice) for notice in check.warnings]
    assert {notice.code: notice.columns for notice in opened.warnings} == {
        "no-answer-code": ("score",),
        "constant-column": ("one",),
        "copied-column": ("twice",),
    }
    assert [column.aside for column in opened.columns] == [None, "copy", "constant", None, "dropped"]
    assert opened.held_fixed == ("one",)


def test_a_check_of_formats_1_and_2_opens_and_is_saved_as_it_was():
    column = {"name": "one", "kind": "number", "levels": 0, "missing": 0, "used": False, "note": "constant"}
    saved = {"rows": 9, "columns": [column], "warnings": ["Set aside as constant: 'one'."]}
    opened = DataCheck.from_dict(saved)
    assert (opened.warnings[0].code, opened.columns[0].aside) == (UNCODED, Aside.UNRECORDED)
    assert opened.to_dict() == saved
