"""Our results as live R objects, and back."""

from typing import Any

import numpy as np

from ...cv_fit import CvFit
from ...fit import GlmnetFit
from ..r_files.files import unserialize
from ..r_objects.choosing import open_model
from ..r_objects.tree import Node
from ..r_objects.writing import write_result
from .session import rinterface
from .values import call, to_r_value


def to_r(fit: GlmnetFit | CvFit) -> Any:
    """A fit as an R object, on which R's `predict`, `coef`, `print`, `plot` and `saveRDS` work.

    Parameters
    ----------
    fit : GlmnetFit or CvFit
        Of any family but one of your own, relaxed or not.

    Returns
    -------
    An rpy2 object, which any R function reached through rpy2 accepts.
    """
    if not isinstance(fit, (GlmnetFit, CvFit)):
        raise TypeError(f"fit must come from glmnet or cv_glmnet, not be a {type(fit).__name__}")
    rinterface()
    return build(write_result(fit))


def from_r(obj: Any, name: str | None = None, **arguments: Any) -> Any:
    """An R model, held by rpy2, as an ordinary result.

    Parameters
    ----------
    obj
        Any object that `read_rds` would open from a file.
    name, **arguments
        As for `read_rds`.
    """
    if not isinstance(obj, rinterface().Sexp):
        raise TypeError(
            f"obj must be an R object held by rpy2, not a {type(obj).__name__}; fetch it with "
            "rpy2's NumPy and pandas conversion off, or use read_rds for a file"
        )
    data = call("function(held) serialize(held[[1]], NULL)", _held(obj))
    return open_model(next(unserialize(np.asarray(data).tobytes(), "obj")), name, arguments, "obj")


def _held(value: Any) -> Any:
    """In a list, since R evaluates a call or a symbol that is passed bare."""
    return rinterface().ListSexpVector([value])


def build(item: Node) -> Any:
    """A node as a live R object."""
    r = rinterface()
    if item.kind == "null":
        return r.NULL
    if item.kind == "symbol":
        return call("as.name", item.value)
    if item.kind == "evaluated":
        return call("function(held) eval(held[[1]], baseenv())", _held(build(item.value)))
    attributes = {name: build(each) for name, each in item.attributes.items()}
    if item.kind == "other":
        return call("methods::new", attributes.pop("class"), **attributes)
    if item.kind == "vector":
        value = to_r_value(item.value)
    else:
        value = r.ListSexpVector([build(each) for each in item.value])
    if attributes:
        value = call("`attributes<-`", value, attributes)
    return call("as.call", value) if item.kind == "call" else value
