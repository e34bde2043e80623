"""Who is timed, and the command that starts each in its own environment."""

import os
import runpy
import subprocess
import sys
import venv
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CORES = len(os.sched_getaffinity(0))
PEERS_VARIABLE = "ENPATH_BENCHMARK_PEERS"
# The workers import the package from this checkout, whatever else is installed.
_OUR_VERSION = runpy.run_path(str(HERE.parent / "enpath_py" / "_version.py"))["__version__"]
# Its multinomial is the grouped model, which is another problem.
_ADELIE_FAMILIES = ("gaussian", "binomial", "poisson", "mgaussian", "cox")


class Contender(NamedTuple):
    role: str  # "reference", "peer" or "ours"
    suites: tuple[str, ...]
    threads: int | None  # None is its own default, which is every core
    module: str = ""  # in contenders/
    package: str = ""
    version: str = ""  # R reports its own
    families: tuple[str, ...] | None = None  # None is all of them

    def command(self) -> list[str]:
        if self.role == "reference":
            return ["Rscript", "--vanilla", str(HERE / "contenders" / "glmnet.R")]
        python = self._peer_python() if self.role == "peer" else sys.executable
        return [python, "-m", "benchmarks.worker"]

    def _peer_python(self) -> str:
        home = Path(os.environ.get(PEERS_VARIABLE, HERE / ".peers_cache")).resolve() / self.package
        python = str(home / "bin" / "python")
        finished = home / f"installed-{self.version}"
        if not finished.exists():
            print(f"Installing {self.package} in {home}", file=sys.stderr)
            venv.create(home, with_pip=True, symlinks=True)
            install = [python, "-m", "pip", "install", f"{self.package}=={self.version}"]
            subprocess.run(install, check=True, capture_output=True, text=True)
            finished.touch()
        return python


# In running order: the peers need R's penalties, and our rows need everyone's times.
CONTENDERS = {
    "R": Contender("reference", ("path", "cv", "wide"), 1),
    "R-parallel": Contender("reference", ("cv",), CORES),
    "glmstar": Contender("peer", ("path",), 1, "glmstar", "glmstar", "0.6.0"),
    "adelie": Contender("peer", ("path",), CORES, "adelie", "adelie", "1.1.52", _ADELIE_FAMILIES),
    "scikit-learn": Contender(
        "peer", ("path",), None, "scikit_learn", "scikit-learn", "1.10.0", ("gaussian",)
    ),
    "enpath": Contender("ours", ("path", "cv", "wide"), None, "ours", "enpath_py", _OUR_VERSION),
    "enpath-1": Contender("ours", ("path", "cv"), 1, "ours", "enpath_py", _OUR_VERSION),
}
