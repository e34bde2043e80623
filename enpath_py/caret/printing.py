"""A trained model, in the words that caret prints."""

import textwrap
from typing import TYPE_CHECKING

import numpy as np

from .._support.tables import common_format

if TYPE_CHECKING:
    from .model import Train

_WIDTH = 80
_STEPS = {"center": "centered", "scale": "scaled", "medianImpute": "median imputation"}
_RULES = {"oneSE": " the one SE rule", "tolerance": " a tolerance rule"}


def resampling_name(method: str, count: int, number: float, repeats: float, p: float) -> str:
    """`count` is the number of resamples."""
    return {
        "boot": f"Bootstrapped ({count} reps)",
        "cv": f"Cross-Validated ({number:g} fold)",
        "repeatedcv": f"Cross-Validated ({number:g} fold, repeated {repeats:g} times)",
        "LOOCV": "Leave-One-Out Cross-Validation",
        "LGOCV": f"Repeated Train/Test Splits Estimated ({count} reps, {round(100 * p, 1):g}%)",
        "none": "None",
    }.get(method, method)


def describe(model: "Train") -> str:
    (rows, count), levels = model._data_shape, model.levels
    width = len(str(max(rows, count)))
    lines = ["glmnet", "", f"{rows:{width}} samples"]
    plural = count > 1 and len(str(count)) == width  # caret drops the s after padding
    lines.append(f"{count:{width}} predictor{'s' if plural else ''}")
    if levels is not None:
        lines.append(f"{len(levels):{width}} classes: " + ", ".join(f"'{k}'" for k in levels))
    lines += ["", *_pre_processing(model), f"Resampling: {model.resampling}"]
    if len(model._results["alpha"]):
        sizes = [str(len(each.rows(model.glmnet_fit.nobs))) for each in model._resamples[:6]]
        more = ["..."] if len(model._resamples) > 5 else []
        lines += ["Summary of sample sizes: " + ", ".join(sizes + more), *_results(model)]
    return "\n".join(lines)


def _pre_processing(model: "Train") -> list[str]:
    learnt = model.pre_process
    if learnt is None:
        return ["No pre-processing"]
    kept = int(learnt.kept.sum())
    steps = [step for step in learnt.steps if step not in ("zv", "nzv")]
    parts = [f"{_STEPS.get(step, step)} ({kept})" for step in steps]
    if kept < len(learnt.kept):
        parts.append(f"remove ({len(learnt.kept) - kept})")
    return textwrap.wrap("Pre-processing: " + (", ".join(parts) or " (None)"), _WIDTH)


def _results(model: "Train") -> list[str]:
    results, chosen = model._results, {"alpha": model._alpha, "lambda": model._lambda}
    constant = [name for name in chosen if np.ptp(results[name]) == 0]
    hidden = [*constant, *(f"{name}SD" for name in results)]
    missing = "NaN" if f"{model.metric}SD" in results else "NA"  # a mean of nothing is NaN in R
    columns = []
    for name, values in results.items():
        if name not in hidden:
            cells = [cell.replace("nan", missing) for cell in common_format(values, 7)]
            cells = [name, *(cell.rjust(max(map(len, cells))) for cell in cells)]
            width = max(map(len, cells))
            columns.append([cell.ljust(width) for cell in cells])
    tuned = len(constant) < 2
    lines = [f"Resampling results{' across tuning parameters' if tuned else ''}:", ""]
    lines += [("  " + "  ".join(row)).rstrip() for row in zip(*columns, strict=True)]
    shown = {name: common_format([value], 7)[0] for name, value in chosen.items()}
    lines.append("")
    for name in constant:
        lines.append(f"Tuning parameter '{name}' was held constant at a value of {shown[name]}")
    if tuned:
        extreme = f"the {'largest' if model.maximize else 'smallest'} value"
        rule = extreme if model._selection == "best" else _RULES.get(model._selection)
        lines.append(
            f"{model.metric} was used to select the optimal model using "
            f"{rule or ' a custom selection rule'}."
        )
        lines.append(
            "The final values used for the model were "
            f"alpha = {shown['alpha']} and lambda = {shown['lambda']}."
        )
    return lines
