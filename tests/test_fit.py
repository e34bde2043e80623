"""What a path's methods promise, beyond R's numbers."""

import numpy as np
import pandas as pd
import pytest
from cases import TABLE, mix

import enpath_py as ep
from enpath_py._core.interpolation import interpolate
from enpath_py._core.path import Models

CASE = TABLE["gaussian/plain"]()
X, Y = pd.DataFrame(CASE.x, columns=list("abcdef")), CASE.y
FIT = ep.glmnet(X, Y)


def test_coefficients_carry_names_and_the_order_of_s():
    assert FIT.coef(s=0.1).index.tolist() == ["(Intercept)", *"abcdef"]
    table = FIT.coef(s=[0.01, 0.5, 0.1])
    assert table.columns.tolist() == [0.01, 0.5, 0.1]
    assert table[0.1].tolist() == FIT.coef(s=0.1).tolist()


def test_the_path_is_its_own_interpolation():
    np.testing.assert_array_equal(FIT.coef(s=FIT.lambda_), np.vstack([FIT.a0, FIT.beta.toarray()]))
    np.testing.assert_array_equal(FIT.coef(s=[1e9, 0]), FIT.coef().iloc[:, [0, -1]])


@pytest.mark.parametrize(
    ("lambda_", "s", "place"),
    [
        ([4, 2, 1], [3, 1.25, 2], [0.5, 1.75, 1]),
        ([2], [1, 3], [0, 0]),
        ([2, 2], [1, 3], [0, 0]),
        ([1, 0.5, 0.5, 0.5, 0.2, 0.2], [1, 0.7, 0.5, 0.4, 0.2], [0, 1, 2, 2, 4]),  # as R gives
    ],
)
def test_interpolation_is_linear_in_lambda(lambda_, s, place):
    count = len(lambda_)
    models = Models(np.arange(1), np.arange(count, dtype=float)[None], np.zeros((1, count, 1)))
    found = interpolate(np.array(lambda_, float), models, np.array(s, float))
    np.testing.assert_allclose(found.intercepts[0], place)


def test_shapes_of_predictions():
    assert FIT.predict(X).shape == (90, len(FIT.lambda_))
    assert FIT.predict(X, s=0.1).shape == (90,)
    assert FIT.predict(X, s=[0.1]).shape == (90, 1)
    case = TABLE["multinomial/plain"]()
    fit = ep.glmnet(case.x, np.array(["b", "C", "a"])[case.y], "multinomial", nlambda=5)
    chances = fit.predict(case.x, s=0.01, type="response")
    assert (chances.shape, list(fit.coef(s=0.01))) == ((90, 3), ["a", "b", "C"])
    likeliest = np.array(fit.classnames)[chances.argmax(axis=1)]
    assert fit.predict(case.x, s=0.01, type="class").tolist() == likeliest.tolist()


def test_nonzero_counts_from_zero():
    assert FIT.predict(s=0.5, type="nonzero").tolist() == np.flatnonzero(FIT.coef(0.5)[1:]).tolist()


def test_exact_asks_for_the_data_again():
    fit = ep.glmnet(X, Y, weights=np.arange(90))
    with pytest.raises(ValueError, match="pass weights= again"):
        fit.coef(s=0.1, exact=True, x=X, y=Y)
    with pytest.raises(ValueError, match="x has 80 rows"):
        FIT.coef(s=0.1, exact=True, x=X[:80], y=Y[:80])


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"s": "lambda.min"}, "cv_glmnet"),
        ({"type": "class"}, "binomial or multinomial"),
        ({"gamma": 0.5}, "relax=True"),
        ({"newoffset": np.zeros(90)}, "had no offset"),
        ({"newx": None}, "newx is missing"),
    ],
)
def test_questions_that_have_no_answer(query, message):
    with pytest.raises(ValueError, match=message):
        FIT.predict(**{"newx": X} | query)


@pytest.mark.parametrize(("limit", "origin"), [({"maxit": 30}, 0), ({"pmax": 2}, -10000)])
def test_a_path_cut_short_warns_and_keeps_its_points(limit, origin):
    with pytest.warns(ep.ConvergenceWarning, match=next(iter(limit))):
        fit = ep.glmnet(X, Y, **limit)
    points = len(fit.lambda_)
    assert fit.jerr == origin - points - 1
    np.testing.assert_allclose(fit.coef(), FIT.coef().iloc[:, :points], atol=1e-12)


def test_refits_along_a_path_follow_the_penalties_of_the_fit():
    fit = ep.glmnet(X, Y > 2, "binomial", relax=True, path=True)
    refit = fit.relaxed.coef().iloc[:, 20]
    unused = refit.index[refit == 0]
    by_hand = ep.glmnet(X, Y > 2, "binomial", exclude=unused, lambda_=[*fit.lambda_, 0])
    np.testing.assert_allclose(refit, by_hand.coef(s=0), rtol=0, atol=1e-12)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_separable_classes_do_not_make_the_multinomial_diverge():
    case = mix(3)
    fit = case.fit(nlambda=25, maxit=100_000).glmnet_fit
    assert fit.dev_ratio[-1] > 0.98
