#include "kernels/kernels.h"

#ifdef ENP_HAS_X86_SETS
#define LANES 8
#define TARGET __attribute__((target("avx512f,avx512dq,avx512bw,avx512vl,avx2,fma")))
#define TABLE avx512_kernels
#include "kernels/kernels.inc"
#endif
