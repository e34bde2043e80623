#include "kernels/kernels.h"

const kernel_table *kernels_for(enp_kernel_set set) {
    if (set == ENP_SCALAR) return &scalar_kernels;
#ifdef ENP_HAS_VECTORS
    if (set == ENP_PORTABLE) return &portable_kernels;
#endif
#ifdef ENP_HAS_X86_SETS
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return NULL;
    if (set == ENP_AVX2) return &avx2_kernels;
    if (set == ENP_AVX512 && __builtin_cpu_supports("avx512f") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl"))
        return &avx512_kernels;
#endif
    return NULL;
}

bool enp_kernels_available(enp_kernel_set set) { return kernels_for(set) != NULL; }
