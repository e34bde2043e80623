"""The questions that `answers` in rds/fits.R puts to R, put to one of our results."""

import numpy as np

import enpath_py as ep

FITS = [
    *("gaussian", "literal", "variables", "single", "binomial", "logical", "poisson"),
    *("multinomial", "grouped", "mgaussian", "cox", "relaxed", "relaxed_multinomial"),
    *("probit", "negative_binomial", "power", "own", "cv_gaussian", "cv_binomial"),
    *("cv_multinomial", "cv_mgaussian", "cv_cox", "cv_gamma", "cv_relaxed"),
]


def assert_answers(result, said, x, offset):
    assert said
    is_cv = isinstance(result, ep.CvFit)
    options = {"s": "lambda.min" if is_cv else [0.2, 0.03]}
    if not is_cv and result.relaxed is not None:
        options["gamma"] = 0.3
    if not is_cv and result.offset:
        options["newoffset"] = offset[:3]
    for question, wanted in said.items():
        asked = {"s": "lambda.1se"} if question == "simplest" else {"type": question}
        answer = result.predict(x[:3], **options | asked)
        parts = answer.values() if isinstance(answer, dict) else [answer]
        got = np.concatenate([np.asarray(part).ravel(order="F") for part in parts])
        np.testing.assert_allclose(got, wanted, rtol=1e-12, atol=1e-13, err_msg=question)
