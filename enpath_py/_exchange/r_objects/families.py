"""The family of an R fit: a class for each built-in name, or a family object."""

from typing import Any

from ..._fitting.likelihoods import BUILT_IN
from ..._fitting.likelihoods.glm import Glm
from ...families import RCall, StandardFamily, from_r_names
from ...families.absent import AbsentFamily
from .tree import Node, call_node, symbol

# R rounds theta and a link's power in their names. Its functions hold them whole, by these names.
CLOSED_OVER = (".Theta", "lambda")


def _built_in(fit: Node) -> str | None:
    return next((name for name, each in BUILT_IN.items() if each.r_class in fit.classes), None)


def family_name(fit: Node) -> str | None:
    return _built_in(fit) or fit["family"]["family"].scalar()


def read_family(fit: Node, stated: Any) -> Any:
    """`stated` is the user's, and stands in only for a family object."""
    if family := _built_in(fit):
        if stated not in (None, family):
            raise ValueError(f"its family is {family!r}")
        return family
    if Glm.r_class not in fit.classes:
        raise ValueError(f"its classes, {fit.classes}, name no family")
    if isinstance(stated, str):
        raise ValueError("its family is an object, and not a name")
    return _family_object(fit["family"]) if stated is None else stated


def _family_object(family: Node) -> Any:
    name, link = str(family["family"].scalar()), str(family["link"].scalar())
    theta, exponent = (
        family[function].attribute(variable).scalar()
        for function, variable in zip(("variance", "linkfun"), CLOSED_OVER, strict=True)
    )
    try:
        return from_r_names(name, link, family["varfun"].scalar(), theta=theta, exponent=exponent)
    except (ValueError, TypeError):
        return AbsentFamily(f"R's {name} with link {link}")


def family_call(family: Any) -> Node:
    """The R call that makes a family object."""
    if type(family) is not StandardFamily:
        raise ValueError(f"R has no family like {family!r:.60}; only built-in families convert")
    return _call(family.r_call())


def _call(made: RCall) -> Node:
    function = Node("call", [symbol(part) for part in ("::", *made.function.split("::"))])
    arguments = made.arguments.items()
    return call_node(
        function, {name: _call(it) if isinstance(it, RCall) else it for name, it in arguments}
    )
