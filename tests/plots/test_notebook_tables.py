"""Results show as tables in a notebook."""

import re

import numpy as np
import pytest

import enpath_py as ep


def cells(result):
    rows = re.findall(r"<tr.*?</tr>", result._repr_html_(), re.DOTALL)
    return [re.findall(r"<t[hd]>(.*?)</t[hd]>", row) for row in rows]


def column(result, heading):
    headings, *rows = cells(result)
    return [float(row[headings.index(heading)]) for row in rows]


def close_to(values):
    return pytest.approx(list(values), abs=1e-6)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "multinomial", "mgaussian"])
def test_paths_and_cross_validation(data, family):
    cv = ep.cv_glmnet(data[0], data[1][family], family, nlambda=8, seed=1)
    assert column(cv, "Lambda") == close_to([cv.lambda_min, cv.lambda_1se])
    assert column(cv.glmnet_fit, "%Dev") == close_to(100 * cv.glmnet_fit.dev_ratio)


def test_relaxed_results(data):
    cv = ep.cv_glmnet(data[0], data[1]["gaussian"], nlambda=8, relax=True, seed=1)
    relaxed = cv.relaxed
    assert column(cv, "Gamma") == close_to([relaxed.gamma_min, relaxed.gamma_1se])
    assert column(relaxed, "lambda") == close_to([relaxed.lambda_min, relaxed.lambda_1se])
    assert column(relaxed.statlist[0.5], "cvm") == close_to(relaxed.statlist[0.5].cvm)
    assert column(cv.glmnet_fit, "%Dev R") == close_to(100 * cv.glmnet_fit.relaxed.dev_ratio)


def test_enpath(data):
    path = ep.enpath(data[0], data[1]["gaussian"], nlam=8)
    assert column(path, "a0") == close_to(path.a0)
    cv = ep.enpath(data[0], data[1]["gaussian"], nlam=8, fold=[1, 2, 3] * 40)
    assert column(cv, "cvm") == close_to(cv.cvm)


@pytest.mark.parametrize("family", ["gaussian", "mgaussian"])
def test_regression_results(data, family):
    result = ep.lasso_regression(data[0], data[1][family], 0.1)
    first = [np.ravel(result.intercept)[0], *result.coef.reshape(8, -1)[:, 0]]
    assert column(result, "target 0") == close_to(first)


def test_a_long_path_is_cut_short(data):
    assert len(cells(ep.glmnet(data[0], data[1]["gaussian"], alpha=0))) < 25


def test_names_are_escaped(data):
    cv = ep.cv_glmnet(data[0], data[1]["gaussian"], nlambda=8, seed=1)
    cv.name = "<i>mine</i> & yours"
    assert "&lt;i&gt;mine&lt;/i&gt; &amp; yours" in cv._repr_html_()
