"""Imports run one way, and the light entry points stay light."""

import ast
import dataclasses
import functools
import importlib
import re
import subprocess
import sys

import networkx
import pytest
from support import ROOT

import sepset

SOURCE = ROOT / "src" / "sepset"
LAYERS = [
    "data",
    "graph",
    "parallel",
    "stats",
    "design",
    "ci",
    "score",
    "search",
    "audit",
    "effects",
    "results",
    "view",
    "run",
    "simulate",
    "studies",
    "cli",
]
ENTRY_POINTS = {"sepset", "sepset.__main__"}
# These warn that a search will be slow, which cannot wait for its end.
SPEAK_AT_ONCE = {"sepset.search.blanket.hubs"}


CORE_RECORDS = {
    "sepset.data.rows": ["Rows"],
    "sepset.data.table": ["Table"],
    "sepset.data.reading": ["Reading"],
    "sepset.design.design": ["Design"],
    "sepset.search.plan": ["Plan"],
    "sepset.search.fit": ["Fit"],
    "sepset.search.oriented": ["Oriented"],
    "sepset.run.options": ["Searching"],
    "sepset.run.study": ["Study", "Purpose"],
    "sepset.run.pipeline": ["Account", "GraphRun", "BlanketRun"],
    "sepset": ["Result", "Blanket", "Effect", "DataCheck"],
}


def module_name(path):
    return ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")


FILES = {module_name(path): path for path in SOURCE.rglob("*.py")}


@functools.cache
def imports(module):
    """The files of sepset that one imports anywhere: at its top, in a function, or for the type checker."""
    found = set()
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found.update(alias.name for alias in node.names)
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            found.update(name if name in FILES else node.module for name in inner)
    if module == "sepset.graph.graph":  # a Graph draws itself in a notebook
        found = {name for name in found if not name.startswith("sepset.view")}
    return found & FILES.keys() - {module}


def layer(module):
    """A helper at the top of the package, such as `_errors`, lies under all the others."""
    package = module.split(".")[1]
    return LAYERS.index(package) if package in LAYERS else -1


def test_a_package_imports_only_those_before_it():
    assert {path.parent.name for path in SOURCE.glob("*/__init__.py")} == set(LAYERS)
    for module in FILES.keys() - ENTRY_POINTS:
        for imported in imports(module):
            if imported == "sepset":
                assert layer(module) > LAYERS.index("run"), f"{module} imports the public interface"
            else:
                assert layer(imported) <= layer(module), f"{module} imports {imported}"


def test_no_files_import_each_other_in_a_circle():
    graph = networkx.DiGraph((module, imported) for module in FILES for imported in imports(module))
    assert graph.number_of_edges() > len(FILES)
    assert [sorted(part) for part in networkx.strongly_connected_components(graph) if len(part) > 1] == []


@pytest.mark.parametrize(("module", "name"), [(m, n) for m, names in CORE_RECORDS.items() for n in names])
def test_a_core_record_is_frozen_and_typed(module, name):
    record = getattr(importlib.import_module(module), name)
    assert record.__dataclass_params__.frozen
    untyped = [field.name for field in dataclasses.fields(record) if re.search(r"\bAny\b", str(field.type))]
    assert untyped == []


def test_searches_import_no_words():
    searches = [module for module in FILES if module.startswith(("sepset.search", "sepset.score"))]
    speakers = {module for module in searches if "sepset._notice" in imports(module)}
    assert speakers <= SPEAK_AT_ONCE


def test_every_public_name_loads():
    for module in (sepset, sepset.ci, sepset.simulate):
        assert all(getattr(module, name) is not None for name in module.__all__)
    assert set(sepset._HOMES) <= set(sepset.__all__)


def test_the_command_line_starts_without_the_heavy_libraries():
    heavy = {"numpy", "numba", "pandas", "sklearn", "rich"}
    code = f"import sys, sepset.cli.app; print(*{heavy} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "\n"
    )
