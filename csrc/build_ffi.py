"""Describes the C extension to cffi. setup.py runs this from the project's root."""

import sys
from pathlib import Path

from cffi import FFI

CORE = Path("csrc")

if sys.platform == "win32":
    compile_flags, link_flags = ["/O2", "/std:c11"], []
else:
    compile_flags = ["-O3", "-g0", "-std=c11", "-Wall", "-Wextra", "-pthread"]
    # Only the kernels ask for fused multiply-adds: R's random numbers must round as R's do.
    compile_flags += ["-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden"]
    link_flags = ["-pthread", "-lm"]

header = (CORE / "enpath.h").read_text(encoding="utf-8")

builder = FFI()
builder.cdef("\n".join(line for line in header.splitlines() if not line.startswith("#")))
builder.cdef("""
    extern "Python" {
        bool on_poll(void *handle, int32_t points_done);
        bool on_reweight(void *handle, const double *eta, double *weight, double *score);
        bool on_deviance(void *handle, const double *eta, double *deviance, bool *valid);
        bool on_terms(void *handle, const enp_position *at, enp_terms *out);
        bool on_cross(void *handle, const int32_t *columns, int32_t count, int64_t stride,
                      double *out, double *totals);
        bool on_weigh(void *handle, const double *movement, double *out);
    }
""")
builder.set_source(
    "enpath_py._core._native",
    '#include "enpath.h"',
    sources=sorted(path.as_posix() for path in CORE.rglob("*.c")),
    depends=sorted(path.as_posix() for path in CORE.rglob("*") if path.suffix in (".h", ".inc")),
    include_dirs=[CORE.as_posix()],
    extra_compile_args=compile_flags,
    extra_link_args=link_flags,
)
