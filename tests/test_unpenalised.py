import numpy as np
import pytest
from every_family import FAMILIES, assert_close, coefficients, problem

import enpath_py as ep


@pytest.mark.parametrize("path", [False, True])
def test_it_is_least_squares_on_the_columns_kept(path):
    x, y, _ = problem("gaussian")
    fit = ep.big_glm(x, y, path=path, exclude=[4], upper_limits=[9] * 5, thresh=1e-20)
    wanted = np.linalg.lstsq(np.c_[np.ones(60), x[:, :4]], y, None)[0]
    assert fit.lambda_.tolist() == [0]
    assert_close(fit.coef().to_numpy().ravel(), np.r_[wanted, 0], 1e-8)


@pytest.mark.parametrize("family", FAMILIES)
def test_one_column_is_enough(family):
    x, y, options = problem(family)
    wanted = ep.glmnet(x, y, lambda_=0, exclude=[1, 2, 3, 4], **options)
    assert_close(coefficients(ep.big_glm(x[:, :1], y, **options)), coefficients(wanted)[:, :1])


def test_an_unfinished_fit_warns_and_reports_its_own_deviance():
    x, y, options = problem("gamma")
    with pytest.warns(ep.ConvergenceWarning, match="maxit=1"):
        fit = ep.big_glm(x, y, maxit=1, **options)
    assert 60 * ep.assess_glmnet(fit, x, y)["deviance"] == pytest.approx(fit.deviance()[0])


def test_a_penalty_is_refused():
    with pytest.raises(TypeError, match="no penalty"):
        ep.big_glm(*problem("gaussian")[:2], lambda_=1)
