/* Included before a file of the core, this makes gcc or clang take MSVC's branches in it. The
 * system's headers come first, since they must know the real compiler. */
#include <assert.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <intrin.h>
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <process.h>
#include <windows.h>
#undef __forceinline
#undef near
#undef far
#undef small
#define __forceinline inline __attribute__((always_inline))
void __cpuidex(int[4], int, int);
#endif

#if defined(__x86_64__) && !defined(_M_X64)
#define _M_X64 100
#elif defined(__aarch64__)
#define _M_ARM64 1
#endif
#define _MSC_VER 1940
#define __INTRIN_H /* keeps out the intrin.h that clang has for MSVC */
#undef __GNUC__
#undef __clang__
#undef __x86_64__
#undef __aarch64__
