import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

_PREAMBLE = """
import sys
sys.path.insert(0, {tests!r})
import numpy as np
import pytest
import scipy.sparse as sp
from every_family import *
import enpath_py as ep

def peak_megabytes():
    # getrusage would count the peak of the process that this one was started from.
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024

def cap_memory(megabytes):
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
"""


@pytest.fixture
def run_apart():
    """Runs code in a new process, so that a crash or a hang fails one test and no more."""

    def run(code):
        script = _PREAMBLE.format(tests=str(Path(__file__).parents[1])) + textwrap.dedent(code)
        environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # its buffers count as data
        done = subprocess.run(
            [sys.executable, "-c", script],
            capture_output=True,
            text=True,
            timeout=300,
            env=environment,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def run_measured(run_apart):
    """For code that measures or caps its memory."""
    if sys.platform != "linux":
        pytest.skip("memory is measured and capped in Linux's ways")
    if os.environ.get("ENPATH_SANITIZED"):
        pytest.skip("the sanitizer's own memory would be counted")
    return run_apart
