"""The core's view of x: weighted and standardised, with caches that fits share."""

from functools import partial
from typing import Any

import numpy as np

from .._inputs.matrix import Matrix
from .._inputs.narrow import ELEMENTS, ColumnRuns
from .._support.threads import Work
from .._support.types import Floats, Ints
from ._native import ffi, lib
from .path import Models
from .runtime import Call, aligned

_CENTRING = {"no": lib.ENP_UNCENTRED, "yes": lib.ENP_CENTRED, "once": lib.ENP_CENTRED_ONCE}
_DATA, _MATRIX, _MODELS, _HANDLE, _ADDRESS = map(
    ffi.typeof, ("enp_data *", "enp_matrix *", "enp_models *", "enp_design **", "void *")
)
_COLUMN = np.dtype([("values", np.uintp), ("stride", "i8"), ("element", "i4")], align=True)


def _describe(x: Matrix, call: Call) -> tuple[Any, ...]:
    stored = x.stored
    if isinstance(stored, ColumnRuns):
        return (*x.shape, ffi.NULL, 0, 0, ffi.NULL, ffi.NULL, 0, _columns_apart(stored, call))
    if x.is_sparse:
        starts, rows = call.pointer(stored.indptr, np.int64), call.pointer(stored.indices, np.int32)
        return (*x.shape, call.pointer(stored.data), 0, 0, starts, rows)
    values = call.hold(aligned(stored))
    (row_stride, column_stride), size = values.strides, values.itemsize
    address = ffi.cast(_ADDRESS, values.__array_interface__["data"][0])
    strides = row_stride // size, column_stride // size
    return (*x.shape, address, *strides, ffi.NULL, ffi.NULL, ELEMENTS.index(values.dtype))


def _columns_apart(stored: ColumnRuns, call: Call) -> Any:
    columns, first = np.empty(stored.shape[1], _COLUMN), 0
    for run in map(aligned, stored.runs):
        own, start = columns[first : first + run.shape[1]], call.hold(run).ctypes.data
        own["values"] = start + run.strides[1] * np.arange(len(own))
        own["stride"], own["element"] = run.strides[0] // run.itemsize, ELEMENTS.index(run.dtype)
        first += len(own)
    return call.hold(ffi.from_buffer("enp_column[]", columns))


def _close(allocator: Any, handle: Any) -> None:
    """Takes the allocator only to keep it alive until now."""
    lib.enp_design_close(handle)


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
            self.handle = ffi.gc(opened[0], partial(_close, call.work.allocator))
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
        summary: Any = ffi.NULL,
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
                summary,
            )
            return cls(x, None, call, lib.enp_design_open, ffi.new(_DATA, data))

    def without(self, rows: Ints, work: Work) -> "Design":
        """The same data less some rows, sharing this design's caches."""
        with Call(work) as call:
            call.hold(self)
            arguments = self.handle, call.pointer(rows, np.int32), len(rows)
            return Design(self.x, rows, call, lib.enp_design_without, *arguments)

    def retire(self) -> None:
        """Frees what only its own fits need. After this, only `without` may be called."""
        lib.enp_design_retire(self.handle)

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
