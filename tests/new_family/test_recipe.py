"""Follows the recipe for a built-in family in a copy of the source, and uses the result."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
pytestmark = pytest.mark.skipif(
    not (ROOT / "csrc").is_dir() or not shutil.which("cc") or "ENPATH_SANITIZED" in os.environ,
    reason="it builds the core again",
)

# With little optimisation, which is quicker.
BUILD = """
import runpy
builder = runpy.run_path("csrc/build_ffi.py")["builder"]
builder._assigned_source[3]["extra_compile_args"] += ["-Og", "-Werror=switch"]
builder.compile()
"""
USE = """
import numpy as np, scipy.sparse as sp, enpath_py as ep
from enpath_py._exchange.r_objects.reading import read_result
from enpath_py._exchange.r_objects.writing import write_result
from enpath_py.estimators import GlmnetRegressor, GlmnetSelector

rng = np.random.default_rng(0)
x = rng.normal(size=(300, 6))
y = rng.exponential(np.exp(x[:, 0] / 2))
tight = {"lambda_": [0.1, 0.02], "thresh": 1e-14}
fit = ep.glmnet(x, y, "exponential", **tight)
alike = ep.glmnet(x, y, ep.families.Gamma("log"), control={"epsnr": 1e-13, "mxitnr": 99}, **tight)
assert np.allclose(fit.coef(), alike.coef(), atol=1e-5)
assert np.allclose(ep.glmnet(sp.csc_array(x), y, "exponential", **tight).coef(), fit.coef())
assert fit.audit(x, y)["kkt_violation"].max() < 1e-6
assert ep.glmnet_measures("exponential") == ep.glmnet_measures()["exponential"]
assert np.allclose(ep.assess_glmnet(fit, x, y)["deviance"] * 300, fit.deviance())

cv = ep.cv_glmnet(x, y, "exponential", relax=True, seed=1)
cv.save("cv.npz")
assert ep.load("cv.npz").coef().equals(cv.coef())
assert GlmnetRegressor(family="exponential", random_state=1).fit(x, y).coef_[0] > 0
assert GlmnetSelector(family="exponential", random_state=1).fit(x, y).get_support()[0]
in_r = write_result(fit)
assert in_r.classes == ["glmnetfit", "glmnet"]
assert np.allclose(read_result(in_r, {"family": alike.family}, "it").coef(), fit.coef())
"""


def add(path, after, text):
    source = path.read_text("utf-8")
    assert after in source
    path.write_text(source.replace(after, after + text, 1), "utf-8")


def run(code, folder):
    environment = os.environ | {"PYTHONPATH": str(folder)}
    command = [sys.executable, "-c", code]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_a_family_takes_two_new_files_and_a_line_or_two_in_three(tmp_path):
    for name in ("csrc", "enpath_py"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("*.so"))
    likelihoods = tmp_path / "enpath_py/_fitting/likelihoods"
    shutil.copy(HERE / "exponential.c", tmp_path / "csrc/family")
    shutil.copy(HERE / "exponential.py", likelihoods)
    add(tmp_path / "csrc/enpath.h", "    ENP_POISSON,\n", "    ENP_EXPONENTIAL,\n")
    add(likelihoods / "__init__.py", "import Cox\n", "from .exponential import Exponential\n")
    add(likelihoods / "__init__.py", "for each in (", "Exponential, ")

    methods = tmp_path / "csrc/schedule/methods.c"
    check = ["cc", "-Wall", "-fsyntax-only", f"-I{tmp_path / 'csrc'}", methods]
    assert "ENP_EXPONENTIAL" in subprocess.run(check, capture_output=True, text=True).stderr
    add(methods, "family_maker ", "exponential_family, ")
    case = "case ENP_EXPONENTIAL: return (method){&newton_schedule, exponential_family};\n"
    add(methods, "switch (problem->family) {\n", case)

    for code in (BUILD, USE):
        done = run(code, tmp_path)
        assert done.returncode == 0, done.stderr
