"""Times the contenders, one at a time. Each has a process that waits for its next case."""

import json
import os
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from . import parity
from .cases import Case, Draw
from .exchange import FINISHED, Arrays, read_bundle, write_bundle
from .lineup import CONTENDERS, HERE
from .results import Measurement, Row


class Effort(NamedTuple):
    """When to stop calling. worker.py and contenders/glmnet.R apply it."""

    least: float  # seconds in all
    steady_calls: int  # in a row that beat the best by no more than `gain`
    most: float  # seconds in all, once there have been two calls
    long_call: float  # seconds; such a call warms itself, and is made once
    gain: float = 0.03
    cut_off_multiple: float = 4  # of R's time, for one call of a peer

    def describe(self) -> str:
        return (
            f"the best of repeated calls on the problem itself. They go on for at least "
            f"{self.least:g} s, until {self.steady_calls} in a row gain under {self.gain:.0%} or "
            f"{self.most:g} s have passed. Only a call of over {self.long_call:g} s is made just "
            f"once. A peer is cut off at {self.cut_off_multiple:g} times R's time, or "
            f"{LEAST_CUT_OFF} s if that is longer"
        )


THOROUGH = Effort(least=0.3, steady_calls=5, most=2.5, long_call=4)
QUICK = Effort(least=0.1, steady_calls=2, most=0.4, long_call=0.8)
LEAST_CUT_OFF = 2


class Runner(ExitStack):
    def __init__(self, draw: Draw, kernels: str | None = None) -> None:
        super().__init__()
        self._draw, self._kernels = draw, kernels
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="enpath-")))
        self._workers: dict[str, subprocess.Popen[str]] = {}
        self._case: Case | None = None
        self._is_sparse = False

    def measure(self, name: str, case: Case, effort: Effort, kept: Path, row: Row) -> Measurement:
        """`kept` is a folder for what R leaves to the others, and `row` has R's time."""
        contender = CONTENDERS[name]
        if case is not self._case:
            job, arrays = case.inputs(self._draw)
            write_bundle(self._folder / "job", job, arrays)
            self._case, self._is_sparse = case, sp.issparse(arrays["x"])
        if not contender.fits(case.workload.family, self._is_sparse):
            return Measurement("not offered")
        kept.mkdir(parents=True, exist_ok=True)
        answer = kept / "answer.npz"
        reference: Arrays = {}
        if name != "R":
            if row["R"].status != "ok":
                return Measurement("failed", "R has no result to compare with")
            reference = dict(np.load(answer))
        cut_off = 0.0
        if contender.role == "peer":
            cut_off = max(LEAST_CUT_OFF, effort.cut_off_multiple * (row["R"].seconds or 0))
        settings = {
            **contender._asdict(),
            **effort._asdict(),
            "cut_off": cut_off,
            "kept": str(kept),
            "r_lambda": reference["lambda"].ravel().tolist() if "lambda" in reference else [],
        }
        if (status := self._run(name, settings)) == -signal.SIGALRM:
            return Measurement("cut off", seconds=cut_off)
        if status is not None:
            lines = 3 if contender.role == "reference" else 1  # R's last is "Execution halted"
            last_words = self._log(name).read_text().strip().splitlines()[-lines:]
            return Measurement("failed", f"exit {status}: {' '.join(last_words)}")

        values, fields = read_bundle(self._folder / "result")
        seconds = values["seconds"]
        measured = Measurement(seconds=min(seconds), calls=len(seconds), version=values["version"])
        if name == "R":
            np.savez_compressed(answer, **fields)
        elif fields:
            measured.distance = parity.coefficient_distance(fields, reference)
            if contender.role == "ours":
                measured.mismatches = parity.mismatches(fields, reference)
        return measured

    def _log(self, name: str) -> Path:
        return self._folder / f"{name}.log"

    def _start(self, name: str) -> "subprocess.Popen[str]":
        contender = CONTENDERS[name]
        kernels = contender.kernels or self._kernels
        with self._log(name).open("w") as log:
            worker = subprocess.Popen(
                contender.command(),
                cwd=HERE.parent,
                env=os.environ | ({"ENPATH_KERNELS": kernels} if kernels else {}),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.enter_context(worker)
        self.callback(worker.kill)
        return worker

    def _run(self, name: str, settings: dict[str, Any]) -> int | None:
        """The worker's exit status, if it did not live through the case."""
        (self._folder / "settings.json").write_text(json.dumps(settings))
        worker = self._workers.pop(name, None) or self._start(name)
        assert worker.stdout is not None
        print(self._folder, file=worker.stdin, flush=True)
        if not any(line.rstrip().endswith(FINISHED) for line in worker.stdout):
            return worker.wait()
        self._workers[name] = worker
        return None
