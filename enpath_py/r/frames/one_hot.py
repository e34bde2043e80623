"""The encoding of glmnet's ``makeX``: an indicator for every level."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .blocks import Block, assemble
from .spelling import make_names, symbol
from .values import Floats, Value, as_categories, read_column


def one_hot(parts: list[pd.DataFrame], impute: bool, sparse: bool) -> list[pd.DataFrame]:
    """Encode the training frame, and any that follow it, with the same columns."""
    columns = list(parts[0].columns)
    values = [_stacked(name, [read_column(part[name]) for part in parts]) for name in columns]
    has_text = any(value.kind == "text" for value in values)
    stems = make_names(columns) if has_text else [symbol(column) for column in columns]
    ends = np.cumsum([len(part) for part in parts])

    names: list[str] = []
    blocks: list[list[Block]] = [[] for _ in parts]
    spans_intercept = False
    for column, stem, value in zip(columns, stems, values, strict=True):
        skip_first = value.kind == "logical" and spans_intercept
        is_numeric = value.kind in ("double", "integer")
        if not is_numeric:
            value = as_categories(f"column {column!r}", value)
            if not value.labels:
                raise ValueError(f"column {column!r} has only missing values: leave it out")
            spans_intercept |= len(value.labels) > 1
        names += [stem + label for label in value.labels[skip_first:] or [""]]
        pieces = [
            Block.of_numbers(data)
            if is_numeric
            else Block.of_indicators(replace(value, data=data), skip_first)
            for data in np.split(value.data, ends[:-1])
        ]
        fill = _means(column, pieces[0]) if impute else np.full(pieces[0].width, np.nan)
        for found, piece in zip(blocks, pieces, strict=True):
            found.append(replace(piece, fill=fill))
    return [
        assemble(found, names, part.index, sparse)
        for found, part in zip(blocks, parts, strict=True)
    ]


def _stacked(name: str, values: list[Value]) -> Value:
    """R's ``rbind``: the first part decides the type, and new levels come last."""
    typed = [value for value in values if value.is_factor or not value.missing().all()]
    first = typed[0] if typed else values[0]
    labels = list(first.labels)
    for value in typed[1:]:
        if (value.is_labelled, value.kind == "logical") != (
            first.is_labelled,
            first.kind == "logical",
        ):
            raise TypeError(
                f"column {name!r} is {first.kind} in train, but {value.kind} in test: convert one"
            )
        labels += value.labels
    if first.is_labelled:
        values = [value.with_levels(list(dict.fromkeys(labels))) for value in values]
    return Value(first.kind, np.concatenate([value.data for value in values]), values[0].labels)


def _means(name: str, block: Block) -> Floats:
    present = ~np.isnan(block.values[:, 0])
    if not present.any():
        raise ValueError(f"column {name!r} has no value in train to impute from: leave it out")
    positions = np.broadcast_to(block.positions, block.values.shape)[present, 0]
    totals = np.bincount(positions, block.values[present, 0], minlength=block.width)
    return np.asarray(totals / present.sum(), dtype=float)
