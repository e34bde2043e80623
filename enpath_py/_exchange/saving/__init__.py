"""Saving results, and loading them again."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..._api.strict import EnpathResult
from ..._textbook.elastic_net import ElasticNet
from ..._textbook.fista import RegressionResult
from ..._tools.replication import AlphaCv, RepeatedCv
from ..._tools.survival import SurvivalCurves
from ...caret import Train
from ...cv_fit import CvFit
from ...fit import GlmnetFit
from . import archive, caret, paths, replication, survival, textbook
from .families import supply_family
from .migrations import fits_within, migrate


class _Kind(NamedTuple):
    type: type
    write: Callable[[Any], dict[str, Any]]
    read: Callable[[dict[str, Any]], Any]


_KINDS = {
    "glmnet": _Kind(GlmnetFit, paths.write_fit, paths.read_fit),
    "cv_glmnet": _Kind(CvFit, paths.write_cv, paths.read_cv),
    "repeat_cv": _Kind(RepeatedCv, replication.write_repeated, replication.read_repeated),
    "cv_alpha": _Kind(AlphaCv, replication.write_alphas, replication.read_alphas),
    "train": _Kind(Train, caret.write_train, caret.read_train),
    "enpath": _Kind(EnpathResult, paths.write_enpath, paths.read_enpath),
    "elastic_net": _Kind(ElasticNet, textbook.write_elastic_net, textbook.read_elastic_net),
    "regression": _Kind(RegressionResult, textbook.write_regression, textbook.read_regression),
    "survfit": _Kind(SurvivalCurves, survival.write_curves, survival.read_curves),
    "survfit_list": _Kind(list, survival.write_curve_list, survival.read_curve_list),
}


def save(result: Any, path: "str | os.PathLike[str]") -> None:
    """Write a result to a file that `load` reads, in this version and every later one.

    Parameters
    ----------
    result
        What a fitting function of this package returned.
    path : str or path-like
        Exactly this file is written, with no suffix added. It is replaced whole or not at all.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import enpath_py as ep
    >>> fit = ep.glmnet([[1, 1], [3, 4], [6, 5], [5, 5]], [1, 0, 0, 2], lambda_=[0.5, 0.1])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fit.save(pathlib.Path(folder, "model.npz"))
    ...     ep.load(pathlib.Path(folder, "model.npz")).lambda_.tolist()
    [0.5, 0.1]
    """
    if isinstance(result, list) and not all(isinstance(each, SurvivalCurves) for each in result):
        raise TypeError("the only list that can be saved is survfit's; give each result a file")
    for name, kind in _KINDS.items():
        if isinstance(result, kind.type):
            archive.write({"kind": name, "result": kind.write(result)}, path)
            return
    wanted = ", ".join(kind.type.__name__ for kind in _KINDS.values() if kind.type is not list)
    raise TypeError(f"save(result, path) takes one of {wanted}, not {type(result).__name__}")


def load(path: "str | os.PathLike[str]", *, family: Any = None) -> Any:
    """Read a result that `save` wrote. Nothing in the file is run as code.

    Parameters
    ----------
    path : str or path-like
    family : family object, optional
        For a fit made with a family of your own, whose code no file holds. Without it the
        coefficients and linear predictors work, and whatever needs the family asks for it.

    Raises
    ------
    ValueError
        If the file is damaged, is of another kind, or is from a later version.
    """
    kind, saved = _read(path)
    with _as_damage(path):
        result = kind.read(saved)
    if family is None:
        return result
    supply_family(list(fits_within(saved)), family)
    return kind.read(saved)


def _read(path: "str | os.PathLike[str]") -> tuple[_Kind, Any]:
    with open(os.fspath(path), "rb") as file, _as_damage(path):
        saved = archive.read(file)
        if saved is not None and saved["version"] <= archive.VERSION and saved["kind"] in _KINDS:
            migrate(saved["result"], saved["version"])
            return _KINDS[saved["kind"]], saved["result"]
    if saved is None:
        raise ValueError(
            f"{path} is not a file that enpath_py saved, or is damaged; for R's files use read_rds"
        )
    raise ValueError(
        f"{path} is from a newer enpath_py: it holds {saved.get('kind')!r:.40} in format version "
        f"{saved['version']}, and this one reads up to version {archive.VERSION}; upgrade enpath_py"
    )


@contextmanager
def _as_damage(path: "str | os.PathLike[str]") -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # zipfile, zlib, NumPy and json each have their own types
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} is damaged ({reason}); copy or save it again") from error
