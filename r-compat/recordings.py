"""R's answers to the table of cases. To record them again: python r-compat/recordings.py"""

import gzip
import json
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from cases import TABLE, Case
from observations import observe_r
from tqdm import tqdm

from enpath_py._exchange.bridge.arguments import RCall
from enpath_py._exchange.bridge.fields import Fields
from enpath_py._exchange.bridge.session import glmnet_version

VERSION = "5.0"
_FILE = Path(__file__).with_name(f"glmnet-{VERSION}.json.gz")


def answers_of_r(case: Case) -> Fields:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        r_call = RCall.of(case.x, case.y, case.cv, **case.arguments)
    return observe_r(case, r_call, r_call.run().value)


def recorded(name: str) -> Fields:
    return {field: _unpacked(field, value) for field, value in _everything()[name].items()}


@cache
def _everything() -> dict[str, Any]:
    return json.loads(gzip.decompress(_FILE.read_bytes()))


def _packed(value: Any) -> Any:
    """Twelve digits are a thousand times finer than the tolerance."""
    if isinstance(value, str):
        return value
    array = np.asarray(value.toarray() if sp.issparse(value) else value, float)
    rounded = [float(f"{number:.12g}") for number in array.ravel()]
    return {"shape": array.shape, "values": rounded} if array.ndim else rounded[0]


def _unpacked(field: str, value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    array = np.reshape(value["values"], value["shape"])
    return sp.csc_array(array) if field.endswith("beta") else array


def main() -> None:
    if glmnet_version() != VERSION:
        raise SystemExit(f"this needs glmnet {VERSION}, but R has {glmnet_version()}")
    everything = {
        name: {field: _packed(value) for field, value in answers_of_r(build()).items()}
        for name, build in tqdm(TABLE.items(), disable=None)
    }
    _FILE.write_bytes(gzip.compress(json.dumps(everything).encode(), mtime=0))
    print(f"recorded {len(everything)} cases in {_FILE}")


if __name__ == "__main__":
    main()
