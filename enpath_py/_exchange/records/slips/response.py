"""Whether a port's y is R's. Labels may be spelt in any way, so long as their order is R's."""

from typing import Any

import numpy as np

from ...._fitting.likelihoods.base import Response
from ...._support.types import Floats
from . import Slip, some
from .matching import are_equal
from .rows import Witness, witness
from .values import decides, describe


def _parts(response: Response) -> dict[str, Floats]:
    """Each column of y, by what a message calls it."""
    if (times := getattr(response, "times", None)) is not None:
        columns = {"start time": times.start, "time": times.stop, "status": times.status}
        return {f"The {name} in your y": each for name, each in columns.items() if each is not None}
    if len(response.y) == 1:
        return {"Your y": response.y[0]}
    return {f"Column {at} (from 0) of your y": each for at, each in enumerate(response.y)}


def witness_of(theirs: Response, ours: Response) -> Witness:
    if theirs.y.shape != ours.y.shape:
        return "silent"
    if len(theirs.y) > 1 and (there := _codes(theirs)) is not None:
        here = _codes(ours)
        return "silent" if here is None else witness(there, here)
    return witness(*(next(iter(_parts(each).values())) for each in (theirs, ours)))


def response_slip(theirs: Response, ours: Response, has_classes: bool) -> Slip | None:
    there, here = _parts(theirs), _parts(ours)
    if len(there) != len(here):
        noun = "classes" if has_classes else "columns"
        labels = "" if theirs.labels is None else f": {_listed(theirs.labels)}"
        return Slip(
            "y",
            f"Your y has {len(here)} {noun}, and R's has {len(there)}{labels}.",
            "Build y as the script does.",
        )
    differing = [name for name in there if not are_equal(there[name], here[name])]
    if not differing:
        return None
    if has_classes and (slip := _class_slip(theirs, ours)):
        return slip
    name = differing[0]
    if "status" in name and np.array_equal(there[name], 1 - here[name]):
        return Slip(
            "y",
            "The status in your y is the other way round: your events are R's censored rows.",
            "Give 1 or True for an event. R's Surv also reads 1 and 2, with 2 for an event.",
        )
    if len(differing) > 1 and all(
        any(are_equal(there[each], other) for other in here.values()) for each in differing[:20]
    ):
        labels = "" if theirs.labels is None else f": {_listed(theirs.labels)}"
        return Slip("y", "Your y has R's columns in another order.", f"Use R's order{labels}.")
    finding, cure = describe(there[name], here[name])
    if "status" in name:
        cure = "Count the same outcomes as events as the script does."
    return Slip("y", f"{name} {finding}.", cure)


def _listed(labels: Any) -> str:
    return some((f"{label!r:.40}" for label in labels.tolist()), 10)


def _class_slip(theirs: Response, ours: Response) -> Slip | None:
    there, here = _codes(theirs), _codes(ours)
    if there is None or here is None:
        if len(theirs.y) == 1 and are_equal(theirs.y[0], 1 - ours.y[0]):
            return Slip(
                "y",
                "The classes of your y are the other way round.",
                "Swap them. family='binomial' models the second column of counts, and a family "
                "object the first.",
            )
        return None
    their_labels, our_labels = (
        np.arange(2) if each.labels is None else each.labels for each in (theirs, ours)
    )
    if decides(there, here) and decides(here, there):
        order = our_labels[here[np.unique(there, return_index=True)[1]]]
        how = "the other way round" if len(order) == 2 else "in another order"
        return Slip(
            "y",
            f"The classes of your y are {how}. R has {_listed(their_labels)}, and you have "
            f"{_listed(our_labels)}." + " The model is for the second." * (len(order) == 2),
            f"Pass pd.Categorical(y, categories=[{_listed(order)}]).",
        )
    first = int(np.argmax(there != here))
    is_reordered = np.array_equal(np.sort(there), np.sort(here))
    return Slip(
        "y",
        f"Your y has another class than R's in {np.sum(there != here):,} of {len(here):,} rows, "
        f"first in row {first} (from 0): {_listed(our_labels[here[[first]]])} for R's "
        f"{_listed(their_labels[there[[first]]])}.",
        "The classes have R's sizes, so take y with the same positions as x."
        if is_reordered
        else "Define the classes as the script does. Check each cut, and > against >=.",
    )


def _codes(response: Response) -> Any:
    """Each row's class, unless y holds counts or proportions."""
    y = response.y
    if not ((y == 0) | (y == 1)).all():
        return None
    return y[0].astype(np.intp) if len(y) == 1 else y.argmax(axis=0)
