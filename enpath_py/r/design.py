"""R's ``model.matrix`` and ``data.matrix``."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from .formula.encoding import ModelMatrix


def model_matrix(
    formula: str, data: Any, sparse: bool = False, *, contrasts_arg: Any = None
) -> "ModelMatrix":
    """Build a design matrix with the columns, order and names of R's ``model.matrix``.

    Parameters
    ----------
    formula : str
        In R's spelling, such as ``"y ~ . - id + I(x^2)"``. It can use only the columns of `data`
        and a fixed list of R's functions.
    data : DataFrame
        Of pandas, polars or Arrow. Rows with a missing value in any variable of the formula are
        dropped.
    sparse : bool
        Whether to give sparse pandas columns. The dense matrix is then never formed.
    contrasts_arg : dict or str, optional
        The contrasts of each factor that it names, or one name for every factor: "treatment",
        "sum", "helmert", "poly" or "SAS", with or without "contr.", or "one_hot" (or False) for
        all the dummies. A dict may also hold a matrix with a row for each level.

    Returns
    -------
    ModelMatrix
        A DataFrame with the index of the rows that were kept. Its `response` and `offset` are on
        the same rows, and ``encoding.transform(new_data)`` gives the same columns for new data.

    Examples
    --------
    >>> import pandas as pd
    >>> data = pd.DataFrame({"y": [1, 2, 3], "x": [4, 5, None], "g": ["B", "a", "B"]})
    >>> x = model_matrix("y ~ . + I(x^2)", data)
    >>> x
       (Intercept)    x   gB  I(x^2)
    0          1.0  4.0  1.0    16.0
    1          1.0  5.0  0.0    25.0
    >>> x.response.tolist()
    [1, 2]
    >>> x.encoding.transform(pd.DataFrame({"g": ["B"], "x": [3]}))
       (Intercept)    x   gB  I(x^2)
    0          1.0  3.0  1.0     9.0
    """
    from .formula.encoding import Encoding

    return Encoding.train(formula, data, sparse, contrasts_arg)


def data_matrix(frame: Any) -> "pd.DataFrame":
    """Turn each column into one column of numbers, as R's ``data.matrix`` does.

    Parameters
    ----------
    frame : DataFrame
        Of pandas, polars or Arrow. A Categorical becomes its codes, counted from 1, and so does
        text, once sorted. A boolean becomes 0 or 1. Missing values stay missing.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> data_matrix({"x": [0.5, 2, 1], "g": ["b", "C", "a"]})
         x    g
    0  0.5  2.0
    1  2.0  3.0
    2  1.0  1.0
    """
    from .frames.blocks import Block, assemble
    from .frames.values import as_codes, read_column, require_frame

    frame = require_frame("frame", frame)
    codes = (as_codes(f"column {name!r}", read_column(column)) for name, column in frame.items())
    return assemble(map(Block.of_numbers, codes), list(frame.columns), frame.index, sparse=False)
