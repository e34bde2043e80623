"""Each release's answers to its cases. To make them again: python r-compat/recordings.py [V ...]"""

import gzip
import json
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import releases
import scipy.sparse as sp
from cases import TABLE, Case, release_table
from observations import observe_r
from rscript import glmnet_in_r
from tqdm import tqdm

from enpath_py._exchange.bridge.arguments import RError
from enpath_py._exchange.parity.fields import Fields


def cases_of(release: str) -> dict[str, Callable[[], Case]]:
    """The latest is also asked the whole table, which names no reference except for Cox."""
    return release_table(release) | (TABLE if release == releases.RELEASES[-1] else {})


def answers_of_r(release: str, case: Case) -> Fields:
    """If R refuses, its message is the one field, "error"."""
    try:
        return observe_r(glmnet_in_r(release), case).fields
    except RError as error:
        return {"error": str(error)[:80]}


def recorded(name: str, release: str = releases.RELEASES[-1]) -> Fields:
    return {field: _unpacked(field, value) for field, value in _everything(release)[name].items()}


def _file(release: str) -> Path:
    return Path(__file__).with_name("recorded") / f"glmnet-{release}.json.gz"


@cache
def _everything(release: str) -> dict[str, Any]:
    return json.loads(gzip.decompress(_file(release).read_bytes()))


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


def record(release: str) -> None:
    if release != releases.RELEASES[-1]:
        releases.install(release)
    everything = {
        name: {field: _packed(value) for field, value in answers_of_r(release, build()).items()}
        for name, build in tqdm(cases_of(release).items(), release, disable=None)
    }
    _file(release).write_bytes(gzip.compress(json.dumps(everything).encode(), mtime=0))
    print(f"recorded {len(everything)} cases in {_file(release)}")


if __name__ == "__main__":
    for each in sys.argv[1:] or releases.RELEASES:
        record(each)
