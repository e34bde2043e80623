"""The core's view of x: weighted and standardised, with caches that fits share."""

from typing import Any

import numpy as np

from .._inputs.matrix import Matrix
from .._support.threads import Work
from .._support.types import Floats, Ints
from ._native import ffi, lib
from .path import Models
from .runtime import Call, aligned

_CENTRING = {"no": lib.ENP_UNCENTRED, "yes": lib.ENP_CENTRED, "once": lib.ENP_CENTRED_ONCE}
_DATA, _MATRIX, _MODELS, _HANDLE, _DOUBLES = map(
    ffi.typeof, ("enp_data *", "enp_matrix *", "enp_models *", "enp_design **", "double *")
)


def _describe(x: Matrix, call: Call) -> tuple[Any, ...]:
    values = call.hold(x.values if x.is_sparse else aligned(x.values))
    if x.is_sparse:
        starts, rows = call.pointer(values.indptr, np.int64), call.pointer(values.indices, np.int32)
        return (*values.shape, call.pointer(values.data), 0, 0, starts, rows)
    row_stride, column_stride = values.strides
    address = ffi.cast(_DOUBLES, values.__array_interface__["data"][0])
    return (*values.shape, address, row_stride // 8, column_stride // 8, ffi.NULL, ffi.NULL)


class Design:
    """Make one with `Design.open`. It is freed with its last reference."""

    __slots__ = ("_borrowed", "handle", "left_out", "x")

    def __init__(
        self, x: Matrix, left_out: Ints | None, call: Call, opener: Any, *arguments: Any
    ) -> None:
        opened = ffi.new(_HANDLE)
        try:
            status = opener(*arguments, call.runtime, opened)
        finally:  # a Ctrl-C that the core did not see is raised just as it returns
            self.handle = ffi.gc(opened[0], lib.enp_design_close)
        call.check(status)
        if status == lib.ENP_OUT_OF_RANGE:
            x.require_finite()
            raise ValueError(
                "a column of x is too large or too small to be squared: "
                "rescale it so that its spread is between 1e-140 and 1e150"
            )
        if status == lib.ENP_NO_COLUMNS:
            raise ValueError("no rows of positive weight are left to fit")
        self.x = x
        self.left_out = left_out
        self._borrowed = call

    @classmethod
    def open(
        cls,
        x: Matrix,
        work: Work,
        *,
        weights: Floats | None = None,
        centring: str = "yes",
        standardize: bool = True,
        targets: Floats | None = None,
        drop_weightless: bool = False,
        keep_constant: bool = False,
    ) -> "Design":
        """`centring` is "no", "yes" or "once". Least-squares `targets` are channels by rows."""
        with Call(work) as call:
            data = (
                _describe(x, call),
                call.pointer(weights),
                _CENTRING[centring],
                standardize,
                drop_weightless,
                keep_constant,
                0 if targets is None else len(targets),
                call.pointer(targets),
            )
            return cls(x, None, call, lib.enp_design_open, ffi.new(_DATA, data))

    def without(self, rows: Ints, work: Work) -> "Design":
        """The same data less some rows, sharing this design's caches."""
        with Call(work) as call:
            call.hold(self)
            arguments = self.handle, call.pointer(rows, np.int32), len(rows)
            return Design(self.x, rows, call, lib.enp_design_without, *arguments)

    @property
    def row_count(self) -> int:
        return self.x.shape[0] - (0 if self.left_out is None else len(self.left_out))


def linear_predictors(x: Matrix, models: Models, work: Work, rows: Ints | None = None) -> Floats:
    """Rows by channels by models. `rows` must not repeat."""
    out = np.empty((x.shape[0] if rows is None else len(rows), *models.intercepts.shape))
    with Call(work) as call:
        described = (
            models.intercepts.size,
            len(models.columns),
            call.pointer(models.columns, np.int64),
            call.pointer(models.intercepts),
            call.pointer(models.coefficients),
        )
        status = lib.enp_predict(
            ffi.new(_MATRIX, _describe(x, call)),
            call.pointer(rows, np.int32),
            len(out),
            ffi.new(_MODELS, described),
            call.runtime,
            call.pointer(out),
        )
        call.check(status)
    return out
