"""Measures one Python contender on one case, in a process of its own.

contenders/glmnet.R measures R by the same steps: change the two together.
"""

import gc
import importlib
import json
import re
import sys
import time
import warnings
from pathlib import Path
from typing import Any

from .exchange import read_bundle, write_bundle
from .job import Job, Timed


def _prepare(stem: Path, settings: dict[str, Any]) -> Timed:
    values, arrays = read_bundle(stem)
    x, y = arrays.pop("x"), arrays.pop("y")
    values["arguments"].update(arrays)
    job = Job(**values, x=x, y=y, threads=settings["threads"], r_lambda=settings["r_lambda"])
    contender = importlib.import_module(f"benchmarks.contenders.{settings['module']}")
    timed: Timed = contender.prepare(job)
    return timed


def _resident_bytes(field: str) -> int:
    (kilobytes,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kilobytes)


def _clock(timed: Timed) -> tuple[Any, float]:
    start = time.perf_counter()
    result = timed.call()
    return result, time.perf_counter() - start


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    settings = json.loads((folder / "settings.json").read_text())
    _prepare(folder / "warm-up", settings).call()
    timed = _prepare(folder / "job", settings)

    # Memory comes from the first call, before the allocator holds freed pages to reuse.
    gc.collect()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak, VmHWM
    before = _resident_bytes("VmRSS")
    result, spent = _clock(timed)
    extra_bytes = _resident_bytes("VmHWM") - before

    seconds = [spent]
    while spent < settings["budget"] or (
        len(seconds) < settings["min_calls"] and spent < settings["patience"]
    ):
        seconds.append(_clock(timed)[1])
        spent += seconds[-1]

    values = {"seconds": seconds, "extra_bytes": extra_bytes, "version": settings["version"]}
    write_bundle(folder / "result", values, timed.fields(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
