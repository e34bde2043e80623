"""Data that crosses between processes, in a form that R and any NumPy can read.

A bundle is a JSON file of plain values, and beside it one file of row-major doubles for
each array. contenders/glmnet.R reads and writes the same form.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

Arrays = dict[str, Any]
FINISHED = "finished"  # a worker's last line on a case


def write_bundle(stem: Path, values: Mapping[str, Any], arrays: Arrays) -> None:
    def write_array(name: str, value: Any) -> dict[str, Any]:
        if isinstance(value, sp.csc_array):
            parts = {
                part: write_array(f"{name}-{part}", getattr(value, part))
                for part in ("data", "indices", "indptr")
            }
            return {"shape": value.shape, **parts}
        array = np.asarray(value)
        file = f"{stem}-{name}.bin"
        np.asarray(array, dtype=float).tofile(file)
        return {"shape": array.shape, "dtype": array.dtype.name, "file": file}

    entries = {name: write_array(name, value) for name, value in arrays.items()}
    stem.with_suffix(".json").write_text(json.dumps({"values": values, "arrays": entries}))


def read_bundle(stem: Path) -> tuple[dict[str, Any], Arrays]:
    bundle = json.loads(stem.with_suffix(".json").read_text())
    return bundle["values"], {name: _read_array(entry) for name, entry in bundle["arrays"].items()}


def _read_array(entry: dict[str, Any]) -> Any:
    if "indptr" in entry:
        data, indices, indptr = (_read_array(entry[part]) for part in ("data", "indices", "indptr"))
        return sp.csc_array((data, indices, indptr), shape=tuple(entry["shape"]))
    return np.fromfile(entry["file"]).reshape(entry["shape"]).astype(entry["dtype"], copy=False)
