import os
import sysconfig

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

WIDE_KERNELS = {"csrc/kernels/avx2.c": "/arch:AVX2", "csrc/kernels/avx512.c": "/arch:AVX512"}


class BuildCore(build_ext):
    """gcc and clang choose instructions by the function, but MSVC only by the file."""

    def build_extension(self, ext: Extension) -> None:
        if self.compiler.compiler_type == "msvc":
            self.choose_clang_if_asked(ext)
            if self.plat_name == "win-amd64":
                self.compile_wide_kernels(ext)
        super().build_extension(ext)

    def choose_clang_if_asked(self, ext: Extension) -> None:
        if os.environ.get("CC") == "clang-cl":  # setuptools ignores CC on Windows
            if not self.compiler.initialized:
                self.compiler.initialize(self.plat_name)
            self.compiler.cc = "clang-cl"
            ext.extra_compile_args += ["/clang:-O3", "/clang:-ffp-contract=off"]

    def compile_wide_kernels(self, ext: Extension) -> None:
        for source, instructions in WIDE_KERNELS.items():
            ext.sources.remove(source)
            ext.extra_objects += self.compiler.compile(
                [source],
                output_dir=self.build_temp,
                include_dirs=ext.include_dirs,
                # Without /GL-, the linker may move these instructions into other files' code.
                extra_postargs=[*ext.extra_compile_args, instructions, "/GL-"],
            )


free_threaded = sysconfig.get_config_var("Py_GIL_DISABLED")  # it has no stable ABI

setup(
    cffi_modules=["csrc/build_ffi.py:builder"],
    cmdclass={"build_ext": BuildCore},
    options={} if free_threaded else {"bdist_wheel": {"py_limited_api": "cp310"}},
)
