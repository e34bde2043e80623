"""The coefficients of an R fit, in whichever class of matrix R chose for them."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from .tree import Node, describe


def betas(fit: Node) -> list[Node]:
    """One matrix for each class or response."""
    beta = fit["beta"]
    if beta.kind == "null":
        raise ValueError("it has no beta")
    return beta.value if beta.kind == "list" else [beta]


def entries(beta: Node, points: int) -> Any:
    """The non-zero entries, as a COO array of variables by points."""
    if beta.kind == "vector":  # R drops a matrix of one column to this
        return sp.coo_array(beta.value.reshape((-1, points), order="F"))
    # The Matrix package stores a square one as diagonal, triangular or symmetric if it can.
    kind = " ".join(beta.classes)
    x, i, p, shape = (beta.attribute(name).value for name in ("x", "i", "p", "Dim"))
    if kind == "ddiMatrix":
        i, p = np.arange(len(x)), np.arange(points + 1).clip(max=len(x))
    elif kind not in ("dgCMatrix", "dtCMatrix", "dsCMatrix"):
        raise ValueError(f"its beta is {describe(beta)}")
    matrix = sp.csc_array((x, i, p), shape=tuple(shape))
    matrix.check_format(full_check=True)
    if kind == "dsCMatrix":
        matrix = matrix + sp.triu(matrix, 1).T + sp.tril(matrix, -1).T
    if beta.attribute("diag").scalar() == "U":  # a diagonal of ones, which is not stored
        matrix = matrix + sp.identity(points)
    found = sp.coo_array(matrix)
    found.eliminate_zeros()
    return found


def row_names(beta: Node) -> list[str]:
    dimnames = beta.attribute("Dimnames").value or beta.attribute("dimnames").value
    return (dimnames[0] if dimnames else beta.attribute("names")).texts()
