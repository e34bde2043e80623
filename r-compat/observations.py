"""All that is compared for one case: the fields of the fit, and its answers to `queries.R`."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from cases import Case

from enpath_py._exchange.bridge.arguments import RCall, RError
from enpath_py._exchange.bridge.comparison import without_known_faults
from enpath_py._exchange.bridge.fields import Difference, Fields, differences, our_fields, r_fields
from enpath_py._exchange.bridge.session import r_function
from enpath_py._exchange.bridge.values import call, from_r_value

_QUERIES = Path(__file__).with_name("queries.R").read_text()
_ANSWER = "function(queries, ...) tryCatch(queries(...), error = conditionMessage)"
_NEW_ROWS = 4
_ASKED_AGAIN = ("penalty.factor", "lower.limits", "upper.limits")
_COUNTS = ("df", "nzero", "nonzero", "class")


def _penalties(lambda_: Any) -> Any:
    """Above the path, at two places between its points, and below it."""
    high, low = lambda_[0], lambda_[-1]
    return np.array([2 * high, high**0.63 * low**0.37, high**0.18 * low**0.82, low / 2])


def _new_rows(case: Case) -> tuple[Any, Any]:
    offset = case.arguments.get("offset")
    return case.x[:_NEW_ROWS], None if offset is None else offset[:_NEW_ROWS]


def _as_fields(answers: dict[str, Any]) -> Fields:
    """Text stays text, and anything else becomes one column of numbers."""
    return {
        name: value if isinstance(value, str) else np.reshape(value, (-1, 1)).astype(float)
        for name, value in answers.items()
    }


def _stacked(value: Any) -> Any:
    return np.concatenate(list(value.values())) if isinstance(value, dict) else np.asarray(value)


def observe(case: Case, result: Any) -> Fields:
    fit = result.glmnet_fit if case.cv else result
    s, (newx, newoffset) = _penalties(fit.lambda_), _new_rows(case)
    answers = {
        "df": fit.df,
        "coef": _stacked(fit.coef(s)),
        "link": fit.predict(newx, s, newoffset=newoffset),
        "response": fit.predict(newx, s, "response", newoffset=newoffset),
        "printed": str(fit),
        "deviance": fit.deviance(),
        "nonzero": _stacked(fit.predict(s=s[1], type="nonzero")) + 1,
    }
    if case.family in ("binomial", "multinomial"):
        labels = fit.predict(newx, s[1:3], "class", newoffset=newoffset)
        answers["class"] = [fit.classnames.index(label) for label in labels.ravel(order="F")]
    if fit.relaxed is not None:
        answers["unpenalised"] = _stacked(fit.coef(s, gamma=0))
        answers["blended"] = fit.predict(newx, s, gamma=0.3, newoffset=newoffset)
    if case.exact:
        rows = {name: case.arguments.get(name) for name in ("weights", "offset", "strata")}
        answers["exact"] = _stacked(fit.coef(s[1:], exact=True, x=case.x, y=case.y, **rows))
    if case.cv:
        answers |= {"name": result.name, "nzero": result.nzero, "cv_printed": str(result)}
        answers["cv_coef"] = _stacked(result.coef("lambda.min"))
        answers["cv_link"] = result.predict(newx, newoffset=newoffset)
    return our_fields(result) | _as_fields(answers)


def observe_r(case: Case, r_call: RCall, value: Any) -> Fields:
    """Leaves out what R is known to misreport; tests/test_oddities.py covers that."""
    fields = r_fields(value)
    if fields["points"] < 3 and "lambda" not in r_call.options:
        return fields
    data = None
    if case.exact:
        data = {name: item for name, item in r_call.over_rows.items() if name != "foldid"}
        data |= {name: r_call.options[name] for name in _ASKED_AGAIN if name in r_call.options}
    s = _penalties(fields["lambda"][0])
    answers = from_r_value(call(_ANSWER, r_function(_QUERIES), value, *_new_rows(case), s, data))
    if not isinstance(answers, dict):
        raise RError(answers[0])
    texts = {name: item[0] for name, item in answers.items() if item.dtype == object}
    return fields | _as_fields(answers | texts)


def mismatches(case: Case, ours: Fields, theirs: Fields) -> dict[str, Difference]:
    theirs, _ = without_known_faults(theirs, ours, case.arguments)
    exact = [name for name, field in theirs.items() if isinstance(field, str) or name in _COUNTS]
    found = differences({name: ours[name] for name in ours if name not in exact}, theirs, case.x)
    for name in exact:
        if name in ours and not np.array_equal(ours[name], theirs[name]):
            found[name] = Difference(math.inf, math.inf)
    return {name: each for name, each in found.items() if not each.agrees}
