"""Imports go down the layers only, and nothing imports itself by way of another."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "python" / "dynaclust"
# From the top. The package's own names, "", are for users and the command line.
LAYERS = [
    *("__main__", "cli", "", "readers", "estimators", "plot", "views", "files", "methods"),
    *("neural_field", "model", "data", "base", "_core"),
]


def name_of(path):
    return tuple(
        part for part in path.relative_to(PACKAGE).with_suffix("").parts if part != "__init__"
    )


MODULES = {name_of(path): path for path in PACKAGE.rglob("*.py")}


def imported_by(source):
    """Every module of ours that the source names, inside functions and for types alone too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "imports are absolute"
            for alias in node.names:
                top, *name = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
                if top == "dynaclust":
                    while tuple(name) not in {*MODULES, ("_core",)}:
                        name.pop()
                    yield tuple(name)


IMPORTS = {name: set(imported_by(path.read_text("utf-8"))) for name, path in MODULES.items()}


def test_every_form_of_import_is_seen():
    source = """
import numpy, dynaclust.base.arrays
from dynaclust.data.rows import limits
from dynaclust._core.grid import Atlas
def late():
    from dynaclust.model.field import FieldModel
    from dynaclust import load
"""
    expected = {"base.arrays", "data.rows.limits", "_core", "model.field", ""}
    assert set(map(".".join, imported_by(source))) == expected


def test_imports_go_down_only():
    def depth(name):
        return LAYERS.index("".join(name[:1]))

    pairs = [(name, other) for name, others in IMPORTS.items() for other in others]
    assert [(name, other) for name, other in pairs if depth(other) < depth(name)] == []


@pytest.mark.parametrize("parts", [2, 3, 9])
def test_there_is_no_circle_among_packages_or_modules(parts):
    graph = {}
    for name, others in IMPORTS.items():
        graph.setdefault(name[:parts], set()).update(
            {other[:parts] for other in others} - {name[:parts]}
        )
    TopologicalSorter(graph).prepare()  # Its error lists the circle.
