"""The public calls other than a fit, each beside the R that does the same."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import enpath_py as ep

from .job import Job
from .workloads import Workload


class Scope:
    """What a call starts from. Each is made on first use, as its twin in contenders/glmnet.R is."""

    def __init__(self, job: Job) -> None:
        self.x, self.y, self.arguments = job.x, job.y, job.arguments
        self.row = job.x[:1]
        self.rds = Path(job.kept) / "cv.rds"  # which R wrote
        self.file = Path(job.kept) / "saved.npz"

    @cached_property
    def fit(self) -> Any:
        return ep.glmnet(self.x, self.y, **self.arguments)

    @cached_property
    def relaxed(self) -> Any:
        return ep.glmnet(self.x, self.y, relax=True, **self.arguments)

    @cached_property
    def cv(self) -> Any:
        return ep.cv_glmnet(self.x, self.y, foldid=np.arange(len(self.y)) % 10, **self.arguments)

    @cached_property
    def link(self) -> Any:
        return self.fit.predict(self.x, s=0.02)

    @cached_property
    def saved(self) -> Path:
        ep.save(self.cv, self.file)
        return self.file

    @cached_property
    def frame(self) -> Any:
        """Ten numeric columns, three factors and y."""
        import pandas as pd

        columns = {f"x{j + 1}": self.x[:, j] for j in range(10)}
        for j in range(3):
            columns[f"f{j + 1}"] = pd.Categorical(np.floor(2 * self.x[:, 10 + j]).astype(int))
        return pd.DataFrame({**columns, "y": self.y})

    @cached_property
    def predictors(self) -> Any:
        return self.frame.drop(columns="y")

    @cached_property
    def holed(self) -> Any:
        return np.where(self.x > 2, np.nan, self.x)

    @cached_property
    def means(self) -> Any:
        return self.x.mean(axis=0)


class Call(NamedTuple):
    workload: Workload
    python: Callable[[Scope], Any]
    r: str
    checked: bool = False  # whether both give an array, which must have parity


def _same(workload: Workload, python: Callable[[Scope], Any], r: str) -> Call:
    return Call(workload, python, r, checked=True)


_GAUSS = Workload("gaussian", 10_000, 200, 0.5)
_WIDE = Workload("gaussian", 100, 5_000, 0.5)
_SMALL = Workload("gaussian", 2_000, 50, 0.5)
_BINOM = Workload("binomial", 5_000, 100, 0.5)
_SPARSE = Workload("gaussian", 5_000, 2_000, density=0.01)
_MULTI = Workload("multinomial", 2_000, 40, 0.5)
_COX = Workload("cox", 2_000, 40, 0.5)
_FORMULA = "y ~ . + f1:x1 + f2:f3 + poly(x2, 3)"

CALLS = {
    "coef-one-s": _same(_GAUSS, lambda d: d.fit.coef(s=0.02), "coef(fit, s = 0.02)"),
    "coef-path": _same(_GAUSS, lambda d: d.fit.coef(), "coef(fit)"),
    "coef-path-wide": _same(_WIDE, lambda d: d.fit.coef(), "coef(fit)"),
    "coef-cv": _same(_SMALL, lambda d: d.cv.coef(), "coef(cv)"),
    "coef-exact": _same(
        _SMALL,
        lambda d: d.fit.coef(s=0.02, exact=True, x=d.x, y=d.y),
        "coef(fit, s = 0.02, exact = TRUE, x = x, y = y)",
    ),
    "predict-one-row": _same(
        _GAUSS, lambda d: d.fit.predict(d.row, s=0.02), "predict(fit, row, s = 0.02)"
    ),
    "predict-one-row-wide": _same(
        _WIDE, lambda d: d.fit.predict(d.row, s=0.02), "predict(fit, row, s = 0.02)"
    ),
    "predict-rows": _same(
        _GAUSS, lambda d: d.fit.predict(d.x, s=0.02), "predict(fit, x, s = 0.02)"
    ),
    "predict-path": _same(_GAUSS, lambda d: d.fit.predict(d.x), "predict(fit, x)"),
    "predict-sparse": _same(_SPARSE, lambda d: d.fit.predict(d.x), "predict(fit, x)"),
    "predict-response": _same(
        _BINOM, lambda d: d.fit.predict(d.x, type="response"), "predict(fit, x, type = 'response')"
    ),
    "predict-class": Call(
        _MULTI, lambda d: d.fit.predict(d.x, type="class"), "predict(fit, x, type = 'class')"
    ),
    "predict-nonzero": Call(
        _WIDE, lambda d: d.fit.predict(type="nonzero"), "predict(fit, type = 'nonzero')"
    ),
    "predict-relaxed": _same(
        _SMALL,
        lambda d: d.relaxed.predict(d.x, s=0.02, gamma=0.5),
        "predict(relaxed, x, s = 0.02, gamma = 0.5)",
    ),
    "print": Call(_SMALL, lambda d: str(d.fit), "capture.output(print(fit))"),
    "relax_glmnet": Call(
        _SMALL, lambda d: ep.relax_glmnet(d.fit, d.x, d.y), "relax.glmnet(fit, x = x, y = y)"
    ),
    "big_glm": Call(
        _BINOM, lambda d: ep.big_glm(d.x, d.y, "binomial"), "bigGlm(x, y, family = 'binomial')"
    ),
    **{
        f"assess-{workload.family}": Call(
            workload, lambda d: ep.assess_glmnet(d.fit, d.x, d.y), "assess.glmnet(fit, x, y)"
        )
        for workload in (_SMALL, _BINOM, _MULTI, _COX)
    },
    "confusion": Call(
        _MULTI,
        lambda d: ep.confusion_glmnet(d.fit, d.x, d.y, s=0.02),
        "confusion.glmnet(fit, x, y, s = 0.02)",
    ),
    "roc": Call(
        _BINOM, lambda d: ep.roc_glmnet(d.fit, d.x, d.y, s=0.02), "roc.glmnet(fit, x, y, s = 0.02)"
    ),
    "survfit": Call(
        _COX,
        lambda d: ep.survfit(d.fit, d.x, d.y, s=0.02, newx=d.x[:50]),
        "survival::survfit(fit, s = 0.02, x = x, y = y, newx = x[1:50, ])",
    ),
    "c_index": _same(_COX, lambda d: ep.c_index(d.link, d.y), "Cindex(link, y)"),
    "coxnet_deviance": _same(
        _COX, lambda d: ep.coxnet_deviance(d.link, d.y), "coxnet.deviance(link, y)"
    ),
    "coxgrad": _same(_COX, lambda d: ep.coxgrad(d.link, d.y), "coxgrad(link, y, rep(1, nrow(x)))"),
    "make_x": Call(_GAUSS, lambda d: ep.make_x(d.predictors), "makeX(predictors)"),
    "na_replace": _same(
        _GAUSS, lambda d: ep.na_replace(d.holed, d.means), "na.replace(holed, means)"
    ),
    "model_matrix": Call(
        _GAUSS, lambda d: ep.r.model_matrix(_FORMULA, d.frame), f"model.matrix({_FORMULA}, frame)"
    ),
    "model_matrix-sparse": Call(
        _GAUSS,
        lambda d: ep.r.model_matrix(_FORMULA, d.frame, sparse=True),
        f"Matrix::sparse.model.matrix({_FORMULA}, frame)",
    ),
    "data_matrix": _same(_GAUSS, lambda d: ep.r.data_matrix(d.frame), "data.matrix(frame)"),
    "scale": _same(_GAUSS, lambda d: ep.r.scale(d.x), "scale(x)"),
    "sample": Call(_SMALL, lambda d: ep.r.sample(100_000), "sample(100000)"),
    "rnorm": Call(_SMALL, lambda d: ep.r.rnorm(100_000), "rnorm(100000)"),
    "sample_split": Call(
        _BINOM, lambda d: ep.r.sample_split(d.y, 0.7), "caTools::sample.split(y, 0.7)"
    ),
    "initial_split": Call(
        _GAUSS,
        lambda d: ep.r.initial_split(d.frame, strata="y"),
        "rsample::initial_split(frame, strata = y)",
    ),
    "vfold_cv": Call(
        _GAUSS, lambda d: ep.r.vfold_cv(d.frame, strata="y"), "rsample::vfold_cv(frame, strata = y)"
    ),
    "create_data_partition": Call(
        _GAUSS, lambda d: ep.caret.create_data_partition(d.y), "caret::createDataPartition(y)"
    ),
    "create_folds": Call(_GAUSS, lambda d: ep.caret.create_folds(d.y), "caret::createFolds(y)"),
    "save": Call(_WIDE, lambda d: ep.save(d.cv, d.file), "saveRDS(cv, file.path(kept, 'cv.rds'))"),
    "load": Call(_WIDE, lambda d: ep.load(d.saved), "readRDS(rds)"),
    "read_rds": Call(_WIDE, lambda d: ep.read_rds(d.rds), "readRDS(rds)"),
}
