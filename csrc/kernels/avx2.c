#include "kernels/kernels.h"

#ifdef ENP_X86_64
#define LANES 4
#define TARGET USING("avx2,fma")
#define TABLE avx2_kernels
#include "kernels/kernels.inc"
#endif
