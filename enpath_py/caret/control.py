"""caret's `trainControl`."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._support import keywords, scalars
from .._support.read_only import ReadOnlyArrays
from .._support.types import Ints

METHODS = ("boot", "cv", "repeatedcv", "LOOCV", "LGOCV", "none")
SUMMARIES = ("defaultSummary", "twoClassSummary", "mnLogLoss")
SELECTIONS = ("best", "oneSE", "tolerance")
_FILTER_DEFAULTS = {"freq_cut": 95 / 5, "unique_cut": 10.0}
_NOT_HERE = (
    *("sampling", "index_final", "prediction_bounds", "adaptive", "timing_samps"),
    *("initial_window", "horizon", "fixed_window", "skip"),
)
_WITHOUT_EFFECT = ("verbose_iter", "return_data", "allow_parallel", "trim")


@dataclass(frozen=True, eq=False)
class TrainControl(ReadOnlyArrays):
    """How `train` resamples, scores and chooses. `train_control` makes one."""

    method: str
    number: int
    repeats: int
    p: float
    search: str
    class_probs: bool
    summary_function: str | Callable[..., Mapping[str, float]]
    selection_function: str
    return_resamp: str
    save_predictions: str
    pre_proc_options: dict[str, float]
    index: dict[str, Ints] | None
    index_out: dict[str, Ints] | None
    last_seed: int | None


def train_control(
    method: str = "boot",
    number: int | None = None,
    repeats: int | None = None,
    p: float = 0.75,
    *,
    search: str = "grid",
    class_probs: bool = False,
    summary_function: str | Callable[..., Mapping[str, float]] = "defaultSummary",
    selection_function: str = "best",
    return_resamp: str = "final",
    save_predictions: bool | str = False,
    pre_proc_options: Mapping[str, float] | None = None,
    index: Any = None,
    index_out: Any = None,
    seeds: Any = None,
    **others: Any,
) -> TrainControl:
    """Say how `train` resamples, scores and chooses, as caret's ``trainControl`` does.

    Parameters
    ----------
    method : {"boot", "cv", "repeatedcv", "LOOCV", "LGOCV", "none"}
    number : int, optional
        Folds (10 by default), or resamples for "boot" and "LGOCV" (25).
    repeats : int, optional
        For "repeatedcv": how many sets of folds, by default 1.
    p : float
        For "LGOCV": the share of rows to train on.
    search : {"grid", "random"}
        How `tune_length` makes the candidates.
    class_probs : bool
        Whether the summary gets class probabilities.
    summary_function : {"defaultSummary", "twoClassSummary", "mnLogLoss"} or function
        They give RMSE, Rsquared and MAE, or Accuracy and Kappa; ROC, Sens and Spec, with the
        first class as the event; and logLoss. A function gets a DataFrame with `obs`, `pred` and
        any class probabilities, and returns a dict of numbers.
    selection_function : {"best", "oneSE", "tolerance"}
        The best candidate, or the simplest within one standard error or 1.5% of it.
    return_resamp : {"final", "all", "none"}
        Which candidates' scores the result's `resample` holds.
    save_predictions : {"none", "final", "all"} or bool
        Which candidates' held-out predictions the result's `pred` holds.
    pre_proc_options : dict, optional
        For "nzv": `freq_cut` (19) and `unique_cut` (10).
    index, index_out : list or dict of arrays, optional
        Your own resamples: the positions, from 0, of the rows to fit and of those to score. By
        default the rows that are not fitted are scored.
    seeds : list, optional
        As in caret. glmnet draws nothing, so only the last counts: it seeds what follows `train`.
    **others
        `verbose_iter`, `return_data`, `allow_parallel` and `trim` are accepted, and do nothing.

    Returns
    -------
    TrainControl

    Examples
    --------
    >>> train_control("repeatedcv", repeats=3).number
    10
    """
    own = [name for name in locals() if name != "others"]
    if lacking := [name for name in others if name in _NOT_HERE]:
        raise ValueError(f"caret's {lacking[0]} is not supported")
    keywords.reject_unknown(others, [*own, *_WITHOUT_EFFECT], "train_control")
    method = supported(method, "method", METHODS)
    if number is None:
        number = 10 if "cv" in method else 25
    if not callable(summary_function):
        summary_function = supported(summary_function, "summary_function", SUMMARIES)
    if not isinstance(save_predictions, str):
        save_predictions = "all" if scalars.flag(save_predictions, "save_predictions") else "none"
    fitted, scored = _read_index(index, "index"), _read_index(index_out, "index_out")
    if scored is not None and (fitted is None or len(fitted) != len(scored)):
        raise ValueError("index_out needs an index with the same number of resamples")
    keywords.reject_unknown(pre_proc_options or {}, _FILTER_DEFAULTS, "pre_proc_options")
    cuts = {**_FILTER_DEFAULTS, **(pre_proc_options or {})}
    repeats = 1 if repeats is None else scalars.count(repeats, "repeats")
    return TrainControl(
        method,
        scalars.count(number, "number", 2 if "cv" in method else 1),
        repeats if method == "repeatedcv" else 1,
        scalars.number(p, "p", 0, 1, strict=True),
        scalars.choice(search, "search", ("grid", "random")),
        scalars.flag(class_probs, "class_probs"),
        summary_function,
        supported(selection_function, "selection_function", SELECTIONS),
        scalars.choice(return_resamp, "return_resamp", ("final", "all", "none")),
        scalars.choice(save_predictions, "save_predictions", ("final", "all", "none")),
        {name: scalars.number(value, name) for name, value in cuts.items()},
        fitted,
        scored,
        None if seeds is None else _last_seed(seeds),
    )


def _last_seed(seeds: Any) -> int:
    if isinstance(seeds, str) or not np.iterable(seeds) or not (listed := list(seeds)):
        raise TypeError("seeds must be a list, with an entry for each resample and one more")
    return scalars.count(np.ravel(listed[-1])[0], "the last of seeds", -(2**31) + 1, 2**31 - 1)


def supported(value: Any, name: str, options: Collection[str]) -> str:
    """One of caret's words, in its spelling or in snake case."""
    plain = str(value).replace("_", "").lower()
    for option in options:
        if option.lower() == plain:
            return option
    raise ValueError(f"{name} {value!r:.60} is not supported; use one of {list(options)}")


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1)]


def _read_index(index: Any, name: str) -> dict[str, Ints] | None:
    if index is None:
        return None
    if not isinstance(index, Mapping):
        lists = list(index) if np.iterable(index) else []
        index = dict(zip(numbered("Resample", len(lists)), lists, strict=True))
    if not index:
        raise ValueError(f"{name} must be a list or dict with the positions of each resample")
    result: dict[str, Ints] = {}
    for label, positions in index.items():
        rows = np.asarray(positions)
        flat = rows.ndim == 1 and rows.size and rows.dtype.kind in "iuf"
        if not (flat and ((rows >= 0) & (rows < 2**31) & (rows == np.floor(rows))).all()):
            raise ValueError(
                f"each resample of {name} must be a list of row positions from 0, "
                f"but {label} is {positions!r:.60}"
            )
        result[str(label)] = rows.astype(np.int32)
    return result
