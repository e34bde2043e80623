"""The arguments of a recorded call, as ours take them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from ..._fitting.arguments import CONTROL, GLMNET, TABLE, in_scope
from ..._fitting.likelihoods import BUILT_IN
from ..._fitting.likelihoods.glm import Glm
from ..._fitting.versions import Version
from ..._support import keywords
from ..._support.read_only import read_only
from ..._support.types import Ints
from ..r_objects.families import read_family
from ..r_objects.tree import Node, node

_BY_R_NAME = {entry.r_name: name for name, entry in TABLE.items() if entry.r_name}
_BY_R_NAME |= {name: name for name in ("x", "y", "fit")}
_PASSED_TO_RELAX = ("maxp", "path")
_VECTORS = (*in_scope("rows", "columns"), "lambda_", "foldid", "gamma")
_FRACTIONS = ("thresh", "lambda_min_ratio")  # R truncates any other number


def match_names(
    given: list[str], own: list[str], passed_to: list[str], is_cv: bool
) -> dict[str, str | None]:
    """Our name for each of a call's arguments, or None if R ignored it.

    R has matched those of the function's `own` parameters. The rest went on to glmnet, whose
    parameters in that release are `passed_to`. One without a name is numbered.
    """
    unused = (name for name in passed_to if name not in given and name != "...")
    names: dict[str, str | None] = {}
    for written in given:
        if written.isdigit():
            matches = [next(unused, "")]
        elif written in own:
            matches = [written]
        else:
            matches = keywords.matches_in_r(written, (tuple(passed_to), _PASSED_TO_RELAX), given)
        name = _BY_R_NAME.get(matches[0]) if len(matches) == 1 else None
        names[written] = name if is_cv or name not in TABLE or name in GLMNET else None
    return names


def column_names(x: Node) -> tuple[Any, ...] | None:
    dimnames = x.attribute("dimnames").value
    names = x["columns"].tolist() or (dimnames[-1].tolist() if dimnames else [])
    return tuple(names) or None


def matrix(x: Node) -> Any:
    """An array, a DataFrame if the columns have names, or a sparse array."""
    if x.kind == "list":
        parts = (read_only(x[name].value) for name in ("x", "i", "p"))
        values = sp.csc_array(tuple(parts), shape=tuple(x["dim"].tolist()))
        values.check_format(full_check=True)
        return values
    values, names = _numbers(x), column_names(x)
    return pd.DataFrame(values, columns=names, copy=False) if values.ndim == 2 and names else values


def _numbers(item: Node) -> Any:
    values = item.array()
    if values.dtype == object:  # as.matrix of a data frame with text, which R reads as numbers
        values = pd.to_numeric(item.value, errors="coerce").reshape(values.shape, order="F")
    return read_only(values.astype(float, copy=False))


def response(y: Node, result: Node) -> Any:
    shape = y.attribute("dim").tolist()
    if len(shape) == 2 and shape[1] > 1:
        return matrix(y)
    if levels := y.attribute("levels").tolist():
        return pd.Categorical(y.texts(), levels)
    if y.value.dtype != object:
        return read_only(y.value)
    fit = result["glmnet.fit"] if "cv.glmnet" in result.classes else result
    # Only the result shows how R's locale sorted the text.
    return pd.Categorical(y.value, fit["classnames"].tolist() or None)


def family(item: Node) -> Any:
    if item.kind == "list":
        return read_family(node({"family": item}, {"class": [Glm.r_class]}), None)
    name = item.tolist()[0]
    matches = [each for each in BUILT_IN if each.startswith(str(name))]
    return matches[0] if len(matches) == 1 else name


def _exclude(item: Node, width: int) -> Any:
    """R takes 0 for no column."""
    if item.kind != "vector":
        return np.empty(0, dtype=np.intp)
    if item.value.dtype == bool:
        return np.flatnonzero(item.value)
    positions = np.unique(_numbers(item))
    return positions[(positions >= 1) & (positions <= width)].astype(np.intp) - 1


def argument(name: str, item: Node, width: int) -> Any:
    """For any but x, y, family and control. R is laxer than we are, and this follows it."""
    entry = TABLE[name]
    if name == "exclude":
        return _exclude(item, width)
    if item.kind != "vector" or not len(item.value):
        return None
    if name in _VECTORS:
        values = item.value if name == "foldid" else _numbers(item)
        if name == "offset" and values.size > len(values):
            return values
        if entry.scope == "columns" and name != "penalty_factor":
            return values.item() if values.size == 1 else values.ravel()[:width]
        is_one = name == "lambda_" and values.size == 1
        return values.item() if is_one else read_only(values.ravel(order="F"))
    value = item.tolist()[0]
    if isinstance(entry.default, bool):
        return value in ("T", "TRUE", "true", "True") if isinstance(value, str) else bool(value)
    if name == "alpha" and not isinstance(value, str):
        return min(max(float(value), 0.0), 1.0)
    if isinstance(value, float) and math.isfinite(value) and name not in _FRACTIONS:
        return int(value)
    try:
        return value if entry.check is None else entry.check(value, name)
    except (ValueError, TypeError):
        return value


def control(settings: Node, given: Node, version: Version) -> dict[str, Any]:
    """What `glmnet.control` and the call's own `control` changed from that release's defaults."""
    defaults = {name: entry.default for name, entry in CONTROL.items()}
    defaults |= version.family_object_control
    changed = {}
    for name, item in {**dict(settings.items()), **dict(given.items())}.items():
        value, usual = item.scalar(), defaults.get(name)
        if name not in defaults or not isinstance(value, (int, float)) or math.isnan(value):
            continue
        # Old releases hold their defaults in single precision.
        if usual is None or not math.isclose(value, usual, rel_tol=1e-6):
            changed[name] = int(value) if isinstance(usual, int) else value
    return changed


@dataclass(frozen=True)
class RecordedExclusion:
    """Stands for an R function given as `exclude`: it returns what that did for the same rows."""

    answers: tuple[tuple[int, float, Ints], ...]  # the number of rows, their total, the columns

    @classmethod
    def read(cls, answers: Node, width: int) -> "RecordedExclusion":
        return cls(
            tuple(
                (each["rows"].scalar(), each["total"].scalar(), _exclude(each["columns"], width))
                for each in answers.value
            )
        )

    def __call__(self, x: Any) -> Ints:
        total = float(np.sum(x.to_numpy() if isinstance(x, pd.DataFrame) else x))
        answers = [each for each in self.answers if each[0] == x.shape[0]]
        if not answers:
            raise ValueError("R's exclude function was never called on these rows")
        return min(answers, key=lambda each: abs(each[1] - total))[2]

    def __repr__(self) -> str:
        return "<what R's function returned>"
