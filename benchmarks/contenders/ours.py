"""enpath_py, from the user's call to the finished result."""

import subprocess
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import enpath_py as ep

from ..calls import CALLS, Scope
from ..exchange import Arrays
from ..job import Job, Timed


def prepare(job: Job) -> Timed:
    arguments = dict(job.arguments)
    family = arguments["family"]
    if isinstance(family, dict):
        arguments["family"] = getattr(ep.families, family["name"])(link=family["link"])
    elif family == "cox":
        arguments["reference"] = "5.0"
    if job.threads is not None:
        arguments["n_jobs"] = job.threads
    x = job.x
    if job.data == "DataFrame":
        x = pd.DataFrame(x).add_prefix("x")
    elif job.data == "column-major":
        x = np.asfortranarray(x)
    return _TASKS[job.task](job._replace(x=x, arguments=arguments))


def _fit(job: Job) -> Any:
    return ep.glmnet(job.x, job.y, **job.arguments)


def _path_fields(fit: Any) -> Arrays:
    blocks = fit.beta.values() if isinstance(fit.beta, dict) else [fit.beta]
    fields = {
        "lambda": fit.lambda_,
        "npasses": fit.npasses,
        "beta": np.vstack([block.toarray() for block in blocks]),
        "dev.ratio": fit.dev_ratio,
    }
    return fields if fit.a0 is None else {**fields, "a0": fit.a0}


def _path(job: Job) -> Timed:
    def call() -> Any:
        fit = _fit(job)
        return fit, fit.beta  # so that work left until first use is on the clock

    return Timed(call, lambda result: _path_fields(result[0]))


def _relax(job: Job) -> Timed:
    def fields(result: Any) -> Arrays:
        fit = result[0]
        return {**_path_fields(fit), "relaxed": fit.coef(s=fit.lambda_, gamma=0)}

    return _path(job)._replace(fields=fields)


def _cv(job: Job) -> Timed:
    def call() -> Any:
        cv = ep.cv_glmnet(job.x, job.y, **job.arguments)
        return cv, cv.glmnet_fit.beta

    def fields(result: Any) -> Arrays:
        cv = result[0]
        choices = {"lambda.min": cv.lambda_min, "lambda.1se": cv.lambda_1se}
        return {**_path_fields(cv.glmnet_fit), "cvm": cv.cvm, "cvsd": cv.cvsd, **choices}

    return Timed(call, fields)


def _enpath(job: Job) -> Timed:
    family, fold = job.arguments["family"], job.arguments.get("foldid")
    names = {"lambda": "lambda_", "a0": "a0", "beta": "beta"}
    if fold is not None:
        names |= {"cvm": "cvm", "cvsd": "cvsd", "lambda.min": "lmin", "lambda.1se": "l1se"}
    return Timed(
        lambda: ep.enpath(job.x, job.y, fam=family, alpha=job.arguments["alpha"], fold=fold),
        lambda path: {field: getattr(path, name) for field, name in names.items()},
    )


def _call(job: Job) -> Timed:
    call, scope = CALLS[job.options["name"]], Scope(job)
    return Timed(lambda: call.python(scope), lambda value: {"value": value} if call.checked else {})


def _search(job: Job) -> Timed:
    search = getattr(ep, job.task)
    return Timed(lambda: search(job.x, job.y, **job.options, **job.arguments), lambda _: {})


def _import(job: Job) -> Timed:
    command = [sys.executable, "-c", "import enpath_py"]
    return Timed(lambda: subprocess.run(command, check=True), lambda _: {})


_TASKS: dict[str, Callable[[Job], Timed]] = {
    "path": _path,
    "relax": _relax,
    "cv": _cv,
    "enpath": _enpath,
    "enpath_cv": _enpath,
    "call": _call,
    "repeat_cv": _search,
    "cv_alpha": _search,
    "import": _import,
}
