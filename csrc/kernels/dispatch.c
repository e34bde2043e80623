#include "kernels/kernels.h"

#ifdef ENP_X86_64
static bool has_all(uint32_t flags, uint32_t wanted) { return (flags & wanted) == wanted; }

/* A set needs both the processor's instructions and a system that saves their registers. */
static enp_kernel_set widest_set(void) {
    const uint32_t fma = 1u << 12, xgetbv = 1u << 27, avx = 1u << 28, avx2 = 1u << 5;
    const uint32_t avx512 = 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31; /* F, DQ, BW and VL */
    if (cpu_leaf(0).a < 7 || !has_all(cpu_leaf(1).c, fma | xgetbv | avx)) return ENP_PORTABLE;
    const uint32_t extensions = cpu_leaf(7).b, saved = saved_registers();
    if (has_all(extensions, avx2 | avx512) && has_all(saved, 0xe6)) return ENP_AVX512;
    return has_all(extensions, avx2) && has_all(saved, 0x06) ? ENP_AVX2 : ENP_PORTABLE;
}

static bool processor_runs(enp_kernel_set set) {
    static shared_int widest; /* kept, since asking is slow in a virtual machine */
    if (!shared_load(&widest)) shared_store(&widest, widest_set());
    return (long)set <= shared_load(&widest);
}
#endif

const kernel_table *kernels_for(enp_kernel_set set) {
    if (set == ENP_SCALAR) return &scalar_kernels;
#ifdef ENP_HAS_PAIRS
    if (set == ENP_PORTABLE) return &portable_kernels;
#endif
#ifdef ENP_X86_64
    if (set == ENP_AVX2 && processor_runs(set)) return &avx2_kernels;
    if (set == ENP_AVX512 && processor_runs(set)) return &avx512_kernels;
#endif
    return NULL;
}

bool enp_kernels_available(enp_kernel_set set) { return kernels_for(set) != NULL; }
