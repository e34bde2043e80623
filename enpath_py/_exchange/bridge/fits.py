"""Our results as live R objects, and back."""

from typing import Any

import numpy as np

from ...cv_fit import CvFit
from ...fit import GlmnetFit
from ..r_objects.families import CLOSED_OVER
from ..r_objects.reading import describe, is_fit, read_result
from ..r_objects.tree import NULL, Node
from ..r_objects.writing import write_result
from .session import rinterface
from .values import call, from_r_value, to_r_value

_NUMBERS_HELD = """function(f, names)
    Filter(is.numeric, mget(names, environment(f), ifnotfound = list(NULL)))"""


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
    return _build(write_result(fit))


def from_r(obj: Any, **arguments: Any) -> GlmnetFit | CvFit:
    """An R fit, held by rpy2, as an ordinary result.

    Parameters
    ----------
    obj
        What R's `glmnet`, `relax.glmnet` or `cv.glmnet` returned.
    **arguments
        As for `read_rds`: arguments of the fit whose values R did not keep.
    """
    if not isinstance(obj, rinterface().Sexp):
        raise TypeError(
            f"obj must be an R object held by rpy2, not a {type(obj).__name__}; fetch it with "
            "rpy2's NumPy and pandas conversion off, or use read_rds for a file"
        )
    item = _walk(obj)
    if not is_fit(item):
        raise ValueError(f"obj is {describe(item)}, not a glmnet or cv.glmnet fit")
    return read_result(item, arguments, "obj")


def _held(value: Any) -> Any:
    """In a list, since R evaluates a call or a symbol that is passed bare."""
    return rinterface().ListSexpVector([value])


def _walk(value: Any) -> Node:
    r = rinterface()
    kind = value.typeof.name
    if kind == "NILSXP":
        return NULL
    if kind == "SYMSXP":
        return Node("symbol", call("function(held) as.character(held[[1]])", _held(value))[0])
    if kind == "LANGSXP":
        parts = _walk(call("function(held) as.list(unclass(held[[1]]))", _held(value)))
        return Node("call", parts.value, parts.attributes)
    if kind == "CLOSXP":
        return Node("other", None, dict(_walk(call(_NUMBERS_HELD, value, CLOSED_OVER)).items()))
    if kind in ("BUILTINSXP", "SPECIALSXP", "ENVSXP"):
        return Node("other")
    attributes = {name: _walk(value.do_slot(name)) for name in value.list_attrs()}
    if kind == "VECSXP":
        # The low-level class, so that no conversion rule of the caller's applies to the items.
        return Node("list", [_walk(item) for item in r.ListSexpVector(value)], attributes)
    if kind in ("REALSXP", "INTSXP", "LGLSXP", "STRSXP"):
        bare = call("function(v) { attributes(v) <- NULL; v }", value)
        return Node("vector", np.asarray(from_r_value(bare)), attributes)
    return Node("other", None, attributes)


def _build(item: Node) -> Any:
    r = rinterface()
    if item.kind == "null":
        return r.NULL
    if item.kind == "symbol":
        return call("as.name", item.value)
    if item.kind == "evaluated":
        return call("function(held) eval(held[[1]], baseenv())", _held(_build(item.value)))
    attributes = {name: _build(each) for name, each in item.attributes.items()}
    if item.kind == "other":
        return call("methods::new", attributes.pop("class"), **attributes)
    if item.kind == "vector":
        value = to_r_value(item.value)
    else:
        value = r.ListSexpVector([_build(each) for each in item.value])
    if attributes:
        value = call("`attributes<-`", value, attributes)
    return call("as.call", value) if item.kind == "call" else value
