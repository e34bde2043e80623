"""What `glmnet` needs from a family of your own."""

from typing import Any, Protocol

from .._support.types import Floats


class Family(Protocol):
    """Any object with these methods is a family. They have R's names, and work on flat arrays.

    Three more are optional. `validmu(mu)` and `valideta(eta)` say whether all the values are
    allowed; a step that leaves them is halved. `mustart(y, weights)` gives means to start an
    unpenalised fit from; by default it starts from the null model.

    The methods must not change their arguments, and may be called from several threads at once.
    """

    def linkfun(self, mu: Floats, /) -> Floats:
        """The linear predictor, eta, for each mean."""

    def linkinv(self, eta: Floats, /) -> Floats:
        """The mean for each eta."""

    def mu_eta(self, eta: Floats, /) -> Floats:
        """The derivative of the mean with respect to eta."""

    def variance(self, mu: Floats, /) -> Floats:
        """The variance for each mean, up to a constant factor."""

    def dev_resids(self, y: Floats, mu: Floats, weights: Any, /) -> Floats:
        """Each row's deviance, times its weight."""
