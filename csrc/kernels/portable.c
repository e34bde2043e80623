/* 128-bit vectors, which every 64-bit processor has. On arm64 they are NEON's. */
#include "kernels/kernels.h"

#ifdef ENP_HAS_PAIRS
#define LANES 2
#define TARGET
#define TABLE portable_kernels
#include "kernels/kernels.inc"
#endif
