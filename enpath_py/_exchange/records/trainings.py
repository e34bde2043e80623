"""A port's `ep.caret.train` against a recorded `train`, which stands for all the fits it made."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..._fitting.arguments import GLMNET
from ..._inputs.rows import Rows
from .calls import RecordedCall
from .checking import RESULT_TOLERANCE, Check, Inputs
from .replay import agree, apart
from .slips import Slip, counted, some
from .slips.settings import is_same

if TYPE_CHECKING:
    from ...caret import Train

_TUNED = ["alpha", "lambda"]
# The settings of train_control that each way of resampling uses.
_USES = {"boot": ["number"], "cv": ["number"], "repeatedcv": ["number", "repeats"]}
_USES["LGOCV"] = ["number", "p"]


class TrainingCheck:
    def __init__(self, call: RecordedCall, final: RecordedCall, given: Mapping[str, Any]) -> None:
        """`call` is the first of the fits that R's train made, and `final` the last."""
        from ...caret import train_control
        from ...caret.outcome import Outcome
        from ...caret.predictors import read_data

        assert call.training is not None
        self.call, self.final, self.training, self.given = call, final, call.training, given
        self.control = given["tr_control"] or train_control()
        frame = given["y"] if given["data"] is None else given["data"]
        data = read_data(
            given["x"], frame, given["weights"], given["na_action"], given["contrasts"]
        )
        self.has_classes = Outcome.read(data.y, Rows(data.x.shape[0])).levels is not None
        theirs = {name: value for name, value in final.arguments.items() if name != "alpha"}
        if self.training.x is not None:
            theirs["x"] = self.training.x
        ours = {name: value for name, value in given.items() if name in GLMNET}
        ours = {"family": theirs.get("family", "gaussian"), **ours}
        ours |= {"x": data.x, "y": data.y, "weights": data.weights}
        self.check = Check(call, Inputs(theirs, self.training.columns), Inputs(ours))

    def input_slip(self) -> Slip | None:
        r_has_classes = isinstance(self.final.arguments["y"], pd.Categorical)
        slip = self.check.input_slip()
        if r_has_classes != self.has_classes and (slip is None or slip.cause in ("y", "arguments")):
            if r_has_classes:
                finding = "R's y is a factor, so caret classified, and yours holds numbers."
                return Slip("y", finding, "Make it a category, with .astype('category').")
            finding = "R's y holds numbers, so caret made a regression, and yours holds classes."
            return Slip("y", finding, "Make it numeric, with .astype(float).")
        return slip or self._family_slip() or self._control_slip()

    def _family_slip(self) -> Slip | None:
        family = self.check.theirs.settings["family"]
        if "family" in self.given or self.has_classes or family == "gaussian":
            return None
        return _other("family", family, "gaussian")

    def _control_slip(self) -> Slip | None:
        from ...caret.preprocess import read_steps

        theirs, steps = self.training.settings, sorted(read_steps(self.given["pre_process"]))
        if steps != theirs["pre_process"] and self.training.x is not None:
            return _other("pre_process", theirs["pre_process"] or None, steps or None)
        is_drawn = not self.training.was_given_resamples and self.control.index is None
        names = ["method", *_USES.get(theirs["method"], ())] if is_drawn else []
        for name in (*names, "selection_function"):
            there, here = theirs[name], getattr(self.control, name)
            if there is not None and not is_same(name, there, here):
                there = int(there) if name in ("number", "repeats") else there
                return _other(name, there, here, " to train_control")
        return None

    def result_slip(self, model: "Train") -> Slip | None:
        theirs, ours = (_by_candidate(table) for table in (self.training.results, model.results))
        is_random = self.control.search == "random"
        return (
            self._metric_slip(model, theirs)
            or (None if is_random else _grid_slip(theirs, ours))
            or self._resample_slip(model)
            or _grid_slip(theirs, ours)
            or self._score_slip(model, theirs, ours)
        )

    def _metric_slip(self, model: "Train", theirs: pd.DataFrame) -> Slip | None:
        metric = self.training.settings["metric"]
        if metric == model.metric or len(theirs) < 2:
            return None
        slip = _other("metric", metric, model.metric)
        if metric in model.results:
            return slip
        return slip._replace(cure=f"{slip.cure} It needs the script's summary_function too.")

    def _resample_slip(self, model: "Train") -> Slip | None:
        theirs, ours = self.training.resamples, list(model.index.values())
        if self.control.method == "none" or (
            len(theirs) == len(ours)
            and all(
                np.array_equal(np.sort(a), np.sort(b)) for a, b in zip(theirs, ours, strict=True)
            )
        ):
            return None
        name = f"{self.call.name}.training"
        cure = f"Pass R's own, with train_control(index={name}.resamples)."
        if self.training.was_given_resamples or self.control.index is not None:
            return Slip("arguments", "Your resamples, given as index, are not R's.", cure)
        return self.check.stream_slip(self.training.state, cure, name)

    def _score_slip(self, model: "Train", theirs: pd.DataFrame, ours: pd.DataFrame) -> Slip | None:
        differing = [
            name
            for name in theirs.columns.intersection(ours.columns)
            if not np.allclose(ours[name], theirs[name], RESULT_TOLERANCE, 1e-12, equal_nan=True)
        ]
        best, final = self.training.best, self.final.result
        is_chosen = all(is_same(name, best[name], model.best_tune[name]) for name in _TUNED)
        if is_chosen and not differing and (final is None or agree(model.glmnet_fit, final, None)):
            return None
        if slip := self.check.setting_slip(defining=False):
            return slip
        if is_chosen and not differing:
            return None  # the fit's last digits, which replay judges
        if self.given.get("reference") is None and self._reference_matters(model):
            return Slip(
                "reference",
                f"R used glmnet {self.call.version} with caret, whose numbers need a reference.",
                f"Pass reference={self.call.reference!r}.",
            )
        if not differing:
            chosen = ", ".join(f"{name} {best[name]:.6g}" for name in _TUNED)
            finding = f"The results are R's, but R chose another candidate: {chosen}."
            return Slip("arguments", finding, "Give the script's maximize and selection_function.")
        return Slip(
            "result",
            f"The data, resamples and grid are R's, but the results differ in {some(differing)}.",
            "Check summary_function, index_out and pre_proc_options against the script's. "
            "calls.replay() shows whether the fits themselves agree.",
        )

    def _reference_matters(self, model: "Train") -> bool:
        from ...caret import train

        with apart(self.check.state):
            again = train(**{**self.given, "reference": self.call.reference})
        return not np.allclose(again.results, model.results, 1e-12, 0, equal_nan=True)


def _other(name: str, theirs: Any, ours: Any, where: str = "") -> Slip:
    finding = f"R's train has {name}={theirs!r}, and yours has {ours!r}."
    return Slip("arguments", finding, f"Pass {name}={theirs!r}{where}.")


def _by_candidate(results: pd.DataFrame) -> pd.DataFrame:
    return results.sort_values(_TUNED, ignore_index=True) if len(results) else results


def _grid_slip(theirs: pd.DataFrame, ours: pd.DataFrame) -> Slip | None:
    if len(theirs) == len(ours) and (
        not len(theirs) or all(is_same(n, theirs[n].to_numpy(), ours[n].to_numpy()) for n in _TUNED)
    ):
        return None
    return Slip(
        "arguments",
        f"R tried {_grid(theirs)}. You tried {_grid(ours)}.",
        "Give the script's tune_grid or tune_length.",
    )


def _grid(results: pd.DataFrame) -> str:
    values = (
        f"{name} {some(f'{each:.6g}' for each in np.unique(results.get(name, [])))}"
        for name in _TUNED
    )
    return f"{counted(len(results), 'candidate')}, with {' and '.join(values)}"
