#include "kernels/kernels.h"

#ifdef ENP_HAS_X86_SETS
#define LANES 4
#define TARGET __attribute__((target("avx2,fma")))
#define TABLE avx2_kernels
#include "kernels/kernels.inc"
#endif
