"""Conversion of plain values to and from R objects."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from ..._inputs.arrays import is_sparse
from .session import r_function, rinterface


def call(code: str, *arguments: Any, **named: Any) -> Any:
    """Call an R function on Python values, and return the R object that it gives."""
    return r_function(code)(
        *map(to_r_value, arguments), **{name: to_r_value(item) for name, item in named.items()}
    )


def to_r_value(value: Any) -> Any:
    """A Python value as R holds it. R objects pass through."""
    r = rinterface()
    if isinstance(value, r.Sexp):
        return value
    if value is None:
        return r.NULL
    if isinstance(value, Mapping):
        items = r.ListSexpVector([to_r_value(item) for item in value.values()])
        return call("stats::setNames", items, np.array(list(value), dtype=str))
    if isinstance(value, pd.DataFrame):
        return call("list2DF", dict(value.items()))
    if isinstance(getattr(value, "dtype", None), pd.CategoricalDtype):
        factor = pd.Categorical(value)
        return call(
            "function(codes, labels, ordered)"
            " factor(codes, seq_along(labels) - 1, labels, ordered = ordered)",
            factor.codes,
            np.asarray(factor.categories),
            bool(factor.ordered),
        )
    if is_sparse(value):
        columns = sp.csc_array(value, dtype=float)
        return call(
            "Matrix::sparseMatrix",
            i=columns.indices,
            p=columns.indptr,
            x=columns.data,
            dims=columns.shape,
            index1=False,
        )
    array = np.asarray(value)
    vector = _vector(array.ravel(order="F"))
    if array.ndim > 1:
        vector.do_slot_assign("dim", _vector(np.array(array.shape)))
    return vector


def _vector(flat: np.ndarray) -> Any:
    r = rinterface()
    if flat.dtype.kind == "b":
        return r.BoolSexpVector(flat.tolist())
    if flat.dtype.kind in "iu" and np.array_equal(flat, flat.astype(np.int32)):
        return r.IntSexpVector.from_memoryview(memoryview(flat.astype(np.int32)))
    if flat.dtype.kind in "iuf":
        return r.FloatSexpVector.from_memoryview(memoryview(flat.astype(float)))
    return r.StrSexpVector([r.NA_Character if pd.isna(item) else str(item) for item in flat])


def from_r_value(value: Any) -> Any:
    """An R object as Python data. Vectors become arrays, and lists with names become dicts.

    Functions, calls and environments come back as they are.
    """
    r = rinterface()
    if value is r.NULL or value.typeof == r.RTYPES.NILSXP:
        return None
    if value.typeof in (r.RTYPES.LANGSXP, r.RTYPES.SYMSXP):
        return value  # R would evaluate it if it were passed to any function
    if value.typeof == r.RTYPES.S4SXP and call("inherits", value, "Matrix")[0]:
        general = call("function(m) as(as(m, 'CsparseMatrix'), 'generalMatrix')", value)
        x, i, p, shape = (from_r_value(general.do_slot(slot)) for slot in ("x", "i", "p", "Dim"))
        return sp.csc_array((x, i, p), shape=tuple(shape))
    if value.typeof == r.RTYPES.INTSXP and call("is.factor", value)[0]:
        codes = np.maximum(np.array(value.memoryview()), 0) - 1
        return pd.Categorical.from_codes(codes, from_r_value(call("levels", value)))
    if value.typeof == r.RTYPES.VECSXP:
        items = [from_r_value(item) for item in value]
        names = from_r_value(call("names", value))
        return items if names is None else dict(zip(names, items, strict=True))
    if value.typeof == r.RTYPES.STRSXP:
        flat = np.array([None if item is r.NA_Character else item for item in value], dtype=object)
    elif value.typeof in (r.RTYPES.REALSXP, r.RTYPES.INTSXP, r.RTYPES.LGLSXP):
        flat = _numbers(value)
    else:
        return value
    shape = from_r_value(call("dim", value))
    return flat if shape is None else flat.reshape(shape, order="F")


def _numbers(value: Any) -> np.ndarray:
    types = rinterface().RTYPES
    if len(value) == 0:
        return np.empty(0, dtype=float if value.typeof == types.REALSXP else int)
    flat = np.array(call("function(v) as.double(unclass(v))", value).memoryview())
    if value.typeof == types.REALSXP or np.isnan(flat).any():
        return flat
    return flat.astype(bool if value.typeof == types.LGLSXP else int)
