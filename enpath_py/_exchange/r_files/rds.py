"""Fits that R saved, read without R."""

import os
from typing import Any

from ...cv_fit import CvFit
from ...fit import GlmnetFit
from ..r_objects.reading import describe, is_fit, read_result
from ..r_objects.tree import Node
from .files import read_file


def read_rds(
    path: "str | os.PathLike[str]", name: str | None = None, **arguments: Any
) -> GlmnetFit | CvFit:
    """Open a glmnet, relaxed or cv.glmnet object that R saved. R is not needed.

    Parameters
    ----------
    path : str or path-like
        A file from R's `saveRDS` or `save`.
    name : str, optional
        The object to take from an .RData file, or the item from a saved list. It can be left out
        when only one of them is a fit.
    **arguments
        Arguments of `glmnet` whose values R did not keep. R records `alpha = 0.5`, but of
        `alpha = a` only the letter. Only `exact=True`, `audit` and other refits need them, and
        those say which are missing.

    Returns
    -------
    GlmnetFit or CvFit
        Classes that R spells as numbers or logicals ("0", "TRUE") are numbers or booleans again.
    """
    content = read_file(path)
    return read_result(_choose(content, name, str(path)), arguments, str(path))


def _choose(content: Node, name: str | None, path: str) -> Node:
    if is_fit(content):
        if name is not None:
            raise ValueError(f"{path} holds a single fit, with no name; leave name={name!r} out")
        return content
    items = {key: item for key, item in content.items() if key}
    fits = [key for key, item in items.items() if is_fit(item)]
    # A fit within an object of another class, such as caret's, is only a part of that model.
    if name in fits or (name is None and len(fits) == 1 and not content.classes):
        return items[name or fits[0]]
    choices = f"pass name= as one of {fits}" if fits else "it holds no glmnet or cv.glmnet fit"
    if name is None:
        found = "several fits" if fits and not content.classes else describe(content)
        raise ValueError(f"{path} has {found}; {choices}")
    found = f"{name!r} is {describe(items[name])}" if name in items else f"there is no {name!r}"
    raise ValueError(f"in {path}, {found}; {choices}")
