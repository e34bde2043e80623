"""From the rows that users hold to the matrix that glmnet sees."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._inputs.arrays import as_pandas, is_pandas, pandas_index, refuse_dask, require_finite
from .._inputs.matrix import Matrix, read_new_matrix, read_training_matrix
from .._inputs.rows import Rows
from .._support.types import Floats
from .control import supported
from .preprocess import PreProcess

if TYPE_CHECKING:
    from ..r.formula.encoding import Encoding, ModelMatrix

_NA_ACTIONS = ("na.fail", "na.omit", "na.pass")


class Data(NamedTuple):
    """The training rows, before any preprocessing."""

    x: Matrix
    y: Any
    weights: Any
    encoding: "Encoding | None"
    shape: tuple[int, int]  # as given: the rows, and the variables of the formula or of x


def read_na_action(value: Any) -> str:
    word = str(value).lower().removeprefix("na").strip("._")
    return supported(
        f"na.{word}" if f"na.{word}" in _NA_ACTIONS else value, "na_action", _NA_ACTIONS
    )


def read_data(x: Any, y: Any, weights: Any, na_action: Any, contrasts: Any) -> Data:
    if isinstance(x, str):
        return _read_formula(x, y, weights, read_na_action(na_action or "na.fail"), contrasts)
    if na_action is not None or contrasts is not None:
        raise ValueError("na_action and contrasts are for a formula, and not for x and y")
    matrix = read_training_matrix(x)
    return Data(matrix, y, weights, None, matrix.shape)


def _read_formula(formula: str, data: Any, weights: Any, na_action: str, contrasts: Any) -> Data:
    from ..r.formula.encoding import Encoding

    frame = _numbered(data, "data")
    if isinstance(weights, str):
        if weights not in frame:
            raise ValueError(f"weights is {weights!r}, but data has no such column")
        weights = frame[weights].to_numpy()
    weights = Rows(len(frame), pandas_index(data), "data").weights(weights)
    matrix = Encoding.train(formula, frame, False, contrasts, na_action == "na.pass")
    if matrix.response is None:
        raise ValueError(f"the formula needs an outcome, as in 'y ~ .', but is {formula!r:.60}")
    if matrix.offset is not None:
        raise ValueError("caret ignores offset() in a formula; take it out")
    x, kept = _without_intercept(matrix, data, na_action)
    weights = None if weights is None else weights[kept]
    response = matrix.response.set_axis(x.index) if x.index is not None else matrix.response.array
    shape = len(frame), len(matrix.encoding.inputs)
    return Data(read_training_matrix(x), response, weights, matrix.encoding, shape)


def _numbered(data: Any, name: str) -> Any:
    """A frame whose row labels are their positions."""
    refuse_dask(data, name)
    frame = as_pandas(data)
    if not is_pandas(frame, "DataFrame"):
        raise TypeError(f"with a formula, {name} must be a data frame, not {type(data).__name__}")
    frame = frame.copy(deep=False)
    frame.index = range(len(frame))
    return frame


def _without_intercept(matrix: "ModelMatrix", data: Any, na_action: str) -> tuple[Matrix, Any]:
    """The matrix, and the positions of its rows in `data`."""
    kept, index = matrix.index.to_numpy(), pandas_index(data)
    if na_action == "na.fail" and len(kept) < len(data):
        first = np.setdiff1d(np.arange(len(data)), kept)[0]
        raise ValueError(
            f"{len(data) - len(kept)} row(s) have missing values, first row {first}; pass "
            "na_action='na.omit' to drop them, or 'na.pass' with pre_process='medianImpute'"
        )
    names = tuple(matrix.columns.tolist())
    skip = int(names[:1] == ("(Intercept)",))
    values = matrix.to_numpy(float)[:, skip:]
    return Matrix(values, names[skip:], None if index is None else index[kept]), kept


def require_no_infinity(x: Matrix, name: str) -> None:
    if np.isinf(x.values).any():
        require_finite(np.where(np.isnan(x.values), 0, x.values), name, x.names)


@dataclass(frozen=True, eq=False)
class Predictors:
    """How a trained model reads new rows."""

    names: tuple[Any, ...] | None  # of the columns before preprocessing
    width: int
    encoding: "Encoding | None" = None
    pre_process: PreProcess | None = None
    obstacle: str | None = None  # what R's model does to its rows that we cannot

    def read(self, data: Any, na_action: str) -> Matrix:
        """The values may hold NaN."""
        if self.obstacle is not None:
            raise ValueError(
                f"this model cannot predict here, as {self.obstacle}; its glmnet_fit takes "
                "columns that you have prepared in the same way"
            )
        if self.encoding is None:
            x = read_new_matrix(data, self.names, self.width, "newdata", missing=True)
        else:
            frame = _numbered(data, "newdata")
            encoded = self.encoding.transform(frame, keep_missing=na_action == "na.pass")
            x = _without_intercept(encoded, data, na_action)[0]
        if x.is_sparse and self.pre_process is None:
            x.require_finite("newdata")
            return x
        values: Floats = x.values.toarray() if x.is_sparse else x.values
        require_no_infinity(Matrix(values, x.names), "newdata")
        values = values if self.pre_process is None else self.pre_process.apply(values)
        return Matrix(values, None, x.index)
