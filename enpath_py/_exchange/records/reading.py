"""Reading a record. It holds only data, and nothing in it is run."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..._fitting.arguments import GLMNET, in_scope, read_arguments
from ..._fitting.versions import LATEST, RELEASES, release_name
from ..._support.types import Ints
from ..._support.warnings import warn
from ...cv_fit import CvFit
from ..r_files.files import read_each
from ..r_objects.reading import read_result
from ..r_objects.tree import NULL, Node
from . import translation
from .calls import FUNCTIONS, RecordedCall, Result, Training
from .record import Record

_HEADER = "enpath_py record "
_FORMAT = "1"


def read_record(path: "str | os.PathLike[str]") -> Record:
    """Open the glmnet calls that the recorder wrote while an R script ran. R is not needed.

    Parameters
    ----------
    path : str or path-like
        From `record`, or from `record_glmnet` in R.

    Returns
    -------
    Record

    Warns
    -----
    UserWarning
        If calls may be missing, as those of parallel workers are.
    """
    path = os.fspath(path)
    entries = _entries(path)
    header = next(entries).scalar()
    if not (isinstance(header, str) and header.startswith(_HEADER)):
        raise ValueError(f"{path} is not a record of calls; ep.read_rds opens a fit that R saved")
    if header != _HEADER + _FORMAT:
        raise ValueError(f"{path} is from a later recorder; upgrade enpath_py to read it")
    reader = _Reader(path)
    for number, entry in enumerate(entries, 1):
        try:
            reader.add(entry)
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            raise ValueError(
                f"{path} is damaged: entry {number} cannot be read ({error}); record it again"
            ) from error
    for note in reader.notes:
        warn(f"{path}: {note}")
    return Record(reader.calls, tuple(reader.notes))


def _entries(path: str) -> Iterator[Node]:
    try:
        yield from read_each(path)
    except ValueError as error:
        cause = str(error).partition("; in R, write the fit alone")[0]
        raise ValueError(f"{cause}; fetch the record again, or make a new one") from error


def _text(item: Node) -> str:
    [text] = item.tolist()
    return str(text)


def _whole(item: Node) -> Ints | None:
    """One of the words of a state can be the one that R reads as NA."""
    if item.kind != "vector":
        return None
    return np.nan_to_num(item.value, nan=-(2**31)).astype(np.int32)


def _reference(version: str) -> str:
    try:
        return release_name(version)
    except ValueError:
        return str(next(iter(RELEASES)) if version < "2.0-5" else LATEST.name)


class _Reader:
    def __init__(self, path: str) -> None:
        self.path = path
        self.calls: list[RecordedCall] = []
        self.notes: dict[str, None] = {}
        self._values: dict[int, Node] = {}  # each is stored once, and numbered from 1
        self._converted: dict[tuple[Any, int], Any] = {}
        self._for_training: dict[int, list[int]] = {}

    def add(self, entry: Node) -> None:
        if entry["note"].kind != "null":
            self.notes[_text(entry["note"])] = None
            return
        numbers = dict(zip(entry["numbers"].names, entry["numbers"].tolist(), strict=True))
        self._values |= {numbers[name]: value for name, value in entry["values"].items()}
        shared = {name: self._values[number] for name, number in numbers.items()}
        if (trained := entry["trained"].scalar()) is not None:
            training = self._training(entry, shared)
            for at in self._for_training.pop(trained, ()):
                self.calls[at] = replace(self.calls[at], training=training)
            return
        if (number := entry["training"].scalar()) is not None:
            self._for_training.setdefault(number, []).append(len(self.calls))
        self.calls.append(self._call(entry, shared))

    def _once(self, convert: Callable[[Node], Any], item: Node) -> Any:
        key = convert, id(item)
        if key not in self._converted:
            self._converted[key] = convert(item)
        return self._converted[key]

    def _call(self, entry: Node, shared: dict[str, Node]) -> RecordedCall:
        function, version = _text(entry["function"]), _text(entry["glmnet"])
        if function not in FUNCTIONS:
            raise ValueError(f"it is a call of {function!r:.40}")
        names = translation.match_names(
            entry["given"].tolist(),
            shared["formals"].tolist(),
            shared["passed_to"].tolist(),
            is_cv=function == "cv.glmnet",
        )
        evaluated = {name: shared.get(f"argument {written}") for written, name in names.items()}
        given = {name: item for name, item in evaluated.items() if name and item is not None}
        reference, error = _reference(version), entry["error"].scalar()
        arguments: dict[str, Any] = {}
        try:
            arguments = self._arguments(given, entry, shared["control"], reference)
        except (ValueError, TypeError, LookupError, AttributeError):
            if error is None:  # what R refused need not make sense
                raise
        result, unreadable = None, None
        if error is None:
            try:
                earlier = self._source_of(given["fit"]) if "fit" in given else {}
                stated = earlier | arguments | {"reference": reference}
                if "fit" in given:
                    arguments["fit"] = _result(given["fit"], stated)
                    again = in_scope("rows", "columns")
                    arguments = {
                        name: earlier[name] for name in again if name in earlier
                    } | arguments
                result = _result(entry["result"], stated)
            except ValueError as refusal:
                unreadable = str(refusal)
        return RecordedCall(
            function=function,
            text=_text(entry["text"]),
            package=entry["package"].scalar(),
            arguments=arguments,
            ignored=tuple(
                written for written, name in names.items() if not (name or written == "check.args")
            ),
            state=self._once(_whole, shared["before"]),
            state_after=self._once(_whole, shared["after"]),
            kind=tuple(entry["kind"].tolist()),
            folds=self._once(_whole, shared["folds"]),
            result=result,
            error=unreadable if error is None else str(error),
            warnings=tuple(map(str, entry["warnings"].tolist())),
            version=version,
            r_version=_text(entry["r"]),
            reference=reference,
            seconds=float(entry["seconds"].scalar()),
            position=len(self.calls),
            path=self.path,
            columns=self._once(translation.column_names, given.get("x", NULL)),
            unused=tuple(name for name, item in evaluated.items() if name and item is None),
            has_stopped=error is not None,
        )

    def _arguments(
        self, given: dict[str, Node], entry: Node, settings: Node, reference: str
    ) -> dict[str, Any]:
        x = self._once(translation.matrix, given["x"])
        arguments = {"x": x, "y": translation.response(given["y"], entry["result"])}
        width = x.shape[-1]
        for name, item in given.items():
            if name == "family":
                arguments[name] = translation.family(item)
            elif name == "exclude" and entry["exclusions"].value:
                arguments[name] = translation.RecordedExclusion.read(entry["exclusions"], width)
            elif name not in ("x", "y", "fit", "control") and item.kind != "null":
                arguments[name] = translation.argument(name, item, width)
        if (strata := given["y"].attribute("strata")).kind == "vector":
            arguments["strata"] = strata.value
        control = translation.control(settings, given.get("control", NULL), RELEASES[reference])
        arguments["control"] = control or None
        # They show progress or spread work, which R did in its own way.
        dropped = in_scope("run")
        return {
            k: value for k, value in arguments.items() if value is not None and k not in dropped
        }

    def _source_of(self, fit: Node) -> dict[str, Any]:
        """The arguments of the earlier call that made this fit, which R's relax.glmnet reuses."""
        for call in reversed(self.calls):
            made = call.result.glmnet_fit if isinstance(call.result, CvFit) else call.result
            if made is not None and np.array_equal(made.dev_ratio, fit["dev.ratio"].value):
                return {name: value for name, value in call.arguments.items() if name in GLMNET}
        return {}

    def _training(self, entry: Node, shared: dict[str, Node]) -> Training:
        control, x = entry["control"], shared["x"]
        settings = {name: control[name].scalar() for name in ("method", "number", "repeats", "p")}
        settings["selection_function"] = control["selectionFunction"].scalar()
        settings["metric"] = entry["metric"].scalar()
        settings["pre_process"] = sorted(entry["pre_process"].tolist())
        return Training(
            None if x.kind == "null" else self._once(translation.matrix, x),
            translation.column_names(x),
            _whole(shared["before"]),
            settings,
            [rows.value.astype(np.intp) - 1 for _, rows in entry["resamples"].items()],
            bool(entry["has_index"].scalar()),
            pd.DataFrame({name: column.value for name, column in entry["results"].items()}),
            {name: float(value.scalar()) for name, value in entry["best"].items()},
        )


def _result(item: Node, arguments: dict[str, Any]) -> Result:
    stated: dict[str, Any] = dict(read_arguments(arguments))
    del stated["family"], stated["relax"]  # the result itself shows these
    return read_result(item, stated, "R's result")
