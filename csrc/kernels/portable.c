/* 128-bit vectors, which every 64-bit processor has. */
#include "kernels/kernels.h"

#ifdef ENP_HAS_VECTORS
#define LANES 2
#define TARGET
#define TABLE portable_kernels
#include "kernels/kernels.inc"
#endif
