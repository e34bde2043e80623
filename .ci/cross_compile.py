"""Builds the extension for another platform. The arguments are a compiler and its own flags."""

import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

builder = runpy.run_path("csrc/build_ffi.py")["builder"]
options = builder._assigned_source[-1]

with tempfile.TemporaryDirectory() as folder:
    module = str(Path(folder, "_native.c"))
    builder.emit_c_code(module)
    flags = ["-shared", "-fPIC", "-Werror", "-Icsrc", *options["extra_compile_args"]]
    subprocess.run([*sys.argv[1:], *flags, module, *options["sources"], "-lm"], check=True)
