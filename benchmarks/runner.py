"""Runs the contenders on a case, one process at a time."""

import json
import os
import platform
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import scipy.sparse as sp

from . import parity
from .cases import Case
from .exchange import Arrays, read_bundle, write_bundle
from .lineup import CONTENDERS, CORES, HERE, Contender
from .results import Measurement

MIN_CALLS = 3
PATIENCE = 4  # budgets that a slow contender may spend on reaching MIN_CALLS


class Plan(NamedTuple):
    seed: int
    scale: float
    budget: float
    timeout: float

    def describe(self) -> dict[str, str]:
        cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        return {
            "Machine": f"{cpu[1] if cpu else platform.machine()}, {CORES} cores, "
            f"{platform.system()}, Python {platform.python_version()}",
            "Problems": f"seed {self.seed}, size scale {self.scale:g}",
            "Times": "after a warm-up on a miniature of the problem, the median of the calls that "
            f"fill {self.budget:g} s; at least {MIN_CALLS} calls unless they pass "
            f"{PATIENCE * self.budget:g} s. A peer is stopped after {self.timeout:g} s",
        }


def run_case(case: Case, names: list[str], plan: Plan) -> Iterator[tuple[str, Measurement]]:
    with tempfile.TemporaryDirectory(prefix="enpath-benchmark-") as temporary:
        folder = Path(temporary)
        write_bundle(folder / "warm-up", *case.inputs(0, plan.seed))
        job, arrays = case.inputs(plan.scale, plan.seed)
        write_bundle(folder / "job", job, arrays)
        os.sync()  # or the kernel writes these files out while someone is on the clock
        reference: Arrays = {}
        for name in names:
            contender = CONTENDERS[name]
            if contender.families and case.workload.family not in contender.families:
                yield name, Measurement("no such family")
                continue
            try:
                values, fields = _run(contender, folder, plan, reference)
            except subprocess.TimeoutExpired:
                yield name, Measurement("timed out")
                continue
            except subprocess.CalledProcessError as error:
                last_words = " ".join(error.stderr.strip().splitlines()[-3:])
                yield name, Measurement("failed", f"exit {error.returncode}: {last_words}")
                continue
            measured = Measurement(
                seconds=median(values["seconds"]),
                calls=len(values["seconds"]),
                version=values["version"],
            )
            if values["extra_bytes"] is not None and case.task != "import":
                measured.memory = values["extra_bytes"] / _size(arrays["x"])
            if name == "R":
                reference = fields
            elif reference:
                measured.distance = parity.coefficient_distance(fields, reference)
                if contender.role == "ours":
                    measured.mismatches = parity.mismatches(fields, reference)
            yield name, measured


def _size(x: Any) -> int:
    parts = (x.data, x.indices, x.indptr) if isinstance(x, sp.csc_array) else (x,)
    return sum(part.nbytes for part in parts)


def _run(
    contender: Contender, folder: Path, plan: Plan, reference: Arrays
) -> tuple[dict[str, Any], Arrays]:
    settings = {
        **contender._asdict(),
        "budget": plan.budget,
        "min_calls": MIN_CALLS,
        "patience": PATIENCE * plan.budget,
        "r_lambda": reference["lambda"].ravel().tolist() if "lambda" in reference else [],
    }
    (folder / "settings.json").write_text(json.dumps(settings))
    subprocess.run(
        [*contender.command(), str(folder)],
        cwd=HERE.parent,
        check=True,
        capture_output=True,
        text=True,
        timeout=plan.timeout if contender.role == "peer" else None,
    )
    return read_bundle(folder / "result")
