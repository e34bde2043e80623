"""The embedded R session."""

from functools import cache
from typing import Any

HOW_TO_GET_R = (
    "To get R, glmnet and rpy2 together, run "
    "`micromamba create -n r-compat -c conda-forge r-glmnet=5.0 rpy2 r-mass` (conda works too), "
    "activate that environment and install enpath_py in it."
)


class RUnavailableError(ImportError):
    """R, rpy2 or glmnet is missing."""


@cache
def rinterface() -> Any:
    """Start R, attach glmnet and return rpy2's low-level interface."""
    try:
        import rpy2.rinterface as interface

        interface.initr()
    except Exception as error:  # rpy2 fails with many types, depending on what is missing
        raise RUnavailableError(f"rpy2 could not start R ({error}). {HOW_TO_GET_R}") from error
    if not interface.evalr("suppressWarnings(suppressMessages(require(glmnet)))")[0]:
        raise RUnavailableError(f"R has no glmnet package. {HOW_TO_GET_R}")
    return interface


@cache
def r_function(code: str) -> Any:
    """The R function that `code` names or defines. `code` is ours, never a user's text."""
    return rinterface().evalr(code)


def glmnet_version() -> str:
    return r_function("function() utils::packageDescription('glmnet')$Version")()[0]
