/* A vector of LANES doubles, and the few operations on it that C's operators lack. */
#include <string.h>

#include "support/platform.h"

#define KERNEL static TARGET
#define INLINE ALWAYS_INLINE TARGET

#if LANES == 1
typedef double vec;
typedef uint64_t bits;
typedef float coarse_vec;
enum { COARSE_LANES = 1 };
#else
typedef double vec __attribute__((vector_size(8 * LANES)));
typedef uint64_t bits __attribute__((vector_size(8 * LANES)));
typedef float coarse_vec __attribute__((vector_size(8 * LANES)));
enum { COARSE_LANES = 2 * LANES };
#endif

#if LANES >= 4
#include <immintrin.h>
#endif
#if LANES == 8
#define X86(operation) _mm512_##operation
#elif LANES == 4
#define X86(operation) _mm256_##operation
#endif

/* Adding this leaves the nearest integer in the low bits. */
static const double ROUNDER = 0x1.8p52;

INLINE vec splat(double value) { return value - (vec){0}; }

INLINE vec load(const double *from) {
    vec value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void store(double *to, vec value) { memcpy(to, &value, sizeof value); }

/* Reads no more than `count` entries, and fills the other lanes with zeros. */
INLINE vec load_part(const double *from, int32_t count) {
    if (count >= LANES) return load(from);
#if LANES == 8
    return _mm512_maskz_loadu_pd((__mmask8)((1u << count) - 1), from);
#else
    double lanes[LANES] = {0};
    for (int32_t lane = 0; lane < count; lane++) lanes[lane] = from[lane];
    return load(lanes);
#endif
}

INLINE bits to_bits(vec value) {
    bits result;
    memcpy(&result, &value, sizeof result);
    return result;
}

INLINE vec from_bits(bits value) {
    vec result;
    memcpy(&result, &value, sizeof result);
    return result;
}

/* a < b ? yes : no */
INLINE vec if_less(vec a, vec b, vec yes, vec no) {
#if LANES == 1
    return a < b ? yes : no;
#else
    bits less = (bits)(a < b);
    return from_bits((to_bits(yes) & less) | (to_bits(no) & ~less));
#endif
}

/* One bit for each lane in which a < b. */
INLINE unsigned lanes_less(vec a, vec b) {
#if LANES == 8
    return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
#elif LANES == 4
    return (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ));
#elif LANES == 2
    return (a[0] < b[0] ? 1u : 0u) | (a[1] < b[1] ? 2u : 0u);
#else
    return a < b;
#endif
}

#ifdef X86
INLINE vec mul_add(vec a, vec b, vec c) { return X86(fmadd_pd)(a, b, c); }
INLINE vec smaller(vec a, vec b) { return X86(min_pd)(a, b); }
INLINE vec larger(vec a, vec b) { return X86(max_pd)(a, b); }
#else
INLINE vec mul_add(vec a, vec b, vec c) { return a * b + c; }
INLINE vec smaller(vec a, vec b) { return if_less(a, b, a, b); }
INLINE vec larger(vec a, vec b) { return if_less(b, a, a, b); }
#endif

INLINE vec clip(vec value, vec low, vec high) { return smaller(high, larger(low, value)); }

INLINE double sum_lanes(vec value) {
#if LANES == 8
    return _mm512_reduce_add_pd(value);
#elif LANES == 4
    return (value[0] + value[2]) + (value[1] + value[3]);
#elif LANES == 2
    return value[0] + value[1];
#else
    return value;
#endif
}

/* Sums the lanes of four vectors at once, which shares the shuffles between them. */
INLINE void sum_lanes_of_four(vec a, vec b, vec c, vec d, double *out) {
#ifdef X86
    vec ab = X86(unpacklo_pd)(a, b) + X86(unpackhi_pd)(a, b);
    vec cd = X86(unpacklo_pd)(c, d) + X86(unpackhi_pd)(c, d);
#if LANES == 8
    __m256d left = _mm512_castpd512_pd256(ab) + _mm512_extractf64x4_pd(ab, 1);
    __m256d right = _mm512_castpd512_pd256(cd) + _mm512_extractf64x4_pd(cd, 1);
#else
    __m256d left = ab, right = cd;
#endif
    _mm256_storeu_pd(out, _mm256_permute2f128_pd(left, right, 0x20) +
                              _mm256_permute2f128_pd(left, right, 0x31));
#else
    out[0] = sum_lanes(a), out[1] = sum_lanes(b), out[2] = sum_lanes(c), out[3] = sum_lanes(d);
#endif
}

INLINE coarse_vec widen(const int16_t *from) {
#if LANES == 8
    return _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(_mm256_loadu_si256((const void *)from)));
#elif LANES == 4
    return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)from)));
#elif LANES == 2
    int16_t narrow __attribute__((vector_size(8)));
    memcpy(&narrow, from, sizeof narrow);
    return __builtin_convertvector(narrow, coarse_vec);
#else
    return *from;
#endif
}

INLINE vec coarse_to_lanes(coarse_vec value) {
#if LANES == 1
    return value;
#else
    typedef float half_vec __attribute__((vector_size(4 * LANES)));
    half_vec low, high;
    memcpy(&low, &value, sizeof low);
    memcpy(&high, (const char *)&value + sizeof low, sizeof high);
    return __builtin_convertvector(low + high, vec);
#endif
}
