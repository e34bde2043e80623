"""A release of R's glmnet in a process of its own, which can crash or hang without harm."""

import atexit
import os
import select
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import releases

from enpath_py._exchange.bridge.arguments import RUN, RError

_SERVE = Path(__file__).with_name("serve.R")
_PATIENCE = 60  # seconds for one fit


class Rscript:
    def __init__(self, program: str | Path, environment: dict[str, str]) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._file = Path(self._folder.name, "message.rds")
        runner = Path(self._folder.name, "run.R")
        runner.write_text(RUN)
        self._command = [program, "--vanilla", _SERVE, runner, _SERVE.with_name("queries.R")]
        self._environment = environment | {"OPENBLAS_NUM_THREADS": "1", "TMPDIR": self._folder.name}
        self.version, self.r_version, self.sample_kind = self._start()
        atexit.register(self._close)

    def _start(self) -> list[str]:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(self._command, env=self._environment, text=True, **pipes)
        if not (greeting := self._line().split()):
            raise RuntimeError(f"{self._command[0]} did not start, or has no glmnet")
        return greeting

    def _line(self) -> str:
        """Empty if R has crashed or hangs."""
        is_ready = select.select([self._process.stdout], [], [], _PATIENCE)[0]
        return self._process.stdout.readline() if is_ready else ""

    def _stop(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _close(self) -> None:
        self._stop()
        self._folder.cleanup()

    def ask(self, **request: Any) -> dict[str, Any]:
        """What serve.R answers."""
        import rdata  # the recordings are tested without it

        rdata.write_rds(self._file, request, format_version=2, compression=None)
        print(self._file, file=self._process.stdin, flush=True)
        if not self._line():
            self._stop()
            self._start()
            raise RError("R crashed or hung")
        answer = _unmasked(rdata.read_rds(self._file, default_encoding="utf-8"))
        if "error" in answer:
            raise RError(answer["error"][0].strip())
        return answer


def _unmasked(value: Any) -> Any:
    """With NaN for R's NA."""
    if isinstance(value, dict):
        return {str(name): _unmasked(item) for name, item in value.items()}
    return value.filled(np.nan) if np.ma.isMaskedArray(value) else value


@cache
def glmnet_in_r(release: str | None = None) -> Rscript:
    """That release, which must be installed. By default, and for 5.0, the R on the PATH."""
    if release in (None, releases.RELEASES[-1]):
        r = Rscript("Rscript", dict(os.environ))
    else:
        environment = {name: value for name, value in os.environ.items() if name != "R_HOME"}
        r = Rscript(releases.rscript(release), environment)
    if release not in (None, r.version):
        raise RuntimeError(f"this needs glmnet {release}, but R has {r.version}")
    return r
