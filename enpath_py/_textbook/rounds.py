"""Rounds of the core's coordinate descent, until the certificate holds or the sweeps run out."""

from typing import NamedTuple

import numpy as np

from .._core.blas import one_blas_thread
from .._core.design import Design
from .._core.fit import CoreProblem, fit_path
from .._inputs.matrix import Matrix
from .._support.threads import Work
from .._support.types import Floats
from .certificate import Certificate, Criterion
from .newton import MOST_NONZERO, newton_steps

_ROUND = 50  # sweeps, after which the gap is checked and the variables are screened afresh
_NEAR_ENTRY = 0.7  # a variable whose pull is below this share of the lasso term sits a round out
_LEAST_THRESH = 1e-34


class Settings(NamedTuple):
    penalty: float
    l1_ratio: float
    tolerance: float
    max_iterations: int
    intercept: str

    def criterion(self, x: Matrix, y: Floats, counts: Floats | None = None) -> Criterion:
        return Criterion(
            x.values,
            y,
            counts,
            penalty=self.penalty,
            l1_ratio=self.l1_ratio,
            centre_x=self.intercept == "joint",
            tolerance=self.tolerance,
        )


class Solution(NamedTuple):
    coef: Floats
    certificate: Certificate
    sweeps: int


def solve(x: Matrix, y: Floats, counts: Floats | None, settings: Settings, work: Work) -> Solution:
    """A certified solution, or a ValueError. Row i appears `counts[i]` times."""
    criterion = settings.criterion(x, y, counts)
    design = Design.open(
        x,
        work,
        weights=counts,
        centring="yes" if criterion.centre_x else "no",
        standardize=False,
        targets=criterion.y_centred[None],
        keep_constant=True,
    )
    try:
        solution = _descend(design, criterion, settings, work)
    except ValueError:
        # The core refuses a constant y, or an x of constant columns. Zeros are then the answer.
        zeros = np.zeros(x.shape[1])
        solution = Solution(zeros, criterion.certify(zeros), 0)
        if not solution.certificate.holds:
            raise
    certificate = solution.certificate
    if not certificate.holds:
        raise ValueError(
            f"ElasticNet did not converge: after {solution.sweeps} iterations the duality gap is "
            f"{certificate.gap:.3g}, and at most {certificate.allowed_gap:.3g} is accepted; "
            "raise max_iterations, tolerance or penalty, or put the columns of x on one scale"
        )
    return solution


def _descend(design: Design, criterion: Criterion, settings: Settings, work: Work) -> Solution:
    width = design.x.shape[1]
    problem = CoreProblem("mgaussian", intercept=criterion.centre_x)
    # The core bounds each squared step. The gap is about proportional to the steps themselves or,
    # in ridge, to the sum of their squares over the penalty.
    tolerance, is_ridge = min(settings.tolerance, 1), criterion.lasso == 0 < criterion.ridge
    ridge_thresh = tolerance * min(100 * settings.penalty, 10) / width
    thresh = ridge_thresh if is_ridge else tolerance**2 / 4
    sweeps, leapt_at = 0, _ROUND
    while True:
        allowance = min(settings.max_iterations - sweeps, _ROUND)
        core_settings = {
            "alpha": settings.l1_ratio,
            "nlambda": 1,
            "lambda": np.array([settings.penalty]),
            "thresh": max(thresh, _LEAST_THRESH),
            "maxit": allowance - 1,  # the core stops once it has made more
            "pmax": width,
            "covariance": sweeps > 0,  # later rounds are screened here
            "checks_early": True,
            "keep_unfinished": True,
        }
        path = fit_path(design, problem, core_settings, work)
        sweeps += path.npasses
        coef = path.models.over_all(width)[0, 0]
        certificate = criterion.certify(coef)
        stalled = thresh < _LEAST_THRESH and np.array_equal(coef, problem.start)  # type: ignore[arg-type]
        if certificate.holds or stalled or sweeps >= settings.max_iterations:
            return Solution(coef, certificate, sweeps)
        if path.jerr == 0:
            thresh *= max(1e-8, (certificate.allowed_gap / certificate.gap) ** 2 / 4)
        used = np.flatnonzero(coef)
        # Newton steps cost about a sweep for each column, so descent gets as many first.
        if 0 < len(used) <= MOST_NONZERO and sweeps - leapt_at >= max(_ROUND, len(used)):
            with one_blas_thread:
                hessian, pull = criterion.hessian(used), certificate.pull[used]
                coef[used] = newton_steps(hessian, pull, criterion.lasso, coef[used])
            certificate, leapt_at = criterion.certify(coef), sweeps
        problem.start = coef
        problem.excluded = (coef == 0) & (np.abs(certificate.pull) < _NEAR_ENTRY * criterion.lasso)
