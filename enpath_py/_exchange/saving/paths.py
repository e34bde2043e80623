"""The saved fields of paths and of cross-validation. docs/saving.md promises these names."""

from typing import Any

import numpy as np

from ..._api.strict import EnpathResult
from ..._core.path import Models, Path
from ..._fitting.arguments import in_scope
from ..._fitting.origin import Origin
from ..._fitting.relax import Refits
from ..._support import scalars
from ...cv_fit import CvCurve, CvFit
from ...fit import GlmnetFit, parts_of
from .. import restore
from . import labels
from .families import read_family, write_family

Record = dict[str, Any]

_OPTIONS = in_scope("model", "sequence", "columns", "relaxation", "control")
_CURVE = ("lambda_", "cvm", "cvsd", "nzero", "index_min", "index_1se")


def fields(result: Any, names: tuple[str, ...]) -> Record:
    return {name: getattr(result, name) for name in names}


def write_fit(fit: GlmnetFit) -> Record:
    origin, path, refits = parts_of(fit)
    known, lost = restore.known_and_lost(origin)
    return {
        "family": write_family(fit),
        "options": {name: known[name] for name in _OPTIONS},
        "unknown_options": lost,
        "needed_to_refit": origin.row_arguments,
        "shape": origin.shape,
        "feature_names": labels.write_names(origin.names),
        "classnames": labels.write_labels(origin.labels),
        "columns": path.models.columns,
        "path": _write_path(path),
        "relaxed": refits and {"points": refits.points, "path": _write_path(refits.path)},
    }


def _write_path(path: Path) -> Record:
    summary = fields(path, ("lambda_", "dev_ratio", "df", "nulldev", "npasses", "jerr"))
    return {**summary, "a0": path.models.intercepts, "beta": path.models.coefficients}


def read_fit(saved: Record) -> GlmnetFit:
    def path(part: Record) -> Path:
        summary = (part[name] for name in ("dev_ratio", "df", "nulldev", "npasses", "jerr"))
        return Path(part["lambda_"], Models(saved["columns"], part["a0"], part["beta"]), *summary)

    relaxed = saved["relaxed"]
    refits = relaxed and Refits(path(relaxed["path"]), relaxed["points"])
    return restore.restored_fit(_read_origin(saved), path(saved["path"]), refits)


def _read_origin(saved: Record) -> Origin:
    options = {name: saved["options"].get(name) for name in _OPTIONS}  # None gives the default
    # Each is whole or absent, so a stated width cannot make us allocate.
    for name in in_scope("columns"):
        if options[name] is not None and np.shape(options[name]) != (saved["shape"][1],):
            raise ValueError(f"{name} does not fit the number of columns")
    return restore.restored_origin(
        {**options, "family": read_family(saved["family"])},
        tuple(saved["unknown_options"]),
        tuple(saved["needed_to_refit"]),
        saved["shape"],
        labels.read_names(saved["feature_names"]),
        labels.read_labels(saved["classnames"]),
    )


def write_curve(curve: CvCurve) -> Record:
    return fields(curve, _CURVE)


def read_curve(saved: Record) -> CvCurve:
    return restore.restored_curve(*(saved[name] for name in _CURVE))


def write_cv(cv: CvFit) -> Record:
    return {**write_scores(cv), "glmnet_fit": write_fit(cv.glmnet_fit)}


def read_cv(saved: Record) -> CvFit:
    return read_scores(saved, read_fit(saved["glmnet_fit"]))


def write_scores(cv: CvFit) -> Record:
    """All but the path, which several cross-validations may share."""
    held_out, relaxed = cv.fit_preval, cv.relaxed
    if isinstance(held_out, dict):
        held_out = [{"gamma": gamma, "link": link} for gamma, link in held_out.items()]
    saved = {
        **write_curve(cv),
        **fields(cv, ("type_measure", "name")),
        "foldid": labels.write_labels(cv.foldid),
        "fit_preval": held_out,
        "relaxed": None,
    }
    if relaxed is not None:
        curves = [{"gamma": key, **write_curve(each)} for key, each in relaxed.statlist.items()]
        chosen = fields(relaxed, ("gamma_min", "gamma_1se", "index_min", "index_1se"))
        saved["relaxed"] = {**chosen, "statlist": curves}
    return saved


def read_scores(saved: Record, fit: GlmnetFit) -> CvFit:
    held_out, relaxed = saved["fit_preval"], saved["relaxed"]
    if isinstance(held_out, list):
        held_out = {each["gamma"]: each["link"] for each in held_out}
    if relaxed is not None:
        relaxed = restore.restored_relaxed_cv(
            {each["gamma"]: read_curve(each) for each in relaxed["statlist"]},
            (relaxed["gamma_min"], relaxed["gamma_1se"]),
            (relaxed["index_min"], relaxed["index_1se"]),
        )
    return CvFit(
        **vars(read_curve(saved)),
        glmnet_fit=fit,
        type_measure=scalars.choice(
            saved["type_measure"], "type_measure", parts_of(fit).origin.likelihood.measures()
        ),
        name=saved["name"],
        foldid=labels.read_labels(saved["foldid"]),
        fit_preval=held_out,
        relaxed=relaxed,
    )


def write_enpath(result: EnpathResult) -> Record:
    return fields(result, ("lambda_", "a0", "beta", "cvm", "cvsd", "lmin", "l1se"))


def read_enpath(saved: Record) -> EnpathResult:
    lambda_ = restore.numbers(saved["lambda_"], "lambda_")
    shapes = {"cvm": (None,), "cvsd": (None,), "lmin": (), "l1se": ()}
    choices: list[Any] = []
    if saved["cvm"] is not None:
        choices = [restore.numbers(saved[name], name, shape) for name, shape in shapes.items()]
        choices[2:] = map(float, choices[2:])
    return EnpathResult(
        lambda_,
        restore.numbers(saved["a0"], "a0", lambda_.shape),
        restore.numbers(saved["beta"], "beta", (None, len(lambda_))),
        *choices,
    )
