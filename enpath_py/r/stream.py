"""R's random stream: Mersenne-Twister, with normal draws by inversion."""

import math
import os
import sys
from collections.abc import Callable
from numbers import Real
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._core.random import Generator
from .._inputs.arrays import as_pandas
from ._arguments import draw_count, finite_vector, flag, numbers, recycled, require_all, truncated
from ._state import SampleKind as SampleKind
from ._state import (
    read_sample_kind,
    read_state,
    require_default_generators,
    write_state,
)

_LARGEST_INTEGER = 2**31 - 1
_LARGEST_MEAN = 1e18  # its counts fit in 64 bits
_LARGEST_POPULATION = 4_500_000_000_000_000


class Stream:
    """A private random stream. Its methods are the functions of the same names in `ep.r`.

    Parameters
    ----------
    seed : int, optional
        As in R's ``set.seed``. None takes one from the operating system.
    sample_kind : {"Rejection", "Rounding"}
        "Rounding" gives the samples of R before 3.6.

    Examples
    --------
    >>> Stream(1).sample(5)
    array([1, 4, 3, 5, 2])
    """

    def __init__(self, seed: float | None = None, sample_kind: SampleKind = "Rejection") -> None:
        self.sample_kind = sample_kind
        self.set_seed(seed)

    def set_seed(
        self,
        seed: float | None,
        sample_kind: SampleKind | None = None,
        *,
        kind: str | None = None,
        normal_kind: str | None = None,
    ) -> None:
        """Restart the stream, as R's ``set.seed`` does.

        Parameters
        ----------
        seed : int or None
            Any integer that R accepts, negative too. None takes one from the operating system.
        sample_kind : {"Rejection", "Rounding"}, optional
            "Rounding" gives the samples of R before 3.6. As in R, the choice holds until it is
            given again. It starts as "Rejection".
        kind, normal_kind : str, optional
            Only R's defaults are available, "Mersenne-Twister" and "Inversion".

        Examples
        --------
        >>> from enpath_py import r
        >>> r.set_seed(1)
        >>> r.runif(1)
        array([0.26550866])
        """
        require_default_generators(kind, normal_kind)
        sampler = read_sample_kind(self.sample_kind if sample_kind is None else sample_kind)
        if seed is None:
            start = int.from_bytes(os.urandom(4), "little")
        else:
            start = truncated("seed", seed, -_LARGEST_INTEGER, _LARGEST_INTEGER)
        self._generator = Generator(start, rounding=sampler == "Rounding")
        self._seeded = seed is not None
        self.sample_kind = sampler

    def get_state(self) -> NDArray[np.int32]:
        """Where the stream stands, as the 626 integers of R's ``.Random.seed``.

        Examples
        --------
        >>> from enpath_py import r
        >>> r.set_seed(1)
        >>> r.get_state()[:3].tolist()
        [10403, 624, -169270483]
        """
        return write_state(self._generator)

    def set_state(self, random_seed: ArrayLike) -> None:
        """Carry on from where R's stream stood, as assigning to ``.Random.seed`` does.

        Parameters
        ----------
        random_seed : array_like of int
            R's ``.Random.seed``, or a result of `get_state`. It also sets `sample_kind`.
            Generators other than R's defaults are an error.

        Examples
        --------
        >>> from enpath_py import r
        >>> state = r.get_state()
        >>> first = r.runif(1)
        >>> r.set_state(state)
        >>> r.runif(1) == first
        array([ True])
        """
        self._generator = read_state(random_seed)
        self._seeded = True
        self.sample_kind = "Rounding" if self._generator.rounding else "Rejection"

    def sample(
        self,
        x: Any,
        size: float | None = None,
        replace: bool = False,
        prob: ArrayLike | None = None,
    ) -> Any:
        """Draw a sample or a permutation, as R's ``sample`` does.

        Parameters
        ----------
        x : int or sequence
            The items. A number n stands for 1, ..., n, so subtract 1 before indexing.
        size : int, optional
            How many to draw, by default as many as there are items. A fraction is dropped.
        replace : bool
            Whether an item can be drawn again.
        prob : array_like, optional
            A weight for each item. The weights need not sum to 1.

        Returns
        -------
        ndarray
            The items drawn. A pandas Series, Index or Categorical keeps its type.

        Examples
        --------
        >>> from enpath_py import r
        >>> r.set_seed(1)
        >>> r.sample(263, 4)
        array([167, 129, 187,  85])
        """
        population, pick = _population(x)
        count = population if size is None else truncated("size", size, 0)
        replace = flag("replace", replace)
        weights = None if prob is None else _weights(prob, population)
        available = population if weights is None else np.count_nonzero(weights)
        if count and not available:
            raise ValueError("x is empty, so there is nothing to sample")
        if count > available and not replace:
            items = "items of x" if weights is None else "items with a positive prob"
            raise ValueError(
                f"size is {count}, more than the {available} {items}: "
                "lower it, or pass replace=True"
            )
        return pick(self._generator.positions(population, count, replace, weights))

    def runif(self, n: ArrayLike, min: ArrayLike = 0, max: ArrayLike = 1) -> NDArray[np.float64]:
        """Draw uniform numbers, as R's ``runif`` does.

        Parameters
        ----------
        n : int
            How many. A vector stands for its length.
        min, max : float or array_like
            The limits. Vectors are recycled.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> from enpath_py import r
        >>> r.set_seed(1)
        >>> r.runif(2, max=[1, 10])
        array([0.26550866, 3.721239  ])
        """
        count = draw_count(n)
        if _is_plain(min) and _is_plain(max) and min < max:
            return min + (float(max) - min) * self._generator.uniform(count)
        low, high = recycled("min", min, count), recycled("max", max, count)
        require_all("max", high, high >= low, "be at least min")
        return _shifted_and_scaled(self._generator.uniform, low, high - low)

    def rnorm(self, n: ArrayLike, mean: ArrayLike = 0, sd: ArrayLike = 1) -> NDArray[np.float64]:
        """Draw normal numbers, as R's ``rnorm`` does.

        Parameters
        ----------
        n : int
            How many. A vector stands for its length.
        mean, sd : float or array_like
            The means and standard deviations. Vectors are recycled.

        Returns
        -------
        ndarray
            R fills a matrix by column, so reshape it with ``order="F"``.

        Examples
        --------
        >>> from enpath_py import r
        >>> r.set_seed(1)
        >>> r.rnorm(2)
        array([-0.62645381,  0.18364332])
        """
        count = draw_count(n)
        if _is_plain(mean) and _is_plain(sd) and sd > 0:
            return mean + sd * self._generator.normal(count)
        centre, spread = recycled("mean", mean, count), recycled("sd", sd, count)
        require_all("sd", spread, spread >= 0, "not be negative")
        return _shifted_and_scaled(self._generator.normal, centre, spread)

    def rexp(self, n: ArrayLike, rate: ArrayLike = 1) -> NDArray[np.float64]:
        """Draw exponential numbers, as R's ``rexp`` does.

        Parameters
        ----------
        n : int
            How many. A vector stands for its length.
        rate : float or array_like
            One over the means. A vector is recycled.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> from enpath_py import r
        >>> r.set_seed(1)
        >>> r.rexp(2)
        array([0.75518183, 1.18164278])
        """
        rates = recycled("rate", rate, draw_count(n))
        require_all("rate", rates, rates > 0, "be positive")
        return 1 / rates * self._generator.exponential(len(rates))

    def rpois(self, n: ArrayLike, lambda_: ArrayLike) -> NDArray[np.int64]:
        """Draw Poisson counts, as R's ``rpois`` does.

        Parameters
        ----------
        n : int
            How many. A vector stands for its length.
        lambda_ : float or array_like
            The means, at most 1e18. A vector is recycled.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> from enpath_py import r
        >>> r.set_seed(1)
        >>> r.rpois(5, 3)
        array([2, 2, 3, 5, 2])
        """
        means = recycled("lambda_", lambda_, draw_count(n))
        within = (means >= 0) & (means <= _LARGEST_MEAN)
        require_all("lambda_", means, within, f"lie between 0 and {_LARGEST_MEAN:g}")
        return self._generator.poisson(means)

    def rbinom(self, n: ArrayLike, size: ArrayLike, prob: ArrayLike) -> NDArray[np.int64]:
        """Draw binomial counts, as R's ``rbinom`` does.

        Parameters
        ----------
        n : int
            How many. A vector stands for its length.
        size, prob : float or array_like
            The numbers of trials (below 2**31 - 1) and the chances of success. Vectors are
            recycled.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> from enpath_py import r
        >>> r.set_seed(1)
        >>> r.rbinom(5, 1, 0.5)
        array([0, 0, 1, 1, 0])
        """
        count = draw_count(n)
        trials, chances = recycled("size", size, count), recycled("prob", prob, count)
        whole = (trials == np.floor(trials)) & (trials >= 0) & (trials < _LARGEST_INTEGER)
        require_all("size", trials, whole, f"be a whole number from 0 to {_LARGEST_INTEGER - 1}")
        require_all("prob", chances, (chances >= 0) & (chances <= 1), "lie between 0 and 1")
        return self._generator.binomial(trials, chances)

    def rmult(self, p: ArrayLike) -> NDArray[np.int64]:
        """Draw a class for each row of a matrix of probabilities, as glmnet's ``rmult`` does.

        Parameters
        ----------
        p : array_like of shape (rows, classes)
            A row need not sum to 1.

        Returns
        -------
        ndarray
            Classes, counted from 1.

        Examples
        --------
        >>> from enpath_py import r
        >>> r.set_seed(1)
        >>> r.rmult([[0.2, 0.3, 0.5], [1, 0, 0]])
        array([3, 1])
        """
        weights = numbers("p", p)
        if weights.ndim != 2:
            raise ValueError(f"p must be a matrix of rows by classes, not of shape {weights.shape}")
        smallest, totals = weights.min(axis=1, initial=0), weights.sum(axis=1)
        require_all("each row of p", smallest, smallest >= 0, "have no missing or negative value")
        require_all(
            "each row sum of p", totals, (totals > 0) & (totals < np.inf), "be positive and finite"
        )
        return self._generator.classes(weights) + 1

    def _after_fork(self) -> None:
        if self._seeded:
            self._generator.renew_lock()
        else:
            self.set_seed(None)


def _is_plain(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and math.isfinite(value)


def _shifted_and_scaled(
    draw: Callable[[int], NDArray[np.float64]],
    shift: NDArray[np.float64],
    scale: NDArray[np.float64],
) -> NDArray[np.float64]:
    varying = scale != 0  # R uses no draw for a constant
    values = shift.copy()
    values[varying] += scale[varying] * draw(int(np.count_nonzero(varying)))
    return values


def _population(x: Any) -> tuple[int, Callable[[NDArray[np.int64]], Any]]:
    """The number of items in `x`, and the function that picks them by position."""
    x = as_pandas(x)
    if isinstance(x, np.ndarray) and x.ndim == 0:
        x = x.item()
    if isinstance(x, Real):
        last = truncated("x", x, 1, _LARGEST_POPULATION)
        if last != x:
            raise ValueError(f"x must be a whole number or a sequence of items, but is {x}")
        x = range(1, last + 1)
    if isinstance(x, range):
        return len(x), lambda positions: x.start + x.step * positions
    if hasattr(x, "columns"):
        raise TypeError("x is a data frame: to draw rows, use x.iloc[sample(len(x), size) - 1]")
    if hasattr(x, "take") and x.ndim == 1:
        return len(x), x.take
    items = np.asarray(x)
    if items.ndim == 0:
        raise TypeError(f"x must be a number or a sequence of items, not {type(x).__name__}")
    return items.size, items.ravel(order="F").take


def _weights(prob: ArrayLike, population: int) -> NDArray[np.float64]:
    weights = finite_vector("prob", prob)
    if len(weights) != population:
        raise ValueError(f"prob has {len(weights)} values, but x has {population} items")
    require_all("prob", weights, weights >= 0, "not be negative")
    if not 0 < weights.sum() < math.inf:
        raise ValueError("prob must have a positive, finite sum")
    return weights


_shared = Stream()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_shared._after_fork)


def shared_stream() -> Stream:
    """The one stream behind the functions of `ep.r` and the default cross-validation folds."""
    return _shared


def stream_for(seed: float | None, sample_kind: SampleKind | None = None) -> Stream:
    """For a function's `seed=`: `set.seed(seed)` on a stream of its own, or else the shared one."""
    if seed is not None:
        return Stream(seed, _shared.sample_kind if sample_kind is None else sample_kind)
    if sample_kind not in (None, _shared.sample_kind):
        raise ValueError(
            f"sample_kind={sample_kind!r} goes with seed=; to change the sampler of the shared "
            "stream, pass it to ep.r.set_seed"
        )
    return _shared
