"""How many cores the process may use, and how many of them a call takes by default."""

import os
from functools import cache

import threadpoolctl

from .._version import __version__


def usable_cores() -> int:
    """Those that the process may run on, within its container's CPU quota."""
    if hasattr(os, "sched_getaffinity"):
        return _within_quota(len(os.sched_getaffinity(0)))
    return os.cpu_count() or 1


@cache
def _within_quota(visible: int) -> int:
    try:
        from joblib import cpu_count  # type: ignore[import-untyped, unused-ignore]
    except RuntimeError:  # it cannot be imported once the main thread has ended
        return visible
    return min(visible, cpu_count())


def default_threads() -> int:
    """As in OpenMP, a limit that is set while the program runs replaces OMP_NUM_THREADS."""
    return min(_Controller.limit, usable_cores()) if _Controller.limit else _from_environment()


def _from_environment() -> int:
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    limit = int(outermost) if outermost.isdecimal() else 0
    return min(limit, usable_cores()) if limit else usable_cores()


class _Controller(threadpoolctl.LibController):  # type: ignore[misc]
    """Makes the core one of the libraries that `threadpool_limits` limits, apart from BLAS."""

    user_api = internal_api = "enpath"
    filename_prefixes = ("_native.",)
    limit: int | None = None

    def get_num_threads(self) -> int:
        return default_threads()

    def set_num_threads(self, num_threads: int) -> None:
        # A limit is lifted by setting the count that it found.
        _Controller.limit = None if num_threads == _from_environment() else max(1, num_threads)

    def get_version(self) -> str:
        return __version__


threadpoolctl.register(_Controller)
