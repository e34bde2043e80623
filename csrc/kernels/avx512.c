#include "kernels/kernels.h"

#ifdef ENP_X86_64
#define LANES 8
#define TARGET USING("avx512f,avx512dq,avx512bw,avx512vl,avx2,fma,popcnt")
#define TABLE avx512_kernels
#include "kernels/kernels.inc"
#endif
