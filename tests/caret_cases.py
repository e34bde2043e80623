"""Checks of ep.caret against the cases that caret/cases.R ran.

For a campaign on random cases, with R: python tests/caret_cases.py FIRST LAST
"""

import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal

import enpath_py as ep
from enpath_py import caret
from enpath_py._exchange.r_files.files import read_file
from enpath_py._exchange.r_objects.caret import read_train

HERE = Path(__file__).parent / "caret"


def run_r(out, *seeds):
    subprocess.run(["Rscript", HERE / "cases.R", out, *map(str, seeds)], check=True, timeout=3000)
    return read_file(out)


def python(item):
    if item.kind == "null":
        return None
    if "factor" in item.classes:
        levels = item.attribute("levels").tolist()
        return pd.Categorical(item.texts(), levels, ordered="ordered" in item.classes)
    if "data.frame" in item.classes:
        return pd.DataFrame({name: python(column) for name, column in item.items()})
    if item.kind == "list":
        return {name or at: python(each) for at, (name, each) in enumerate(item.items())}
    return item.value


def keywords(item):
    result = {}
    for name, each in item.items():
        value = python(each)
        if name in ("index", "indexOut"):
            value = {label: rows - 1 for label, rows in value.items()}
            value = value if each.names else list(value.values())
        elif name == "contrasts":
            value = {key: text.item() for key, text in value.items()}
        elif name == "seeds":
            value = list(value.values())
        elif name == "exclude":
            value = value - 1
        elif isinstance(value, np.ndarray) and len(value) == 1:
            value = value.item()
        elif name == "preProcOptions":
            value = keywords(each)
        result[re.sub(r"(?=[A-Z])|\.|(?<=^lambda)$", "_", name).lower()] = value
    return result


def retrain(case, **more):
    data, formula = python(case["data"]), case["formula"].scalar()
    inputs = (formula, data) if "~" in formula else (data.drop(columns=formula), data[formula])
    control = caret.train_control(**keywords(case["control"]))
    ep.r.set_seed(case["seed"].scalar())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return caret.train(*inputs, tr_control=control, **keywords(case["arguments"]), **more)


def assert_same_table(ours, theirs, keys=(), name=""):
    if theirs is None:
        assert ours is None, name
        return
    theirs = theirs.drop(columns="weights", errors="ignore")  # which the user has already
    assert len(ours) == len(theirs), name
    assert set(theirs) <= set(ours), name
    if keys := [key for key in keys if key in theirs]:
        ours, theirs = ours.sort_values(keys), theirs.sort_values(keys)
    for column in theirs:
        assert_same(ours[column], theirs[column], f"{name} {column}")


def assert_same(ours, theirs, name):
    theirs = pd.Series(theirs)
    if theirs.dtype.kind in "fib":
        size = np.nan_to_num(np.abs(theirs.to_numpy(float))).max(initial=0)
        assert_allclose(np.asarray(ours, float), theirs, 1e-7, 1e-9 * size + 1e-13, err_msg=name)
    else:
        labels = [[None if pd.isna(k) else k for k in each] for each in (ours, theirs)]
        assert labels[0] == labels[1], name


def assert_predicts(model, case):
    new = python(case["new"])
    if case["raw"].kind != "null":
        assert_same(model.predict(new), python(case["raw"]), "raw")
    if case["prob"].kind != "null":
        assert_same_table(model.predict(new, type="prob"), python(case["prob"]), name="prob")


def assert_as_r(model, case):
    said = case["model"]
    results = python(said["results"])
    assert list(model.results) == list(results)
    assert_same_table(model.results, results, ["alpha", "lambda"], "results")
    for name in {"Accuracy", "Kappa", "ROC"}.intersection(results):  # ties turn on the last bit
        assert_array_equal(np.sort(model.results[name]), np.sort(results[name]), name)
    assert_same_table(model.best_tune.to_frame().T, python(said["bestTune"]), name="best")
    order = ["Resample", "alpha", "lambda", "rowIndex"]
    assert_same_table(model.resample, python(said["resample"]), order, "resample")
    if (pred := python(said["pred"])) is not None and len(pred):
        pred = pred.dropna(subset="pred").assign(rowIndex=lambda rows: rows.rowIndex - 1)
        ours = model.pred.dropna(subset="pred")  # R lists the rows of a failed fit too
        assert_same_table(ours, pred, order, "pred")
    assert_same(model.glmnet_fit.lambda_, said["finalModel"]["lambda"].value, "lambda")
    assert model.glmnet_fit.feature_names == said["finalModel"]["xNames"].tolist()
    assert_predicts(model, case)
    if (importance := python(case["importance"])) is not None:
        assert_same_table(model.var_imp(), importance, name="importance")
    ours, theirs = str(model).split(), " ".join(case["printed"].tolist()).split()
    if case["arguments"]["weights"].kind != "null":  # caret counts them as a predictor
        del ours[3:5], theirs[3:5]
    assert ours == theirs, "printed"


def check_train(case, **more):
    model = retrain(case, **more)
    assert ep.r.runif(1)[0] == case["next_draw"].scalar(), "stream"
    if case["control"]["method"].scalar() != "none":
        index = python(case["model"]["control"]["index"])
        assert list(model.index) == list(index)
        for name, rows in model.index.items():
            assert_array_equal(rows, np.sort(index[name]) - 1, name)
    assert_as_r(model, case)
    return model


def check_reading(case):
    model = read_train(case["model"], {}, "the model")
    assert_as_r(model, case)
    return model


def check_split(case):
    y, times = python(case["y"]), case["times"].scalar()
    ep.r.set_seed(case["seed"].scalar())
    drawn = caret.create_data_partition(y, times, case["p"].scalar())
    for ours, theirs in zip(
        [drawn] if times == 1 else drawn, case["partitions"].value, strict=True
    ):
        assert_array_equal(ours, theirs.value - 1, "partition")
    assert_array_equal(caret.create_folds(y, case["k"].scalar()), case["folds"].value, "folds")
    assert ep.r.runif(1)[0] == case["next_draw"].scalar()


def disagreements(cases):
    """How many of each check were made, and what failed. R's refusals are not checked."""
    checks = [(check_split, case) for case in cases["splits"].value or ()]
    for check in (check_train, check_reading):
        checks += [(check, case) for case in cases["trained"].value]
    checks = [(check, case) for check, case in checks if case["next_draw"].kind != "null"]
    failures = {}
    for check, case in checks:
        try:
            check(case)
        except (AssertionError, ValueError) as error:
            failures[check.__name__, case["seed"].scalar()] = " ".join(repr(error).split())[:300]
    return Counter(check.__name__ for check, _ in checks), failures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        count, failed = disagreements(run_r(Path(folder, "cases.rds"), *sys.argv[1:]))
    print(*failed.items(), f"{len(failed)} disagree, of {dict(count)}", sep="\n")
