"""parsnip fits and workflows, without R. tidymodels.R makes the fixture."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tidy_answers import as_read_from_csv, assert_as_in_r, frame_of

import enpath_py as ep
from enpath_py._exchange.r_files.files import read_file

PATH = Path(__file__).with_name("fixtures") / "tidymodels.rds"
HELD = read_file(PATH)
GAPS, NOVEL = (frame_of(HELD["tables"][name]) for name in ("gaps", "novel"))
WHOLE = GAPS.dropna()


@pytest.mark.parametrize("name", [name for name in HELD["answers"].names if name != "w_pca"])
def test_we_predict_as_r_did(name):
    model = pickle.loads(pickle.dumps(ep.read_rds(PATH, name)))
    for frame, (_, said) in zip((GAPS, NOVEL), HELD["answers"][name].items(), strict=True):
        before = frame.copy()
        assert_as_in_r(model, frame, said)
        assert_as_in_r(model, as_read_from_csv(frame), said)
        pd.testing.assert_frame_equal(frame, before)


def test_the_list():
    table = ep.list_rds(PATH).set_index("name")
    assert table.index.tolist() == HELD["answers"].names
    assert table.loc["xy"].tolist() == ["model_fit", "gaussian", 93, 3]
    assert table.loc["w_logistic", ["kind", "family"]].tolist() == ["workflow", "binomial"]


def test_the_parts_agree():
    model = ep.read_rds(PATH, "w_recipe")
    x = model.transform(WHOLE)
    assert model.penalty == 0.05
    np.testing.assert_allclose(model.glmnet_fit.predict(x, 0.05), model.predict(WHOLE))
    np.testing.assert_allclose(x @ model.coef()[1:] + model.coef().iloc[0], model.predict(WHOLE))
    assert ep.read_rds(PATH, "w_logistic").predict(WHOLE, "prob").columns.tolist() == [
        "USA",
        "non-USA",
    ]


def test_polars_one_row_and_none():
    pl = pytest.importorskip("polars")
    model = ep.read_rds(PATH, "w_recipe")
    table = pl.DataFrame(WHOLE.astype(object).to_dict("list"))
    np.testing.assert_allclose(model.predict(table), model.predict(WHOLE))
    np.testing.assert_allclose(model.predict(WHOLE[:1]), model.predict(WHOLE)[:1])
    assert model.predict(WHOLE[:0]).empty
    lacking = model.predict(WHOLE[:1].assign(Type=None, Weight=None))
    assert lacking.notna().all()
    assert lacking.equals(model.predict(WHOLE.assign(Type=np.nan, Weight=pd.NA)[:1]))


def test_a_new_level_is_reported():
    with pytest.warns(UserWarning, match=r"'Type' has levels .* missing: \['Truck'\]"):
        ep.read_rds(PATH, "w_recipe").predict(NOVEL[:1])


def test_another_step_stops_only_predict():
    model = ep.read_rds(PATH, "w_pca")
    with pytest.raises(ValueError, match="step_YeoJohnson, step_pca"):
        model.predict(WHOLE)
    assert "PC1" in model.coef().index
    assert "PC1" in model.glmnet_fit.feature_names


@pytest.mark.parametrize("name", ["w_recipe$fit$fit", "w_recipe$fit$fit$fit"])
def test_a_fit_is_not_parted_from_its_recipe(name):
    with pytest.raises(ValueError, match=r"predict wrongly from raw data.*name='w_recipe'"):
        ep.read_rds(PATH, name)


def test_without_a_recipe_the_bare_fit_opens():
    assert type(ep.read_rds(PATH, "formula$fit")) is ep.GlmnetFit


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (WHOLE.drop(columns="Type"), {}, r"lacks columns .*\['Type'\]"),
        (WHOLE.assign(Horsepower="many"), {}, "'Horsepower' holds text"),
        (WHOLE.assign(manual=2), {}, "'manual' must hold True and False"),
        (WHOLE, {"type": "prob"}, "type must be"),
        (WHOLE, {"penalty": -1}, "penalty must be"),
    ],
)
def test_bad_input(frame, options, message):
    with pytest.raises(ValueError, match=message):
        ep.read_rds(PATH, "w_formula").predict(frame, **options)
