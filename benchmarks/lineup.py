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
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "enpath-benchmarks"
# The workers import the package from this checkout, whatever else is installed.
_OUR_VERSION = runpy.run_path(str(HERE.parent / "enpath_py" / "_version.py"))["__version__"]
# Its multinomial is the grouped model, which is another problem.
_ADELIE_FAMILIES = ("gaussian", "binomial", "poisson", "mgaussian", "cox")
_RS_FAMILIES = ("gaussian", "binomial", "poisson")
_ALL = ("path", "cv", "other")


class Contender(NamedTuple):
    role: str  # "reference", "peer" or "ours"
    kinds: tuple[str, ...]  # of suite
    threads: int | None  # None is its own default, which is every core
    module: str = ""  # in contenders/
    package: str = ""
    version: str = ""  # R reports its own
    families: tuple[str, ...] | None = None  # None is all of them
    sparse_families: tuple[str, ...] | None = None  # None is the same
    kernels: str = ""

    def fits(self, family: str, sparse: bool) -> bool:
        families = (self.sparse_families if sparse else None) or self.families
        return families is None or family in families

    def command(self) -> list[str]:
        if self.role == "reference":
            return ["Rscript", "--vanilla", str(HERE / "contenders" / "glmnet.R")]
        python = self._peer_python() if self.role == "peer" else sys.executable
        return [python, "-m", "benchmarks.worker"]

    def _peer_python(self) -> str:
        home = CACHE / self.package
        python = str(home / "bin" / "python")
        finished = home / f"installed-{self.version}"
        if not finished.exists():
            print(f"Installing {self.package} in {home}", file=sys.stderr)
            venv.create(home, with_pip=True, symlinks=True)
            install = [python, "-m", "pip", "install", f"{self.package}=={self.version}", "scipy"]
            subprocess.run(install, check=True, capture_output=True, text=True)
            finished.touch()
        return python


_ADELIE = Contender("peer", ("path",), CORES, "adelie", "adelie", "1.1.52", _ADELIE_FAMILIES)
_OURS = Contender("ours", _ALL, None, "ours", "enpath_py", _OUR_VERSION)
# In running order: the peers need R's penalties, and our rows need everyone's times.
CONTENDERS = {
    "R": Contender("reference", _ALL, 1),
    "R-parallel": Contender("reference", ("cv",), CORES),
    "glmnet-rs": Contender(
        "peer", ("path",), 1, "glmnet_rs", "glmnet-rs", "0.1.0", _RS_FAMILIES, ("gaussian",)
    ),
    "glmstar": Contender("peer", ("path",), 1, "glmstar", "glmstar", "0.6.0"),
    "adelie": _ADELIE,
    "adelie-snp": _ADELIE._replace(kinds=(), module="adelie_snp"),  # for narrow.py
    "scikit-learn": Contender(
        "peer", ("path",), None, "scikit_learn", "scikit-learn", "1.10.0", ("gaussian",)
    ),
    "enpath": _OURS,
    "enpath-1": _OURS._replace(kinds=("path", "cv"), threads=1),
    "enpath-avx2": _OURS._replace(kinds=("path", "cv"), kernels="avx2"),
}
_HAS_AVX2 = "avx2" in Path("/proc/cpuinfo").read_text()
USUAL = [
    name
    for name, contender in CONTENDERS.items()
    if name != "R-parallel" and (_HAS_AVX2 or not contender.kernels)
]
