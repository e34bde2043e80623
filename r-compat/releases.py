"""Installed releases of glmnet. To install some: python r-compat/releases.py 4.1-8 4.0-2

Each is a conda-forge environment in the folder that ENPATH_GLMNETS names. One that is there is
used as it is, and micromamba creates one that is not.
"""

import os
import subprocess
import sys
from pathlib import Path

FOLDER_VARIABLE = "ENPATH_GLMNETS"
# Those that conda-forge has, oldest first.
RELEASES = (
    *("2.0-5", "2.0-16", "2.0-18", "3.0-2", "4.0", "4.0-2"),
    *("4.1-1", "4.1-2", "4.1-7", "4.1-8", "4.1-10", "5.0"),
)
_ALSO_NEEDS = {"2.0-5": ["libgfortran=3"]}


def rscript(release: str) -> Path:
    folder = Path(os.environ.get(FOLDER_VARIABLE) or Path.home() / ".cache" / "enpath-glmnets")
    return folder / f"glmnet-{release.replace('-', '_')}" / "bin" / "Rscript"


def install(release: str) -> None:
    if release not in RELEASES:
        raise SystemExit(f"conda-forge has glmnet {', '.join(RELEASES)}, not {release}")
    if not rscript(release).exists():
        packages = [f"r-glmnet=={release.replace('-', '_')}", "r-survival", "r-mass"]
        create = ["micromamba", "create", "-y", "-q", "-c", "conda-forge"]
        prefix = ["-p", str(rscript(release).parents[1])]
        subprocess.run([*create, *prefix, *packages, *_ALSO_NEEDS.get(release, ())], check=True)


if __name__ == "__main__":
    for each in sys.argv[1:] or RELEASES:
        install(each)
