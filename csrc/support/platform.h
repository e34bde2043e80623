/* What differs between compilers and operating systems. */
#ifndef ENP_PLATFORM_H
#define ENP_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CACHE_LINE 64

#if defined(__x86_64__) || defined(_M_X64)
#define ENP_X86_64 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define ENP_ARM64 1
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define ALWAYS_INLINE static __forceinline
#define USING(instructions) /* MSVC allows any intrinsic anywhere */
#define UNROLLED
#ifdef ENP_X86_64
#define PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#define PREFETCH_FAR(address) _mm_prefetch((const char *)(address), _MM_HINT_T1)
#else
#define PREFETCH(address) __prefetch(address)
#define PREFETCH_FAR(address) __prefetch(address)
#endif
typedef volatile long shared_int;
static inline long shared_load(shared_int *at) { return _InterlockedOr(at, 0); }
static inline void shared_store(shared_int *at, long value) { _InterlockedExchange(at, value); }
static inline long shared_next(shared_int *at) { return _InterlockedExchangeAdd(at, 1); }
static inline bool shared_replace(shared_int *at, long expected, long value) {
    return _InterlockedCompareExchange(at, value, expected) == expected;
}
#else
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define USING(instructions) __attribute__((target(instructions)))
#define UNROLLED _Pragma("GCC unroll 16")
#define PREFETCH(address) __builtin_prefetch(address)
#define PREFETCH_FAR(address) __builtin_prefetch(address, 0, 2) /* to the second level */
typedef long shared_int;
static inline long shared_load(shared_int *at) { return __atomic_load_n(at, __ATOMIC_ACQUIRE); }
static inline void shared_store(shared_int *at, long value) {
    __atomic_store_n(at, value, __ATOMIC_RELEASE);
}
static inline long shared_next(shared_int *at) {
    return __atomic_fetch_add(at, 1, __ATOMIC_RELAXED);
}
static inline bool shared_replace(shared_int *at, long expected, long value) {
    return __atomic_compare_exchange_n(at, &expected, value, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
}
#endif

#ifdef ENP_X86_64
/* The answers of CPUID and XGETBV. */
typedef struct {
    uint32_t a, b, c, d;
} cpu_flags;

cpu_flags cpu_leaf(int leaf);
uint32_t saved_registers(void);
#endif

typedef struct {
    void (*run)(void *argument);
    void *argument;
    void *native;
} thread;

bool thread_start(thread *self);
void thread_join(thread *self);

/* One step of a wait: a short spin at first, then yields, then naps. Spinning alone would starve
 * other fits that share the cores. */
void back_off(int64_t *attempts);

double seconds_now(void);

/* Page faults on a fresh block cost as much as a pass over it, unless the pages are large. */
void prefer_large_pages(void *block, size_t bytes);

/* Gives back memory whose contents are no longer needed, which `free` alone may not do. */
void discard_pages(void *block, size_t bytes);

#endif
