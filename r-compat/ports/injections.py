"""Slips to put into one fit of a faithful port. Each returns False where it does not apply."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

import enpath_py as ep

SLIPS = {}  # by name: the cause that should be named, and what makes the slip


@dataclass
class Fit:
    """A call, with x as a float DataFrame, and without row labels."""

    function: str
    x: pd.DataFrame
    y: Any
    named: dict[str, Any]

    @classmethod
    def of(cls, function, x, y, named):
        x = x.toarray() if sp.issparse(x) else x
        x = pd.DataFrame(x).astype(float).reset_index(drop=True)
        named = {
            name: value.to_numpy() if isinstance(value, pd.Series) else value
            for name, value in named.items()
        }
        y = y if isinstance(y, pd.DataFrame) else pd.Series(y)
        return cls(function, x, y.reset_index(drop=True), named)

    def take(self, rows):
        self.x, self.y = (each.iloc[rows].reset_index(drop=True) for each in (self.x, self.y))
        for name in self.named.keys() & {"weights", "offset", "strata", "foldid"}:
            self.named[name] = np.asarray(self.named[name])[rows]

    @property
    def richest(self):
        """The column with the most distinct values."""
        return self.x.nunique().idxmax()

    @property
    def has_classes(self):
        return self.y.ndim == 1 and (self.y.nunique() == 2 or self.y.dtype.kind not in "iuf")

    @property
    def draws(self):
        draws = self.function in ("cv_glmnet", "cv_alpha", "train")
        return draws and not self.named.keys() & {"foldid", "seed"}


def slip(cause):
    return lambda make: SLIPS.setdefault(make.__name__, (cause, make))[1]


def shuffle(count):
    return np.random.default_rng(1).permutation(count)


@slip("function")
def another_function(fit):
    fit.function = "glmnet" if fit.function.startswith(("cv", "repeat")) else "cv_glmnet"
    fit.named = {name: fit.named[name] for name in fit.named.keys() & {"family"}}


@slip("rows")
def a_row_dropped(fit):
    fit.take(np.arange(1, len(fit.x)))


@slip("rows")
def a_row_replaced(fit):
    other = (fit.x != fit.x.iloc[3]).sum(axis=1).idxmax()
    fit.take(np.r_[:3, other, 4 : len(fit.x)])


@slip("rows")
def counted_from_one(fit):
    other = (fit.x != fit.x.iloc[0]).sum(axis=1).idxmax()
    fit.take(np.r_[1 : len(fit.x), other])


@slip("rows")
def another_sample(fit):
    fit.take(np.sort(np.random.default_rng(2).integers(len(fit.x), size=len(fit.x))))


@slip("row order")
def shuffled(fit):
    fit.take(shuffle(len(fit.x)))


@slip("row order")
def two_rows_swapped(fit):
    rows, other = np.arange(len(fit.x)), (fit.x != fit.x.iloc[0]).sum(axis=1).idxmax()
    rows[[0, other]] = other, 0
    fit.take(rows)


@slip("row order")
def shuffled_with_later_slips(fit):
    shuffled(fit)
    other_units(fit)
    reversed_columns(fit)


@slip("columns")
def a_column_dropped(fit):
    fit.x = fit.x.iloc[:, 1:]


@slip("columns")
def an_intercept(fit):
    fit.x.insert(0, "(Intercept)" if isinstance(fit.x.columns[0], str) else -1, 1.0)


@slip("columns")
def dummies_for_codes(fit):
    levels = fit.x.nunique()[(fit.x % 1 == 0).all()]
    if not (coded := list(levels.index[levels.between(3, 8)])):
        return False
    fit.x = pd.get_dummies(fit.x, columns=coded[:1], drop_first=True, dtype=float)


@slip("column order")
def reversed_columns(fit):
    fit.x = fit.x.iloc[:, ::-1]


@slip("column order")
def rotated_without_names(fit):
    fit.x = pd.DataFrame(np.roll(fit.x, 1, axis=1))


@slip("values")
def other_units(fit):
    fit.x[fit.richest] /= 100


@slip("values")
def one_entry(fit):
    fit.x.loc[5, fit.richest] += 1e-4 * fit.x[fit.richest].abs().max()


@slip("values")
def all_standardised(fit):
    fit.x = pd.DataFrame(((fit.x - fit.x.mean()) / fit.x.std(ddof=0)).to_numpy())


@slip("values")
def all_compressed(fit):
    fit.x = np.arcsinh(fit.x)


@slip("values")
def single_precision(fit):
    rounded = fit.x.astype(np.float32)
    if not ((fit.x - rounded).abs() > 2e-9 * fit.x.abs().max()).any(axis=None):
        return False
    fit.x = rounded


@slip("y")
def classes_reversed(fit):
    if not fit.has_classes:
        return False
    fit.y = pd.Categorical(fit.y, pd.Categorical(fit.y).categories[::-1])


@slip("y")
def y_rescaled(fit):
    if fit.has_classes:
        return False
    fit.y = fit.y * 2 if fit.y.ndim == 1 else fit.y.astype(float)
    if fit.y.ndim == 2:
        fit.y.iloc[:, -2] *= 2


@slip("y")
def y_out_of_line(fit):
    fit.y = fit.y.iloc[shuffle(len(fit.y))].reset_index(drop=True)


@slip("arguments")
def not_standardised(fit):
    fit.named["standardize"] = not fit.named.get("standardize", True)


@slip("arguments")
def weighted(fit):
    fit.named["weights"] = 1.0 + np.arange(len(fit.x)) % 3


@slip("arguments")
def a_looser_threshold(fit):
    fit.named["thresh"] = 1e-2


@slip("arguments")
def other_folds(fit):
    if "nfolds" not in fit.named:
        return False
    fit.named["nfolds"] += 1


@slip("stream")
def extra_draws(fit):
    return fit.draws and ep.r.runif(1554)


@slip("stream")
def another_seed(fit):
    if "seeds" in fit.named:
        fit.named["seeds"] = [7, 8, 9]
    elif "seed" in fit.named:
        fit.named["seed"] += 1
    else:
        return fit.draws and ep.r.set_seed(99)


@slip("stream")
def the_other_sampler(fit):
    state = ep.r.get_state()
    state[0] = 10806 - state[0]  # 403 and 10403 change places
    return fit.draws and ep.r.set_state(state)


@slip("reference")
def no_reference(fit):
    return fit.named.pop("reference", False)


@slip("reference")
def an_old_reference(fit):
    is_built_in = isinstance(fit.named.get("family", ""), str)
    is_plain = not fit.named.keys() & {"reference", "lambda_", "relax", "exclude"}
    if not (is_built_in and is_plain) or fit.function in ("big_glm", "train"):
        return False
    fit.named["reference"] = "4.1-1"  # its lambda sequence is off by about 1e-8
