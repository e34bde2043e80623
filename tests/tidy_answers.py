"""Holds a TidyFit to the answers that tidymodels.R took from R."""

import warnings

import numpy as np
import pandas as pd
import pytest


def frame_of(table):
    """An R data frame, with the types that pandas would give it."""
    columns = {}
    for name, column in table.items():
        levels = column.attribute("levels").tolist()
        ordered = "ordered" in column.classes
        columns[name] = pd.Categorical(column.texts(), levels, ordered) if levels else column.value
    frame = pd.DataFrame(columns)
    return frame.astype({"manual": "boolean"}).set_axis(frame.index[::-1] * 2)


def as_read_from_csv(frame):
    """Other types, and another order of columns."""
    text = dict.fromkeys(frame.select_dtypes("category"), object)
    plain = frame.astype({**text, "manual": object}).iloc[:, ::-1]
    return plain.assign(gears=pd.to_numeric(plain["gears"]).astype("Int64"), extra=1j)


def assert_as_in_r(model, frame, said):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*levels that the training data lacked")
        for question, answer in said.items():
            options = {"penalty": 0.7} if question == "other" else {"type": question}
            if answer.kind == "null":
                with pytest.raises(ValueError, match=r"level|columns"):
                    model.predict(frame, **options)
                continue
            ours = model.predict(frame, **options)
            assert ours.index.equals(frame.index)
            if question == "class":
                assert ours.tolist() == answer.tolist()
            else:
                np.testing.assert_allclose(ours, answer.array().squeeze(), rtol=1e-11)
