"""Imports run one way, and the light entry points stay light."""

import ast
import subprocess
import sys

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
ENTRY_POINTS = {"__init__.py", "__main__.py"}


def imports(node, lazy=False):
    """Each part of sepset that is imported, and whether only when a function runs or types are checked."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        paths = [(prefix + alias.name).split(".") for alias in node.names]
        yield from ((path[1], lazy) for path in paths if path[0] == "sepset" and len(path) > 1)
    for child in ast.iter_child_nodes(node):
        yield from imports(child, lazy or isinstance(node, ast.FunctionDef | ast.If))


def test_a_package_imports_only_those_above_it():
    assert {path.parent.name for path in SOURCE.glob("*/__init__.py")} <= set(LAYERS)
    for path in SOURCE.rglob("*.py"):
        package = path.relative_to(SOURCE).parts[0]
        if package in ENTRY_POINTS:
            continue
        below = LAYERS[LAYERS.index(package) + 1 :] if package in LAYERS else LAYERS
        for imported, lazy in imports(ast.parse(path.read_text(encoding="utf-8"))):
            notebook_picture = (path.name, imported, lazy) == ("graph.py", "view", True)
            assert imported not in below or notebook_picture, f"{path} imports {imported}"
            assert package != "view" or imported not in ("ci", "score", "search", "audit"), path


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
