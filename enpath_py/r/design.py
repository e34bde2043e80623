"""R's ``model.matrix``."""

from typing import TYPE_CHECKING

from .._support.extras import require

if TYPE_CHECKING:
    import pandas as pd

    from .formula.encoding import ModelMatrix


def model_matrix(formula: str, data: "pd.DataFrame", sparse: bool = False) -> "ModelMatrix":
    """Build a design matrix with the columns, order and names of R's ``model.matrix``.

    Parameters
    ----------
    formula : str
        In R's spelling, such as ``"y ~ . - id + I(x^2)"``. It can use only the columns of `data`
        and a fixed list of R's functions.
    data : DataFrame
        Rows with a missing value in any variable of the formula are dropped.
    sparse : bool
        Whether to give sparse pandas columns. The dense matrix is then never formed.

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
    require("formulaic", "formula")
    from .formula.encoding import Encoding

    if not isinstance(formula, str):
        raise TypeError(f"formula must be text such as 'y ~ .', not {type(formula).__name__}")
    try:
        return Encoding.train(formula, data, sparse)
    except RecursionError:
        raise ValueError("formula is nested too deeply: compute some columns first") from None
