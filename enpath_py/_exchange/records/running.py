"""Running an R script under the recorder."""

import os
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Iterable
from pathlib import Path

from .reading import read_record
from .record import Record
from .slips import counted

RECORDER = Path(__file__).with_name("record.R")


def record(
    script: "str | os.PathLike[str]",
    path: "str | os.PathLike[str]",
    rscript: "str | os.PathLike[str]" = "Rscript",
    *,
    args: Iterable[str] = (),
) -> Record:
    """Run an R script, unchanged, and record its glmnet calls. This needs R, but not rpy2.

    The script runs in the current directory and prints as usual. The record holds the data of
    every fit.

    Parameters
    ----------
    script : str or path-like
    path : str or path-like
        The record to write. `read_record` opens it again.
    rscript : str or path-like
        R's `Rscript` program, from R 3.4 on.
    args : list of str
        The script's own arguments.

    Returns
    -------
    Record

    Raises
    ------
    RuntimeError
        If the script fails. The calls that it made before are still in `path`.
    """
    script, path = Path(script), Path(path)
    program = shutil.which(os.fspath(rscript))
    if program is None:
        raise FileNotFoundError(f"{rscript} was not found; install R, or pass its path as rscript=")
    if not script.is_file():
        raise FileNotFoundError(f"there is no script at {script}")
    if path.exists() and path.samefile(script):
        raise ValueError("the record would overwrite the script; give it a path of its own")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent} to write the record in")
    before = _written(path)
    command = [program, os.path.join(".", script), *([args] if isinstance(args, str) else args)]
    status, complaint = _run(command, path)
    if _written(path) == before:
        said = f" It said:\n{complaint}" if complaint else " Does .Renviron set R_PROFILE_USER?"
        raise RuntimeError(f"R did not start the recorder.{said}")
    calls = read_record(path)
    if status:
        raise RuntimeError(
            f"{script} stopped with status {status}, after {counted(len(calls), 'call')}, which "
            f"ep.read_record({str(path)!r}) opens. R said:\n{complaint}"
        )
    return calls


def _written(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _run(command: list[str], path: Path) -> tuple[int, str]:
    """The exit status, and the end of R's messages, which are also passed on."""
    # rpy2 sets R_HOME, which may not be the home of this Rscript.
    environment = {name: value for name, value in os.environ.items() if name != "R_HOME"}
    environment |= {
        "ENPATH_RECORD": str(path.absolute()),
        "ENPATH_PROFILE": environment.get("R_PROFILE_USER", ""),
        "R_PROFILE_USER": str(RECORDER),
    }
    last: deque[str] = deque(maxlen=10)
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, env=environment, text=True, errors="replace"
    ) as process:
        for line in process.stderr or ():
            sys.stderr.write(line)
            last.append(line)
    return process.returncode, "".join(last).rstrip()
