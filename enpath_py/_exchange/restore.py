"""Results put together from parts made elsewhere. Nothing unchecked may reach the core."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .._core.path import Models, Path
from .._fitting.arguments import GLMNET, in_scope, read_arguments
from .._fitting.likelihoods import read_family
from .._fitting.options import Options, read_options
from .._fitting.origin import Origin
from .._fitting.relax import Refits
from .._inputs.matrix import MOST_ROWS_OR_COLUMNS, Matrix
from .._support.types import Floats, Ints
from ..cv_fit import CvCurve, RelaxedCv
from ..fit import GlmnetFit


class PartlyKnown(Mapping[str, Any]):
    """The arguments of a fit made in R. Reading one whose value R did not keep is an error."""

    def __init__(self, values: Mapping[str, Any], lost: tuple[str, ...]) -> None:
        self.known, self.lost = values, lost

    def __getitem__(self, name: str) -> Any:
        if name in self.lost:
            listed = ", ".join(self.lost[:5]) + (" and others" if len(self.lost) > 5 else "")
            raise ValueError(
                f"this needs the arguments of the fit, but R did not keep the value of {listed}; "
                f"state each when reading the fit, as in read_rds(path, {self.lost[0]}=...) or "
                f"from_r(obj, {self.lost[0]}=...)"
            )
        return self.known[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.known)

    def __len__(self) -> int:
        return len(self.known)


def _partly(arguments: Mapping[str, Any], lost: tuple[str, ...]) -> Mapping[str, Any]:
    return PartlyKnown(arguments, lost) if lost else arguments


def known_and_lost(origin: Origin) -> tuple[Mapping[str, Any], tuple[str, ...]]:
    arguments = origin.arguments
    if isinstance(arguments, PartlyKnown):
        return arguments.known, arguments.lost
    return arguments, ()


def options_for(
    arguments: Mapping[str, Any], width: int, names: tuple[Any, ...] | None = None
) -> Options:
    """`arguments` and the defaults, checked against an x with these columns."""
    return read_options(read_arguments(arguments), Matrix(np.empty((0, width)), names, None))


def restored_origin(
    arguments: Mapping[str, Any],
    lost: tuple[str, ...],
    required: tuple[str, ...],
    shape: tuple[int, int],
    names: tuple[Any, ...] | None,
    labels: np.ndarray[Any, Any] | None,
) -> Origin:
    """`required` are the arguments that a refit must be given again."""
    rows, width = whole_numbers(shape, "the shape of x", (2,)).tolist()
    if min(rows, width) < 1 or width > MOST_ROWS_OR_COLUMNS:
        raise ValueError(f"x cannot have had {rows} rows and {width} columns")
    if names is not None and len(names) != width:
        raise ValueError(f"there are {len(names)} names for {width} columns")
    if not {*lost, *required} <= GLMNET.keys():
        raise ValueError("it names arguments that glmnet does not have")
    given = read_arguments({name: value for name, value in arguments.items() if value is not None})
    kept = {**given, **options_for(given, width, names).as_arguments(given)}
    kept.update({name: None for name in required if name in in_scope("columns")})
    return Origin(read_family(given), _partly(kept, lost), required, (rows, width), names, labels)


def _shaped(value: Any, name: str, shape: tuple[int | None, ...], kinds: str) -> Any:
    array = np.asarray(value)
    if array.dtype.kind not in kinds:
        raise ValueError(f"{name} is missing, or does not hold numbers")
    sizes = zip(shape, array.shape, strict=False)
    if array.ndim != len(shape) or any(wanted not in (None, size) for wanted, size in sizes):
        raise ValueError(f"{name} has shape {array.shape}, which does not fit the rest")
    return array


def numbers(value: Any, name: str, shape: tuple[int | None, ...] = (None,)) -> Floats:
    """None in `shape` allows any length."""
    return np.asarray(_shaped(value, name, shape, "iuf"), dtype=float, order="C")


def whole_numbers(value: Any, name: str, shape: tuple[int | None, ...] = (None,)) -> Ints:
    array = _shaped(value, name, shape, "iuf")
    if not (np.abs(array) < 2**53).all() or (array % 1).any():
        raise ValueError(f"{name} must hold whole numbers")
    return np.asarray(array, dtype=np.int64, order="C")


def positions(value: Any, name: str, count: int) -> Ints:
    array = whole_numbers(value, name)
    if (np.diff(array, prepend=-1, append=count) <= 0).any():
        raise ValueError(f"{name} must be increasing positions below {count}")
    return array


def _checked_path(origin: Origin, path: Path) -> Path:
    lambda_ = numbers(path.lambda_, "lambda")
    count = len(lambda_)
    if count == 0 or not (lambda_ >= np.append(lambda_[1:], 0)).all():
        raise ValueError("lambda is empty, negative or not in decreasing order")
    likelihood, labels = origin.likelihood, origin.labels
    channels = 1
    if likelihood.has_channels or likelihood.has_classes:
        if labels is None or (not likelihood.has_channels and len(labels) != 2):
            raise ValueError("the labels of the classes or responses do not fit the family")
        channels = len(labels) if likelihood.has_channels else 1
    columns = positions(path.models.columns, "columns", origin.shape[1])
    return Path(
        lambda_,
        Models(
            columns,
            numbers(path.models.intercepts, "a0", (channels, count)),
            numbers(path.models.coefficients, "beta", (channels, count, len(columns))),
        ),
        numbers(path.dev_ratio, "dev_ratio", (count,)),
        whole_numbers(path.df, "df", (count,)),
        float(numbers(path.nulldev, "nulldev", ())),
        int(whole_numbers(path.npasses, "npasses", ())),
        int(whole_numbers(path.jerr, "jerr", ())),
    )


def restored_fit(origin: Origin, path: Path, refits: Refits | None) -> GlmnetFit:
    path = _checked_path(origin, path)
    if refits is not None:
        points = positions(refits.points, "the relaxed points", len(path.lambda_))
        refits = Refits(_checked_path(origin, refits.path), points)
        same_columns = np.array_equal(refits.path.models.columns, path.models.columns)
        if len(points) != len(refits.path.lambda_) or not same_columns:
            raise ValueError("the relaxed fit does not belong to its path")
    return GlmnetFit(origin, path, refits)


def restored_curve(lambda_: Any, cvm: Any, cvsd: Any, nzero: Any, *chosen: Any) -> CvCurve:
    """`chosen` are the positions of lambda.min and lambda.1se."""
    lambda_ = numbers(lambda_, "lambda")
    shape = lambda_.shape
    return CvCurve(
        lambda_,
        numbers(cvm, "cvm", shape),
        numbers(cvsd, "cvsd", shape),
        whole_numbers(nzero, "nzero", shape),
        *(int(positions([at], "the chosen penalties", len(lambda_))[0]) for at in chosen),
    )


def restored_relaxed_cv(
    curves: dict[float, CvCurve], gammas: tuple[float, float], indices: tuple[int, int]
) -> RelaxedCv:
    """Each pair is for lambda.min, then lambda.1se."""
    for gamma, index in zip(gammas, indices, strict=True):
        positions([index], "the chosen penalties", len(curves[gamma].lambda_))
    return RelaxedCv(curves, *gammas, *indices)
