"""Holds the core to the C that MSVC takes, for x86-64 and arm64, without MSVC.

As there, vectors are structs, so operators, casts and subscripts on them are errors. So are GNU's
keywords, builtins and other extensions, and arrays of variable length.
"""

import re
import subprocess
import tempfile
from pathlib import Path

TARGETS = {"gcc": "immintrin.h", "aarch64-linux-gnu-gcc": "arm_neon.h"}
STRICT = ["-std=c11", "-pedantic-errors", "-Wvla", "-Werror", "-fsyntax-only", "-Icsrc"]
VECTOR = r"__m(?:128|256|512)[di]?|(?:u?int|float)\d+x\d+(?:x\d)?_t"
SCALAR = r"__mmask\d+|(?:u?int|float)(?:8|32|64)_t|u?int16_t|void|char|short|int|long|float|double"
GNU_WORD = r"__(?:builtin|atomic|sync)_\w+|__(?:attribute|asm|typeof|extension|restrict)__|__int128"
INTRIN_H = """
#define __forceinline inline
typedef float float32_t;
typedef double float64_t;
typedef uint8_t __mmask8;
typedef uint16_t __mmask16;
typedef uint32_t __mmask32;
typedef uint64_t __mmask64;
enum _mm_hint { _MM_HINT_T0, _MM_HINT_T1, _MM_HINT_T2, _MM_HINT_NTA };
void _mm_prefetch(const char *, int), __prefetch(const void *);
long _InterlockedOr(volatile long *, long), _InterlockedExchange(volatile long *, long);
long _InterlockedExchangeAdd(volatile long *, long);
long _InterlockedCompareExchange(volatile long *, long, long);
"""


def opaque_intrinsics(compiler: str, header: str, listing: Path) -> str:
    """The compiler's own prototypes and constants, with each type of vector made a struct."""
    command = [compiler, "-O", "-include", header, "-x", "c", "/dev/null"]
    subprocess.run([*command, "-fsyntax-only", "-aux-info", listing], check=True)
    macros = subprocess.check_output([*command, "-E", "-dM"], text=True)
    text = re.sub(r"(__m\d+[di]?)_u\b", r"\1", listing.read_text())
    known = rf"(?:(?:{VECTOR}|{SCALAR}|const|unsigned)\b[ *]*)+"
    prototypes = re.findall(rf"extern {known}(?:_mm|v)\w+ \((?:{known}(?:__\w+)?(?:, )?)+\);", text)
    vectors = set(re.findall(rf"\b(?:{VECTOR})\b", text))
    structs = [f"typedef struct {{ char opaque[16]; }} {name};" for name in vectors]
    constants = re.findall(r"#define (?:_CMP_|_MM_FROUND_|_MM_SHUFFLE\().*", macros)
    return "\n".join(["#pragma once", *structs, *constants, *prototypes, ""])


# platform.c needs windows.h, so .ci/windows compiles it.
sources = [path for path in Path("csrc").rglob("*.c") if path.name != "platform.c"]
core = "".join(path.read_text() for path in Path("csrc").rglob("*.[chi]*"))

for compiler, header in TARGETS.items():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / header).write_text(opaque_intrinsics(compiler, header, folder / "listing"))
        (folder / "intrin.h").write_text(f"#pragma once\n{INTRIN_H}")
        banned = " ".join(set(re.findall(GNU_WORD, core)))
        (folder / "banned.h").write_text(f"#pragma GCC poison {banned}\n")
        includes = [f"-I{folder}", "-include", ".ci/msvc.h", "-include", folder / "banned.h"]
        subprocess.run([compiler, *STRICT, *includes, *sources], check=True)
    print(f"{len(sources)} files, with {header} as MSVC has it")
