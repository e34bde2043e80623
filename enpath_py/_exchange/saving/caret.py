"""The saved fields of `caret.train`. docs/saving.md promises these names."""

from typing import Any

import numpy as np

from ..._support import scalars
from ...caret import Train
from ...caret.model import Table
from ...caret.predictors import Predictors
from ...caret.preprocess import PreProcess
from ...caret.resamples import Resample
from ...r.formula.encoding import Encoding
from ..restore import numbers, whole_numbers
from . import labels
from .paths import Record, fields, read_fit, write_fit

_LEARNT = ("mean", "std", "median")


def write_train(model: Train) -> Record:
    predictors, learnt = model._predictors, model.pre_process
    return {
        "glmnet_fit": write_fit(model.glmnet_fit),
        **fields(model, ("metric", "maximize", "resampling")),
        "alpha": model._alpha,
        "lambda_": model._lambda,
        "classifies": model._classifies,
        "selection": model._selection,
        "data_shape": model._data_shape,
        "names": labels.write_names(predictors.names),
        "width": predictors.width,
        "encoding": predictors.encoding and _as_pairs(predictors.encoding.state()),
        "pre_process": learnt and fields(learnt, ("steps", "kept", *_LEARNT)),
        "obstacle": predictors.obstacle,
        "resamples": _write_resamples(model._resamples),
        "results": _write_table(model._results),
        "resample": model._resample and _write_table(model._resample),
        "pred": model._pred and _write_table(model._pred),
        "fitted": model._fitted,
    }


def read_train(saved: Record) -> Train:
    fit, learnt, encoding = read_fit(saved["glmnet_fit"]), saved["pre_process"], saved["encoding"]
    predictors = Predictors(
        labels.read_names(saved["names"]),
        scalars.count(saved["width"], "width"),
        encoding and Encoding.stored(**_from_pairs(encoding)),
        learnt and _read_pre_process(learnt),
        saved["obstacle"],
    )
    fitted = saved["fitted"]
    return Train(
        fit,
        str(saved["metric"]),
        scalars.flag(saved["maximize"], "maximize"),
        str(saved["resampling"]),
        scalars.number(saved["alpha"], "alpha", 0, 1),
        scalars.number(saved["lambda_"], "lambda_"),
        scalars.flag(saved["classifies"], "classifies"),
        predictors,
        tuple(whole_numbers(saved["data_shape"], "data_shape", (2,)).tolist()),
        str(saved["selection"]),
        _read_resamples(saved["resamples"]),
        _read_table(saved["results"]),
        saved["resample"] and _read_table(saved["resample"]),
        saved["pred"] and _read_table(saved["pred"]),
        None if fitted is None else numbers(fitted, "fitted", (fit.nobs, len(fit.dfmat))),
    )


def _as_pairs(value: Any) -> Any:
    """Users' names cannot be keys, since the archive gives some keys a meaning."""
    if isinstance(value, dict):
        return {"pairs": [[key, _as_pairs(item)] for key, item in value.items()]}
    return value


def _from_pairs(saved: Any) -> Any:
    if isinstance(saved, dict):
        return {key: _from_pairs(item) for key, item in saved["pairs"]}
    return saved


def _read_pre_process(saved: Record) -> PreProcess:
    kept = np.asarray(saved["kept"], dtype=bool).ravel()
    shape = (int(kept.sum()),)
    parts = (None if saved[name] is None else numbers(saved[name], name, shape) for name in _LEARNT)
    return PreProcess(tuple(map(str, saved["steps"])), kept, *parts)


def _write_resamples(resamples: list[Resample]) -> Record:
    """Two arrays in all, since LOOCV has a resample for each row."""
    lists = [rows for each in resamples for rows in (each.fitted, each.scored)]
    return {
        "names": [each.name for each in resamples],
        "lengths": np.array([-1 if rows is None else len(rows) for rows in lists], np.int64),
        "rows": np.concatenate([[], *(rows for rows in lists if rows is not None)]).astype("i4"),
    }


def _read_resamples(saved: Record) -> list[Resample]:
    lengths = whole_numbers(saved["lengths"], "lengths", (2 * len(saved["names"]),))
    rows = whole_numbers(saved["rows"], "rows", (int(lengths.clip(0).sum()),))
    parts = np.split(rows, lengths.clip(0).cumsum())
    lists = [None if length < 0 else part for length, part in zip(lengths, parts, strict=False)]
    return list(map(Resample, saved["names"], lists[::2], lists[1::2]))


def _write_table(table: Table) -> list[Record]:
    return [
        {"name": labels.write_label(name), "values": labels.write_labels(values)}
        for name, values in table.items()
    ]


def _read_table(saved: list[Record]) -> Table:
    table = {labels.read_label(each["name"]): labels.read_labels(each["values"]) for each in saved}
    if len({values.shape for values in table.values()}) != 1:
        raise ValueError("the columns of a table differ in length")
    return table
