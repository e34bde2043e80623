"""The caller's values, described for R.

They do not pass through the readers that a fit uses, so a fault in those shows as a difference.
Only what R has no way to say is translated: columns by name, and positions from 0.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from ..._fitting.likelihoods.cox_response import _column_order
from ..._fitting.options import call_exclude
from ..._inputs import columns
from ..._inputs.arrays import as_factor, as_pandas, is_sparse
from ..._inputs.matrix import Matrix
from ..._support.types import Ints
from ..r_objects.families import family_call
from ..r_objects.tree import Node

# R hands an exclude function the training rows, whose names show which fold is missing.
_LOOK_UP_EXCLUSIONS = """function(sets, foldid) function(x, ...) {
    missing <- setdiff(seq_along(foldid), as.integer(rownames(x)))
    sets[[if (length(missing)) 1 + foldid[missing[1]] else 1]]
}"""
_FACTOR = "function(codes, labels) factor(codes, seq_along(labels) - 1, labels)"


def made(function: str, /, **arguments: Any) -> dict[str, Any]:
    """What R's `function` returns for `arguments`. It is our own code, never a user's text."""
    return {"function": function, "arguments": arguments}


def _table(value: Any) -> Any:
    """A data frame if the columns have names, a sparse matrix, or else an array."""
    value = as_pandas(value)
    if isinstance(value, pd.DataFrame) or is_sparse(value):
        return value
    array = np.asarray(value)
    return pd.DataFrame(array) if array.dtype.names else array


def plain_matrix(x: Any) -> Matrix:
    table = _table(x)
    if not isinstance(table, pd.DataFrame):
        return Matrix((sp.csc_array(table) if is_sparse(table) else table).astype(float))
    values: Any = table.to_numpy(float)
    if any(isinstance(dtype, pd.SparseDtype) for dtype in table.dtypes):
        values = sp.csc_array(values)
    return Matrix(values, tuple(table.columns), table.index)


def _named(value: Any, names: Any) -> Any:
    return made("`colnames<-`", x=value, value=np.array([str(name) for name in names]))


def design(x: Matrix) -> Any:
    value = x.values
    if x.is_sparse:
        parts = {"i": value.indices, "p": value.indptr, "x": value.data}
        value = made("Matrix::sparseMatrix", **parts, dims=np.array(x.shape), index1=False)
    return value if x.names is None else _named(value, x.names)


def numbers(value: Any) -> Any:
    """One column is a vector."""
    table = _table(value)
    array = np.asarray(table.toarray() if is_sparse(table) else table, dtype=float)
    return array.ravel() if array.shape[1:] in ((), (1,)) else array


def _labels(value: Any) -> Any:
    """Numbers stay numbers. R itself puts text in order, unless it has categories."""
    column = as_pandas(value)
    if isinstance(column, pd.DataFrame):
        column = column.iloc[:, 0]
    if (factor := as_factor(column)) is not None:
        labels = np.array([str(label) for label in factor.categories])
        return made(_FACTOR, codes=factor.codes.astype(float), labels=labels)
    array = np.ravel(column.toarray() if is_sparse(column) else column)
    array = pd.Series(array).infer_objects().to_numpy()
    return (
        array.astype(float) if array.dtype.kind in "biuf" else made("factor", x=array.astype(str))
    )


def response(y: Any, family: Any, strata: Any) -> Any:
    table = _table(y)
    if family == "cox":
        return _survival(table, strata)
    if table.shape[1:] not in ((), (1,)):
        return _named(numbers(table), getattr(table, "columns", range(table.shape[1])))
    name = family if isinstance(family, str) else family.family
    return _labels(y) if name.endswith("nomial") else numbers(table)


def _survival(table: Any, strata: Any) -> Any:
    *times, status = numbers(table).T[_column_order(table, table.shape[1])]
    parts = dict(zip(("time", "time2"), times, strict=False))
    survival = made("survival::Surv", **parts, event=status)
    if strata is None:
        return survival
    codes = made("function(x) as.integer(factor(x))", x=_labels(strata))
    return made("glmnet::stratifySurv", y=survival, strata=codes)


def fold_numbers(foldid: Any) -> Ints:
    """R needs them from 1, without gaps."""
    return np.unique(np.ravel(as_pandas(foldid)), return_inverse=True)[1] + 1


def family_object(family: Any) -> Any:
    return _made_by(family_call(family))


def _made_by(call: Node) -> Any:
    """`call` is to a function of a package, with named arguments."""
    if call.kind != "call":
        return call.array()
    (_, function), *arguments = call.items()
    _, package, name = (part.value for part in function.value)
    maker = f"{package}::{name}"
    if "link" in call.names:  # R's families inspect how it was written, so it must be a variable
        maker = f"function(link, ...) {maker}(link = link, ...)"
    return made(maker, **{name: _made_by(item) for name, item in arguments})


def by_column(value: Any, x: Matrix, name: str, default: float) -> Any:
    if isinstance(value, Mapping | pd.Series | pd.DataFrame):
        return columns.by_column(value, x, name, default, repeat=True)
    return numbers(value).ravel()


def positions(value: Any, x: Matrix) -> Any:
    """Columns from 1, or None for none."""
    if value is None:
        return None
    is_plain = isinstance(value, list | np.ndarray) and np.asarray(value).dtype.kind in "iu"
    found = np.ravel(value) if is_plain and not x.names else columns.positions(value, x, "exclude")
    return found + 1.0 if len(found) else None


def exclusions(function: Callable[..., Any], x: Matrix, y: Any, weights: Any, foldid: Ints) -> Any:
    """An R function that gives, for each set of training rows, what the Python function gave.

    Without cross-validation, `foldid` is all 0.
    """
    y, sets = as_pandas(y), {}
    weights = np.ones(x.shape[0]) if weights is None else weights
    for fold in range(foldid.max() + 1):
        rows = np.flatnonzero((foldid != fold) | (fold == 0))
        part = x.values[rows]
        if x.names is not None and not x.is_sparse:
            part = pd.DataFrame(part, x.index[rows], list(x.names))
        answers = y.iloc[rows] if hasattr(y, "iloc") else np.asarray(y)[rows]
        sets[f"fold{fold}"] = positions(call_exclude(function, part, answers, weights[rows]), x)
    return made(_LOOK_UP_EXCLUSIONS, sets=made("list", **sets), foldid=foldid)
