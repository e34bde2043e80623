import inspect
import re
from functools import reduce
from pathlib import Path

import pytest

import enpath_py as ep
from enpath_py._exchange.bridge.values import call

ROOT = Path(__file__).parents[1]


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def quoted(cell):
    return re.findall(r"`([^`]+)`", cell)


def function_table():
    section = text_of("docs/from-r.md").split("## Functions")[1].split("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| `")]
    return {quoted(r)[0]: (python.strip(" `"), *map(quoted, rest)) for r, python, *rest in rows}


TABLE = function_table()


@pytest.mark.live
def test_the_table_has_every_export_and_argument_of_glmnet():
    assert set(TABLE) == set(call("getNamespaceExports", "glmnet"))
    for name, (_, same, other) in TABLE.items():
        arguments = call("function(name) names(formals(getExportedValue('glmnet', name)))", name)
        assert set(same) <= set(arguments) - {"..."} <= {*same, *other}, name


@pytest.mark.parametrize("name", [name for name in TABLE if TABLE[name][0][:3] in ("ep.", "fit")])
def test_the_table_names_arguments_that_we_have(name):
    python, same, _ = TABLE[name]
    owner, *path = python.split(".")
    function = reduce(getattr, path, {"ep": ep, "fit": ep.GlmnetFit}[owner])
    ours = set(inspect.signature(function).parameters)
    if "arguments" in ours:
        ours |= set(inspect.signature(ep.glmnet).parameters)
    assert {"lambda_" if each == "lambda" else each.replace(".", "_") for each in same} <= ours


def test_the_table_names_controls_that_we_have():
    x, y = [[1, 1], [3, 4], [6, 5], [5, 5]], [1, 0, 0, 1]
    control = dict.fromkeys(TABLE["glmnet.control"][1])
    assert ep.glmnet(x, y, control=control).npasses == ep.glmnet(x, y).npasses


def test_the_api_page_has_every_public_name():
    listed = set(re.findall(r"(?m)^::: enpath_py\.(\w+)$", text_of("docs/api.md")))
    assert listed == {*ep.__all__, "estimators"}


def test_the_readme_example_runs(capsys):
    exec(re.search(r"(?s)```python\n(.*?)```", text_of("README.md"))[1], {})
    assert "Mean-Squared Error" in capsys.readouterr().out
