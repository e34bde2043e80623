"""All that is compared for one case: the fields of the fit, and its answers to `queries.R`."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from cases import Case

import enpath_py as ep
from enpath_py._exchange.bridge.arguments import RCall
from enpath_py._exchange.parity.fields import Fields, fields_of, r_fields

_NEW_ROWS = 4
_ALONG_THE_PATH = ("df", "deviance", "nzero")


class Observed(NamedTuple):
    fields: Fields
    warned: list[str]


def observe_r(r: Any, case: Case, s: Any = None, order: Any = None) -> Observed:
    """`r` is an Rscript. By default R chooses the penalties `s` to ask at, from its own path."""
    r_call = RCall.of(case.x, case.y, case.cv, **case.arguments, **case.seeding)
    r_call = r_call if order is None else r_call.reordered(order)
    answer = r.ask(call=vars(r_call), s=None if s is None else s.ravel(), exact=case.exact)
    asked = {
        name: str(value[0]) if value.dtype.kind == "U" else value
        for name, value in (answer["asked"] or {}).items()
    }
    fields = r_fields(answer["value"]) | _as_fields(asked) | {"stream": answer["stream"][0]}
    return Observed(fields, answer["warned"].tolist())


def observe(case: Case, s: Any = None, **changes: Any) -> Observed:
    """Ours, asked at R's penalties `s`. Without any, only the fit is observed."""
    with seeded(case), warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        result = case.fit(**changes)
        fields = fields_of(result) | {"stream": ep.r.runif(1)[0]}
        said = [str(each.message) for each in warned]
        if s is not None:
            fields |= _as_fields(_answers(case, result, s.ravel()))
    return Observed(fields, said)


@contextmanager
def seeded(case: Case) -> Iterator[None]:
    before = ep.r.get_state()
    ep.r.set_seed(**case.seeding)
    try:
        yield
    finally:
        ep.r.set_state(before)


def _answers(case: Case, result: Any, s: Any) -> dict[str, Any]:
    fit, offset = result.glmnet_fit if case.cv else result, case.arguments.get("offset")
    new = {"newx": case.x[:_NEW_ROWS], "newoffset": None if offset is None else offset[:_NEW_ROWS]}
    sets = fit.predict(s=s[1], type="nonzero")
    sets = sets.values() if isinstance(sets, dict) else [sets]
    answers = {
        "df": fit.df,
        "coef": stacked(fit.coef(s[:3])),
        "beyond": stacked(fit.coef(s[3])),
        "link": fit.predict(s=s[:3], **new),
        "response": fit.predict(s=s[:3], type="response", **new),
        "printed": str(fit),
        "deviance": fit.deviance(),
        "nonzero": np.transpose([np.isin(np.arange(fit.dim[0]), each) for each in sets]),
    }
    if case.family in ("binomial", "multinomial"):
        labels = fit.predict(s=s[1:3], type="class", **new)
        answers["class"] = [fit.classnames.index(label) for label in labels.ravel(order="F")]
    if fit.relaxed is not None:
        answers["unpenalised"] = stacked(fit.coef(s[:3], gamma=0))
        answers["blended"] = fit.predict(s=s[:3], gamma=0.3, **new)
    if case.exact:
        rows = {name: case.arguments.get(name) for name in ("weights", "offset", "strata")}
        answers["exact"] = stacked(fit.coef(s[1:], exact=True, x=case.x, y=case.y, **rows))
    if case.cv:
        answers |= {"name": result.name, "nzero": result.nzero, "cv_printed": str(result)}
        answers["cv_coef"] = stacked(result.coef("lambda.min"))
        answers["cv_link"] = result.predict(**new)
    return answers


def stacked(value: Any) -> Any:
    return np.concatenate(list(value.values())) if isinstance(value, dict) else np.asarray(value)


def _as_fields(answers: dict[str, Any]) -> Fields:
    """Text stays text. Numbers become one column, or one row if they lie along the path."""
    return {
        name: value
        if isinstance(value, str)
        else np.reshape(value, (1, -1) if name in _ALONG_THE_PATH else (-1, 1)).astype(float)
        for name, value in answers.items()
    }
