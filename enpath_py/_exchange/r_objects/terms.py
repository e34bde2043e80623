"""The formula of one of R's models, from the `terms`, `xlevels` and `contrasts` that it keeps."""

from typing import Any

from ...r.frames.spelling import symbol
from .tree import Node


def stored_terms(terms: Node, xlevels: Node, contrasts: Node) -> dict[str, Any]:
    """The arguments of `Encoding.stored` that encode new rows as R's `predict` does."""
    # R has spelt each variable and term already, with any "." expanded.
    variables = terms.attribute("factors").attribute("dimnames").value[0].tolist()
    if foreign := [
        name for name in variables if "::" in name.partition("(")[0] and "`" not in name
    ]:
        raise ValueError(f"its formula uses {foreign[0]}")
    calls = terms.attribute("predvars").value or terms.attribute("variables").value
    classes = terms.attribute("dataClasses").tolist()
    first = 1 if terms.attribute("response").scalar() else 0
    offsets = [variables[int(at) - 1] for at in terms.attribute("offset").tolist()]
    # Each variable is mentioned first, and taken out again. That keeps R's order of variables,
    # which orders the columns of an interaction.
    mentioned = " + ".join(variables[first:])
    wanted = " + ".join([*terms.attribute("term.labels").tolist(), *offsets])
    intercept = "" if terms.attribute("intercept").scalar() else " - 1"
    # R names a plain column without its backticks in the two lists.
    spelt = {each.value: symbol(each.value) for each in calls[1:] if each.kind == "symbol"}
    learnt = zip(variables[first:], map(_learnt, calls[1 + first :]), strict=True)
    return {
        "formula": f"~ {mentioned} - ({mentioned}) + {wanted}{intercept}",
        "classes": dict(zip(variables[first:], classes[first:], strict=False)),
        "levels": {spelt.get(name, name): item.texts() for name, item in xlevels.items()},
        "contrasts": {spelt.get(name, name): _contrast(item) for name, item in contrasts.items()},
        "learnt": {name: values for name, values in learnt if values},
    }


def _learnt(call: Node) -> dict[str, Any]:
    """What R wrote into the call, so that new rows get the training rows' basis or scale."""
    function = call.value[0].value if call.kind == "call" else None
    if function == "poly":
        return {name: item.tolist() for name, item in call["coefs"].items()}
    if function == "scale" and {"center", "scale"} & set(call.names):
        values = {name: call[name] for name in ("center", "scale")}
        if all(item.kind in ("vector", "null") for item in values.values()):
            return {name: item.scalar() or False for name, item in values.items()}
    return {}


def _contrast(item: Node) -> Any:
    if item.kind != "vector":
        raise ValueError("its contrasts are an R function or a sparse matrix")
    if isinstance(name := item.scalar(), str):
        return name
    matrix, names = item.array(), item.attribute("dimnames").value
    labels = names[1].tolist() if names else []
    return {"matrix": matrix.tolist(), "labels": labels} if labels else matrix
