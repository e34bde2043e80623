"""scikit-learn's `cv` argument, read as folds."""

import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state

from .._fitting.cv.folds import Folds, given_folds
from .._inputs.rows import Rows
from .._support import scalars
from .._support.types import Ints
from ..r.stream import SampleKind, Stream

_LEAST_OF_A_CLASS = 2  # in any training set


class Splits(NamedTuple):
    folds: Folds  # the rows to score; they may overlap, and need not cover x
    training: Mapping[int, Ints] = {}  # by label, where that is not simply all the other rows


def read_splits(
    cv: Any, x: Any, y: Any, groups: Any, classes: Ints | None, open_stream: Callable[[], Stream]
) -> Splits:
    rows = Rows(x.shape[0], owner="X")
    if hasattr(cv, "split") and not isinstance(cv, str):
        return _from_pairs(cv.split(x, y, groups), rows)
    if isinstance(cv, numbers.Real) or cv is None:
        count = scalars.count(10 if cv is None else cv, "cv", low=2)
        stream = open_stream()
        folds = _drawn(count, rows, groups, classes, stream)
        return Splits(folds._replace(stream=stream, empty=max(0, count - rows.count)))
    if groups is not None:
        raise ValueError("groups has no effect when cv lists the folds; pass only one of the two")
    if hasattr(cv, "__len__") and not isinstance(cv, str) and all(map(np.isscalar, cv)):
        return Splits(given_folds(cv, rows, "cv", least=2))
    return _from_pairs(check_cv(cv).split(x, y), rows)


def own_stream(random_state: Any, sample_kind: SampleKind) -> Stream:
    generator = check_random_state(random_state)
    is_seed = isinstance(random_state, numbers.Integral) and int(random_state) < 2**31
    return Stream(int(random_state if is_seed else generator.randint(2**31 - 1)), sample_kind)


def _drawn(count: int, rows: Rows, groups: Any, classes: Ints | None, stream: Stream) -> Folds:
    """R's folds, of rows or of whole groups. With fewer of those than folds, each is a fold."""
    units = np.arange(rows.count) if groups is None else _group_codes(groups, rows)
    count = min(count, int(units.max()) + 1)
    if count < 2:
        raise ValueError("cross-validation needs at least 2 groups, but groups has only one")
    fold = stream.sample(np.arange(units.max() + 1) % count)[units]
    if classes is None or groups is not None or _keeps_every_class(fold, classes):
        return given_folds(fold + 1, rows, "cv", least=2)
    # R would stop here. Deal each class out over the folds instead.
    fold[np.lexsort((stream.runif(rows.count), classes))] = np.arange(rows.count) % count
    folds = given_folds(fold + 1, rows, "cv", least=2)
    spare = np.bincount(classes) - _LEAST_OF_A_CLASS
    scored = [test[(_tally(classes, test) <= spare)[classes[test]]] for test in folds.rows]
    return _folds_of([test for test in scored if len(test)], rows)


def _group_codes(groups: Any, rows: Rows) -> Ints:
    import pandas as pd

    if np.ndim(groups) != 1:
        raise ValueError(f"groups must be one column of labels, not shape {np.shape(groups)}")
    # In order of appearance, so that the spelling of the labels does not change the folds.
    codes = pd.factorize(np.asarray(groups, dtype=object))[0]
    return rows.labels(np.ma.masked_less(codes, 0), "groups")[0]


def _tally(classes: Ints, rows: Any) -> Ints:
    return np.bincount(classes[rows], minlength=classes.max() + 1)


def _keeps_every_class(fold: Ints, classes: Ints) -> bool:
    held_out = np.zeros((fold.max() + 1, classes.max() + 1), dtype=np.intp)
    np.add.at(held_out, (fold, classes), 1)
    return bool((held_out.sum(axis=0) - held_out >= _LEAST_OF_A_CLASS).all())


def _from_pairs(pairs: Any, rows: Rows) -> Splits:
    every_row, tests, training = np.arange(rows.count), [], {}
    for label, (train, test) in enumerate(pairs, 1):
        if not (len(train) and len(test)):
            raise ValueError(f"split {label} of cv has an empty training or test set")
        try:
            pair = every_row[np.asarray(train)], np.sort(every_row[np.asarray(test)])
        except IndexError as error:
            raise ValueError(f"split {label} of cv must hold rows of X, but: {error}") from error
        tests.append(pair[1])
        if not _covers_once(pair, rows):
            training[label] = pair[0]
    return Splits(_folds_of(tests, rows), training)


def _covers_once(parts: Any, rows: Rows) -> bool:
    return bool((np.bincount(np.concatenate(parts), minlength=rows.count) == 1).all())


def _folds_of(tests: Sequence[Ints], rows: Rows) -> Folds:
    if len(tests) < 2:
        raise ValueError(
            f"cross-validation needs at least 2 splits for a standard error, but has {len(tests)}; "
            "change cv, or give penalty a number"
        )
    labels = list(range(1, len(tests) + 1))
    foldid: Any = None
    if _covers_once(tests, rows):
        foldid = np.repeat(labels, list(map(len, tests)))[np.argsort(np.concatenate(tests))]
    return Folds(foldid, labels, [test.astype(np.int32) for test in tests])
