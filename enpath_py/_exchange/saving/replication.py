"""The saved fields of `repeat_cv` and `cv_alpha`. docs/saving.md promises these names."""

from typing import Any

from ..._tools.replication import AlphaCv, RepeatedCv
from ..restore import numbers, whole_numbers
from .paths import Record, read_cv, read_fit, read_scores, write_cv, write_fit, write_scores


def write_repeated(result: RepeatedCv) -> Record:
    return {
        "seeds": result.seeds,
        "glmnet_fit": write_fit(result.glmnet_fit),
        "fits": [write_scores(cv) for cv in result.fits],
    }


def read_repeated(saved: Record) -> RepeatedCv:
    shared = read_fit(saved["glmnet_fit"])
    fits = [read_scores(each, shared) for each in saved["fits"]]
    return RepeatedCv(whole_numbers(saved["seeds"], "seeds", _one_each(fits)), fits)


def write_alphas(result: AlphaCv) -> Record:
    return {"alphas": result.alphas, "fits": [write_cv(cv) for cv in result.fits]}


def read_alphas(saved: Record) -> AlphaCv:
    fits = [read_cv(each) for each in saved["fits"]]
    return AlphaCv(numbers(saved["alphas"], "alphas", _one_each(fits)), fits)


def _one_each(fits: list[Any]) -> tuple[int]:
    if not fits:
        raise ValueError("it has no fits")
    return (len(fits),)
