"""Hard problems end with a right answer or a clear message."""

import numpy as np
import pytest
import scipy.sparse as sp
from every_family import FAMILIES, assert_close, assert_same_path, coefficients, problem

import enpath_py as ep

FOLDS = np.arange(60) % 4
CLASS_FAMILIES = ["binomial", "multinomial", "grouped"]
TIGHT = {"thresh": 1e-16, "control": {"epsnr": 1e-14, "mxitnr": 200}}

# R's Gamma fits run out of mxitnr on this data too.
pytestmark = pytest.mark.filterwarnings("ignore:.*reweighting did not converge")
every_family = pytest.mark.parametrize("family", FAMILIES)


@pytest.fixture(params=[np.array, sp.csc_array], ids=["dense", "sparse"])
def held(request):
    return request.param


@pytest.mark.filterwarnings("ignore:with fold .* maxit")
@pytest.mark.parametrize("family", [*CLASS_FAMILIES, "probit"])
def test_separable_classes_end_at_a_perfect_fit(family, held):
    x, y, options = problem(family)
    x = held(np.column_stack([y, x]))
    cv = ep.cv_glmnet(x, y, **options, foldid=FOLDS)
    fit = cv.glmnet_fit
    assert fit.dev_ratio[-2] <= 0.999 < fit.dev_ratio[-1] < 1
    assert np.isfinite(coefficients(fit)).all()
    chances = cv.predict(x, "lambda.min", "response")
    assert np.array_equal(chances.round() if chances.ndim == 1 else chances.argmax(axis=1), y)


@pytest.mark.parametrize("family", ["binomial", "multinomial"])
def test_separable_classes_without_a_penalty_stay_finite(family, held):
    x, y, options = problem(family)
    x = held(np.column_stack([y, x]))
    fit = ep.glmnet(x, y, **options, lambda_=0)
    assert np.isfinite(coefficients(fit)).all()
    assert np.array_equal(fit.predict(x, 0, "class"), y)


def test_separable_grouped_classes_without_a_penalty_say_so(held):
    x, y, options = problem("grouped")
    with pytest.raises(ValueError, match="every fitted probability was 0 or 1"):
        ep.glmnet(held(np.column_stack([y, x])), y, **options, lambda_=0)


# R's path also breaks down here, once it has explained 91%.
@pytest.mark.filterwarnings("ignore::enpath_py.ConvergenceWarning")
def test_a_column_that_orders_the_deaths(held):
    x, y, options = problem("cox")
    fit = ep.glmnet(held(np.column_stack([-y[:, 0].argsort().argsort(), x])), y, **options)
    assert fit.dev_ratio[-1] > 0.9
    assert (np.diff(fit.dev_ratio) > 0).all()
    assert (np.diff(coefficients(fit)[0, 0]) > 0).all()


@every_family
def test_duplicate_columns_share_one_coefficient(family, held):
    x, y, options = problem(family)
    options |= {"lambda_": [0.1, 0.03], **TIGHT}
    single = coefficients(ep.glmnet(x, y, **options))
    doubled = coefficients(
        ep.glmnet(held(np.column_stack([x, x[:, 0], -2 * x[:, 1]])), y, **options)
    )
    doubled[:, 0] += doubled[:, 5]
    doubled[:, 1] -= 2 * doubled[:, 6]
    assert_close(doubled[:, :5], single, 1e-5)


@every_family
def test_a_dummy_that_is_constant_in_one_training_fold(family, held):
    x, y, options = problem(family)
    dummy = np.isin(np.arange(60), [0, 4, 8])
    x = np.column_stack([x, dummy, 0.1 + 0.7 * np.roll(dummy, 1), 1e6 - np.roll(dummy, 2)])
    options |= {"lambda_": [0.1, 0.03, 0.01], **TIGHT}
    cv = ep.cv_glmnet(held(x), y, **options, foldid=FOLDS, keep=True)
    for fold in range(3):
        out = fold == FOLDS
        alone = ep.glmnet(x[~out], y[~out], **options)
        assert not coefficients(alone)[:, 5 + fold].any()
        assert_close(cv.fit_preval[out], alone.predict(x[out]), 1e-6)


def test_a_fold_that_leaves_no_column_varying_is_named(held):
    _, y, _ = problem("gaussian")
    with pytest.raises(ValueError, match=r"with fold 2 left out, no column .* constant"):
        ep.cv_glmnet(held((FOLDS == 2)[:, None] * 1.0), y, foldid=FOLDS)


@pytest.mark.parametrize("family", CLASS_FAMILIES)
def test_a_class_missing_from_a_training_fold_is_named(family, held):
    x, y, options = problem(family)
    folds = np.where(y == 1, 2, FOLDS)
    with pytest.raises(ValueError, match=r"fold 2 left out, class 1 of y has 0 row.*spread"):
        ep.cv_glmnet(held(x), y, **options, foldid=folds)
    with pytest.raises(ValueError, match="fold 2 left out, class 1 of y has no weight"):
        ep.cv_glmnet(held(x), np.eye(y.max() + 1)[y], **options, foldid=folds)


def test_a_training_fold_without_events_is_named(held):
    x, y, options = problem("cox")
    with pytest.raises(ValueError, match="fold 3 left out, y has no events"):
        ep.cv_glmnet(held(x), y, **options, foldid=np.where(y[:, 1], 3, np.arange(60) % 3))


@pytest.mark.parametrize("family", CLASS_FAMILIES)
def test_a_class_missing_from_a_held_out_fold_is_scored(family, held):
    x, y, options = problem(family)
    folds = np.where(y == 0, 1 + np.arange(60) % 3, FOLDS)
    cv = ep.cv_glmnet(held(x), y, **options, foldid=folds, type_measure="class", keep=True)
    link = cv.fit_preval
    predicted = link > 0 if family == "binomial" else link.argmax(axis=1)
    assert_close(cv.cvm, (predicted != y[:, None]).mean(axis=0))


@every_family
@pytest.mark.filterwarnings("ignore:with fold .* maxit")
def test_rows_without_weight_do_not_count(family, held):
    x, y, options = problem(family)
    counted = (np.arange(60) % 5 > 0) & (FOLDS > 0)  # a whole fold has no weight
    x = np.column_stack([x, ~counted])  # this varies only where there is no weight
    if family != "gamma":  # as in R, a family object needs a valid mean in every row
        x[~counted] *= 1e8
    weighted = ep.cv_glmnet(held(x), y, **options, weights=counted, foldid=FOLDS)
    dropped = ep.cv_glmnet(x[counted], y[counted], **options, foldid=FOLDS[counted])
    assert_same_path(weighted.glmnet_fit, dropped.glmnet_fit)
    assert_close(weighted.cvm, dropped.cvm)


@every_family
def test_all_the_weight_in_one_row_or_one_fold(family, held):
    x, y, options = problem(family)
    with pytest.raises(ValueError, match=r"constant|no weight|nothing to explain"):
        ep.glmnet(held(x), y, **options, weights=np.arange(60) == 0)
    with pytest.raises(ValueError, match="fold 0 left out, no rows of positive weight"):
        ep.cv_glmnet(held(x), y, **options, weights=FOLDS == 0, foldid=FOLDS, lambda_=[0.2, 0.1])


def test_two_rows_give_the_soft_threshold(held):
    fit = ep.glmnet(held([[1.0, 7], [5, 7]]), [10, 16])
    assert fit.lambda_[0] == pytest.approx(3)
    assert_close(coefficients(fit)[0], np.outer([1, 0], (3 - fit.lambda_) / 2))
    assert_close(fit.a0, 13 - 3 * (3 - fit.lambda_) / 2)


@pytest.mark.parametrize(
    ("family", "y"),
    [
        ("poisson", [1, 5]),
        ("mgaussian", [[1, 2], [3, -1]]),
        ("binomial", [[3, 1], [1, 4]]),
        (ep.families.Gamma("log"), [1, 5]),
    ],
)
def test_two_rows_are_fitted_almost_exactly(family, y, held):
    assert ep.glmnet(held([[1.0, 2], [5, 0]]), y, family).dev_ratio[-1] > 0.999


@pytest.mark.parametrize("family", ["binomial", "multinomial"])
def test_two_rows_are_too_few_for_classes(family):
    with pytest.raises(ValueError, match="every class needs at least 2"):
        ep.glmnet([[1, 2], [5, 0]], [0, 1], family)


@every_family
@pytest.mark.parametrize("scale", [1e100, 1e-100, [1e100, 1e-100, 1, 1e139, 1e-139]], ids=str)
def test_extreme_column_scales(family, held, scale):
    x, y, options = problem(family)
    scale = np.broadcast_to(scale, 5)
    plain = ep.cv_glmnet(x, y, **options, foldid=FOLDS, lower_limits=-0.3)
    scaled = ep.cv_glmnet(held(x * scale), y, **options, foldid=FOLDS, lower_limits=-0.3 / scale)
    assert_close(coefficients(scaled.glmnet_fit) * scale[:, None], coefficients(plain.glmnet_fit))
    assert_close(scaled.cvm, plain.cvm)
    assert_close(scaled.predict(held(x * scale), "lambda.min"), plain.predict(x, "lambda.min"))


@every_family
@pytest.mark.parametrize("scale", [1e100, 1e-100])
def test_extreme_scales_without_standardising(family, held, scale):
    x, y, options = problem(family)
    plain = ep.glmnet(x, y, **options, standardize=False)
    scaled = ep.glmnet(held(x * scale), y, **options, standardize=False)
    assert_close(scaled.lambda_ / scale, plain.lambda_)
    assert_close(coefficients(scaled) * scale, coefficients(plain))


@every_family
def test_columns_with_a_huge_mean(family, held):
    x, y, options = problem(family)
    shifted = ep.glmnet(held(x + 1e6), y, **options)
    plain = ep.glmnet(x + 1e6 - 1e6, y, **options)  # with the same digits lost
    assert shifted.npasses == plain.npasses
    assert_close(coefficients(shifted), coefficients(plain))


@pytest.mark.parametrize("family", ["gaussian", "mgaussian"])
@pytest.mark.parametrize("grouped", [True, False])
@pytest.mark.parametrize("scale", [1e100, 1e-100])
def test_extreme_scales_of_y(family, grouped, scale):
    x, y, options = problem(family)
    plain = ep.cv_glmnet(x, y, **options, foldid=FOLDS, grouped=grouped)
    scaled = ep.cv_glmnet(x, y * scale, **options, foldid=FOLDS, grouped=grouped)
    assert_close(coefficients(scaled.glmnet_fit) / scale, coefficients(plain.glmnet_fit))
    assert_close(scaled.cvsd / scale**2, plain.cvsd)
    assert scaled.lambda_1se / scale == pytest.approx(plain.lambda_1se)


@every_family
@pytest.mark.parametrize("scale", [1e100, 1e-100])
def test_extreme_scales_of_weights(family, scale):
    x, y, options = problem(family)
    weights = np.linspace(1, 3, 60)
    plain = ep.cv_glmnet(x, y, **options, foldid=FOLDS, weights=weights)
    scaled = ep.cv_glmnet(x, y, **options, foldid=FOLDS, weights=weights * scale)
    assert_same_path(scaled.glmnet_fit, plain.glmnet_fit)
    assert_close(scaled.cvsd, plain.cvsd)
