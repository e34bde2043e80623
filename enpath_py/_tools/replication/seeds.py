"""`repeat_cv`."""

import os
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._api.cross_validation import fit_whole, gather, read_folds, split_arguments
from ..._api.watching import watched
from ..._fitting.arguments import CvKeywords
from ..._fitting.cv.folds import Folds, random_folds
from ..._fitting.cv.run import FoldResult, Plan, Setting, Shared, map_shared, run_folds
from ..._fitting.options import wants_progress
from ..._inputs.arrays import refuse_dask
from ..._support import scalars, tables
from ..._support.read_only import ReadOnlyArrays
from ..._support.threads import Work
from ..._support.types import Floats, Ints
from ...cv_fit import RULES, Choice, CvFit
from ...fit import GlmnetFit, parts_of
from ...r.stream import SampleKind, Stream, stream_for
from ._choices import choice_table

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack

MOST_SEEDS = 100_000
_LARGEST_SEED = 2**31 - 1
_PRINTED_VARIABLES = 20


@dataclass(eq=False, repr=False)
class RepeatedCv(ReadOnlyArrays):
    """One cross-validation for each seed, as `repeat_cv` returns them.

    Attributes
    ----------
    seeds : ndarray
    fits : list of CvFit
        In the order of `seeds`. They share one `glmnet_fit`. `result[seed]` looks one up.
    """

    seeds: Ints
    fits: list[CvFit]

    def __getitem__(self, seed: int) -> CvFit:
        return dict(zip(self.seeds.tolist(), self.fits, strict=True))[seed]

    __iter__ = None  # or Python would iterate by trying the seeds 0, 1, ...

    @property
    def glmnet_fit(self) -> GlmnetFit:
        """The path on all the rows."""
        return self.fits[0].glmnet_fit

    @property
    def lambda_min(self) -> Floats:
        """For each seed. With `relax=True`, the choice over all values of gamma."""
        return np.array([Choice.of(cv, "min").lambda_ for cv in self.fits])

    @property
    def lambda_1se(self) -> Floats:
        """For each seed. With `relax=True`, the choice over all values of gamma."""
        return np.array([Choice.of(cv, "1se").lambda_ for cv in self.fits])

    @property
    def frequency(self) -> "pd.DataFrame":
        """For each variable, the share of seeds that select it at `lambda_min` and `lambda_1se`.

        With several classes or responses, a variable is selected if it is in any of their models.
        """
        import pandas as pd

        fit, shares = self.glmnet_fit, {}
        for rule in RULES:
            choices = [Choice.of(cv, rule) for cv in self.fits]
            counts = np.zeros(fit.dim[0])
            for gamma in {choice.gamma for choice in choices}:
                models = parts_of(fit).models(gamma=gamma)
                chosen = [curve.lambda_[at] for curve, at, its in choices if its == gamma]
                points = np.searchsorted(-fit.lambda_, np.negative(chosen))
                times = np.bincount(points, minlength=len(fit.lambda_))
                counts[models.columns] += times @ (models.coefficients != 0).any(axis=0)
            shares[f"lambda_{rule}"] = counts / len(choices)
        return pd.DataFrame(shares, pd.Index(fit.feature_names, tupleize_cols=False))

    def to_frame(self) -> "pd.DataFrame":
        """For each seed: the penalty, measure, standard error and model size at both choices."""
        import pandas as pd

        return choice_table(self.fits, pd.Index(self.seeds, name="seed"))

    def spread(self) -> "pd.DataFrame":
        """The quartiles and extremes, over the seeds, of each column of `to_frame`."""
        quartiles = self.to_frame().quantile([0, 0.25, 0.5, 0.75, 1])
        return quartiles.set_axis(["min", "25%", "median", "75%", "max"]).T

    def plot(self, **options: Any) -> Any:
        """The spread and the frequencies. See `enpath_py.plots.plot_repeated_cv`."""
        from ...plots import plot_repeated_cv

        return plot_repeated_cv(self, **options)

    def save(self, path: "str | os.PathLike[str]") -> None:
        """Write a file that `enpath_py.load` reads."""
        from ..._exchange.saving import save

        save(self, path)

    def _selected(self) -> "pd.DataFrame":
        """The frequencies of the variables that any seed selects, highest first."""
        frequency = self.frequency
        ever = frequency[frequency.any(axis=1).to_numpy()]
        return ever.sort_values(["lambda_1se", "lambda_min"], ascending=False, kind="stable")

    def _title(self) -> str:
        return f"{self.fits[0].name}, over {len(self.seeds)} seed(s)"

    def _repr_html_(self) -> str:
        spread = tables.html_table(self.spread(), self._title())
        return spread + tables.html_table(self._selected(), "Share of seeds that select")

    def __str__(self) -> str:
        selected = self._selected()
        text = f"{self._title()}\n\n{self.spread().to_string(float_format='{:.4g}'.format)}\n\n"
        if selected.empty:
            return text + "No seed selects any variable."
        shown = selected.head(_PRINTED_VARIABLES).to_string(float_format="{:.3g}".format)
        hidden = len(selected) - _PRINTED_VARIABLES
        more = f"\n... and {hidden} more, in .frequency" if hidden > 0 else ""
        return f"{text}Share of seeds that select\n\n{shown}{more}"

    def __repr__(self) -> str:
        return f"RepeatedCv: {parts_of(self.glmnet_fit).origin.likelihood.title}\n\n{self}"


@watched
def repeat_cv(
    x: Any,
    y: Any,
    family: Any = "gaussian",
    *,
    seeds: Any = 100,
    executor: Any = None,
    **arguments: "Unpack[CvKeywords]",
) -> RepeatedCv:
    """Cross-validate with many seeds, to see how much the choices owe to the folds.

    Each seed gives what R's `cv.glmnet` gives after `set.seed(seed)`, under the sampler in
    force or `sample_kind`. The shared stream of `enpath_py.r` is left alone.

    Parameters
    ----------
    x, y, family, **arguments
        As for `cv_glmnet`, but for `foldid` and `seed`.
    seeds : int or sequence of int
        The seeds. A number n stands for 1, ..., n. There can be up to 100,000.
    executor : Dask Client or concurrent.futures.Executor, optional
        Runs the seeds, with the same results.

    Returns
    -------
    RepeatedCv

    Examples
    --------
    >>> import enpath_py as ep
    >>> ep.r.set_seed(1)
    >>> x = ep.r.rnorm(500).reshape(5, 100).T
    >>> y = x[:, 0] + ep.r.rnorm(100)
    >>> repeats = ep.repeat_cv(x, y, seeds=20)
    >>> float(repeats.frequency.loc["V1", "lambda_1se"])
    1.0
    >>> repeats[7].lambda_min == ep.cv_glmnet(x, y, seed=7).lambda_min
    True
    """
    given, own = split_arguments(
        {**arguments, "family": family, "executor": executor}, "repeat_cv", "seeds"
    )
    for name, value in (("foldid", own["foldid"]), ("seed", own["seed"])):
        if value is not None:
            raise TypeError(f"repeat_cv draws folds for each of its seeds=, so it takes no {name}")
    chosen = _read_seeds(seeds)
    refuse_dask(x, "x")
    problem, _, plan = read_folds(x, y, given, own | {"seed": chosen[0]})
    kind = stream_for(chosen[0], own["sample_kind"]).sample_kind
    with Work(given["n_jobs"], wants_progress(given)) as work:
        work.progress.expect(len(chosen), "seed")
        shared = problem, problem.open_design(work)
        (fit,) = fit_whole(shared, [problem.options.alpha], work)
        setting = Setting.of(problem.options.alpha, parts_of(fit).path)
        task = partial(_run_seed, setting, own["nfolds"], kind, plan)
        runs = map_shared(executor, task, shared, chosen, work)
    return RepeatedCv(np.array(chosen), [gather(fit, folds, plan, each) for folds, each in runs])


def _read_seeds(seeds: Any) -> list[int]:
    if not np.iterable(seeds):
        return list(range(1, 1 + scalars.count(seeds, "seeds", 1, MOST_SEEDS)))
    chosen = [
        scalars.count(seed, "each seed", -_LARGEST_SEED, _LARGEST_SEED)
        for seed, _ in zip(seeds, range(MOST_SEEDS + 1), strict=False)
    ]
    if not 1 <= len(chosen) <= MOST_SEEDS:
        raise ValueError(f"seeds must hold from 1 to {MOST_SEEDS:,} seeds")
    seed, times = Counter(chosen).most_common(1)[0]
    if times > 1:
        raise ValueError(f"seeds has {seed} more than once, which would count its folds twice")
    return chosen


def _run_seed(
    setting: Setting,
    nfolds: int,
    kind: SampleKind,
    plan: Plan,
    shared: Shared,
    seed: int,
    work: Work,
) -> tuple[Folds, tuple[FoldResult, ...]]:
    folds = random_folds(nfolds, shared[0].x.shape[0], Stream(seed, kind))
    try:
        return folds, run_folds(shared, [setting], folds, plan, work)[0]
    except ValueError as error:
        raise ValueError(f"for seed {seed}, {error}") from error
