"""Exponential waiting times, with the log link."""

from dataclasses import dataclass

import numpy as np

from enpath_py._fitting.likelihoods.base import Likelihood, Measure, Response
from enpath_py._fitting.likelihoods.losses import error_measures
from enpath_py.families import Gamma


@dataclass(frozen=True)
class Exponential(Likelihood):
    name = "exponential"
    r_family = Gamma("log")

    def read(self, y, weights, offset, rows):
        times = rows.vector(y, "y")[None]
        return Response(times, weights, self.read_offset(offset, 1, rows, "offset"))

    def mean(self, link):
        return np.exp(link)

    def score(self, response, weights, link):
        return weights[:, None, None] * (response.y.T[:, :, None] / self.mean(link) - 1)

    def measures(self):
        def deviance(y, link):
            ratio = (y / self.mean(link))[:, 0]
            return 2 * (ratio - np.log(ratio) - 1)

        return {"deviance": Measure("Deviance", deviance), **error_measures(self.mean)}
