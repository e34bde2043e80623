"""Ctrl-C stops work that would otherwise never end, and the process carries on."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends itself a POSIX signal")

SETUP = """
import os, signal, threading
from enpath_py._support.cores import default_threads
from enpath_py._support.threads import Work

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
ENDLESS = {"lambda_": [1e-30, 0], "thresh": 1e-300, "maxit": 10**18, "control": {"mxitnr": np.inf}}

def twinned(family, rows, columns):
    # Descent along two all but equal columns takes about 1e14 passes.
    x, y, options = problem(family, rows, columns)
    x[:, -1] = x[:, 0] + 1e-6 * x[:, -1]
    return x, y, options

def interrupt(function, *arguments, **options):
    x, y, _ = problem("binomial")
    before = ep.cv_glmnet(x, y, "binomial", seed=1).cvm
    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        function(*arguments, **options)
    timer.join()
    assert sum(not each.daemon for each in threading.enumerate()) == 1
    with Work() as work:
        assert work.threads == default_threads()
    assert np.array_equal(ep.cv_glmnet(x, y, "binomial", seed=1).cvm, before)
"""


@pytest.mark.parametrize("storage", ["np.array", "sp.csc_array"])
def test_a_path_of_any_family(run_apart, storage):
    run_apart(f"""{SETUP}
for family in FAMILIES:
    x, y, options = twinned(family, 5000, 20)
    interrupt(ep.glmnet, {storage}(x), y, **options, **ENDLESS, n_jobs=2)
""")


def test_wide_data_and_the_other_fronts(run_apart):
    run_apart(f"""{SETUP}
x, y, _ = twinned("gaussian", 100, 3)
interrupt(ep.enpath, x, y, lambda_=[0], tol=1e-300, maxit=10**18)
interrupt(ep.glmnet, x, y, **ENDLESS, progress=True)
interrupt(ep.glmnet, np.hstack([x, np.zeros((100, 5000))]), y, **ENDLESS)
""")


@pytest.mark.parametrize("n_jobs", [1, 4])
def test_cross_validation_whichever_fold_is_stuck(run_apart, n_jobs):
    run_apart(f"""{SETUP}
folds = np.arange(4000) % 4
for family, stuck in [("gaussian", 0), ("gaussian", 3), ("binomial", 1), ("probit", 2)]:
    x, y, options = twinned(family, 4000, 10)
    x[folds == stuck, -1] = np.linspace(-1, 1, 1000)  # only these rows tell the twins apart
    options |= ENDLESS | {{"thresh": 1e-22}}
    ep.glmnet(x, y, **options)
    interrupt(ep.cv_glmnet, x, y, **options, foldid=folds, n_jobs={n_jobs})
""")
