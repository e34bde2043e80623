"""Checks an installed enpath_py against numbers that R printed. It needs no extras."""

import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

import enpath_py as ep
from enpath_py._core.runtime import kernels

assert Path(ep.__file__).is_relative_to(sys.prefix), "this is the checkout, not the installed copy"
assert kernels != "scalar", "this build has no vector kernels"

ep.r.set_seed(1)
x = ep.r.rnorm(1000).reshape(200, 5, order="F")
y = x[:, 0] - 0.5 * x[:, 1] + ep.r.rnorm(200)
folds = [1, 2, 3, 4, 5] * 40
answer = [0.8700394, -0.4704137, 0, 0, -0.0208658]

fit = ep.enpath(x, y, nlam=20, fold=folds)
assert round(fit.lmin, 8) == 0.04707722
assert fit.beta[:, fit.lambda_ == fit.lmin].ravel().round(7).tolist() == answer

for held in (pd.DataFrame(x, columns=list("abcde")), sp.csr_array(x)):
    with tempfile.TemporaryDirectory() as folder:
        ep.cv_glmnet(held, y, nlambda=20, foldid=folds).save(Path(folder, "cv.npz"))
        cv = ep.load(Path(folder, "cv.npz"))
    assert cv.coef("lambda.min").iloc[1:].round(7).tolist() == answer
    assert np.allclose(cv.predict(held), cv.predict(x))

if sysconfig.get_config_var("Py_GIL_DISABLED"):
    assert not sys._is_gil_enabled()

print(f"right, with {kernels} kernels, NumPy {np.__version__} and pandas {pd.__version__}")
