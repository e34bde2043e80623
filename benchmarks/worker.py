"""Measures one Python contender, on each case whose folder is named on the standard input.

contenders/glmnet.R measures R by the same steps: change the two together.
"""

import importlib
import json
import math
import signal
import sys
import time
import warnings
from pathlib import Path
from typing import Any

from .exchange import FINISHED, read_bundle, write_bundle
from .job import Job, Timed


def _prepare(folder: Path, settings: dict[str, Any]) -> Timed:
    values, arrays = read_bundle(folder / "job")
    x, y = arrays.pop("x"), arrays.pop("y")
    values["arguments"].update(arrays)
    job = Job(**values, x=x, y=y, **{key: settings[key] for key in ("threads", "r_lambda", "kept")})
    contender = importlib.import_module(f"benchmarks.contenders.{settings['module']}")
    timed: Timed = contender.prepare(job)
    return timed


def _measure(folder: Path) -> None:
    settings = json.loads((folder / "settings.json").read_text())
    timed = _prepare(folder, settings)
    seconds: list[float] = []
    best, spent, steady = math.inf, 0.0, 0
    while True:
        result = None  # freed off the clock
        signal.setitimer(signal.ITIMER_REAL, settings["cut_off"])  # which ends the process
        start = time.perf_counter()
        result = timed.call()
        last = time.perf_counter() - start
        signal.setitimer(signal.ITIMER_REAL, 0)
        seconds.append(last)
        steady = 0 if last < best * (1 - settings["gain"]) else steady + 1
        best, spent = min(best, last), spent + last
        if (
            best > settings["long_call"]
            or (spent >= settings["most"] and len(seconds) > 1)
            or (spent >= settings["least"] and steady >= settings["steady_calls"])
        ):
            break
    values = {"seconds": seconds, "version": settings["version"]}
    write_bundle(folder / "result", values, timed.fields(result))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        _measure(Path(line.rstrip("\n")))
        print(FINISHED, flush=True)
