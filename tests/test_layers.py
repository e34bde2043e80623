"""The package's imports run down its layers, and only `fit.py` looks inside a fit."""

import ast
from pathlib import Path

import pytest

import enpath_py as ep

PACKAGE = Path(ep.__file__).parent
LAYERS = [
    ("_version",),
    ("_support",),
    ("_inputs",),
    ("_core",),
    ("families", "r"),
    ("_fitting",),
    ("fit",),
    ("cv_fit",),
    ("_api",),
    ("_textbook", "_tools"),
    ("caret", "estimators"),
    ("plots",),
    ("_exchange",),
    ("__init__", "__main__"),
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}
# A result's conveniences, which import their tool when they are called.
CONVENIENCES = {"audit", "plot", "save", "survfit"}
SOURCES = {
    path.relative_to(PACKAGE): ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")
}


def imported(path, node):
    """The top-level parts of the package that some code imports when it runs."""
    if isinstance(node, ast.FunctionDef) and node.name in CONVENIENCES:
        return
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.ImportFrom) and node.level == len(path.parts):
        yield from (
            [node.module.split(".")[0]] if node.module else (each.name for each in node.names)
        )
    for child in ast.iter_child_nodes(node):
        yield from imported(path, child)


def upward_imports(path, tree):
    own = path.parts[0].removesuffix(".py")
    return {name for name in imported(path, tree) if name != own and HEIGHT[name] >= HEIGHT[own]}


def test_the_layers_are_the_top_of_the_package():
    assert {path.parts[0].removesuffix(".py") for path in SOURCES} == HEIGHT.keys()


def test_imports_run_downwards():
    assert {path: up for path, tree in SOURCES.items() if (up := upward_imports(path, tree))} == {}


@pytest.mark.parametrize("code", ["from ..fit import x", "def f():\n from .. import plots"])
def test_an_upward_import_is_seen(code):
    assert upward_imports(Path("_core/new.py"), ast.parse(code))


def test_only_a_fit_looks_inside_itself():
    looking = {
        path.as_posix()
        for path, tree in SOURCES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and node.attr in ("_origin", "_path", "_refits")
    }
    assert looking == {"fit.py"}


def test_only_the_core_touches_cffi():
    users = {
        path.parts[0]
        for path, tree in SOURCES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and "_native" in (node.module or "")
    }
    assert users == {"_core"}


def test_dir_shows_only_public_names():
    assert set(dir(ep)) == {*ep.__all__, "estimators"}
