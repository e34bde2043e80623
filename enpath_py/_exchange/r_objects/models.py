"""The kinds of R object that open: a glmnet fit, or a model that wraps one."""

from collections.abc import Mapping
from typing import Any

from .reading import is_fit, read_result
from .tree import NULL, Node


def wrapped_fit(item: Node) -> Node:
    """The glmnet fit that is, or is within, a model. NULL for any other object."""
    if item.kind != "list":
        return NULL
    classes = item.classes
    if "train" in classes and item["method"].scalar() == "glmnet":
        item = item["finalModel"]
    elif "workflow" in classes:
        item = item["fit"]["fit"]["fit"]
    elif "model_fit" in classes:
        item = item["fit"]
    return item if is_fit(item) else NULL


def is_model(item: Node) -> bool:
    return wrapped_fit(item) is not NULL


def changes_columns(item: Node) -> bool:
    """Whether a wrapper gives its fit other values than a frame has under the same names."""
    if "train" in item.classes:
        return item["preProcess"] is not NULL or item["recipe"] is not NULL
    return "workflow" in item.classes and item["pre"]["mold"]["blueprint"]["recipe"] is not NULL


def read_model(item: Node, stated: Mapping[str, Any], where: str) -> Any:
    """The wrappers' readers load pandas, so they are imported only when one is met."""
    if is_fit(item):
        return read_result(item, stated, where)
    if "train" in item.classes:
        from .caret import read_train

        return read_train(item, stated, where)
    from .tidymodels.reading import read_tidy

    return read_tidy(item, stated, where)
