/* The vector layer. MSVC has no operators on vectors, so kernels use only these functions.
 * Each file in vectors/ defines three types and the operations on them:
 *
 *   vec         LANES doubles: splat, load, store, add, sub, mul, divide, negate, smaller, larger
 *               mul_add(a, b, c) is c + a b, and mul_sub is c - a b; both fuse where they can
 *               if_less(a, b, yes, no) is a < b ? yes : no
 *               lanes_less(a, b) has one bit for each lane in which a < b
 *               sum_lanes; sum_lanes_of_four shares the shuffles of four such sums
 *               load_float, load_int32, load_int16, load_int8 and load_uint8 convert LANES entries
 *   bits        LANES uint64_t: to_bits, from_bits, splat_bits, add_bits, sub_bits, and_bits,
 *               or_bits, shift_left, shift_right
 *   coarse_vec  COARSE_LANES floats: coarse_zero, coarse_load, coarse_mul_add
 *               widen converts int16_t; coarse_to_lanes adds the halves into a vec */
#include <string.h>

#define KERNEL static TARGET
#define INLINE ALWAYS_INLINE TARGET

#if LANES >= 4
#include "kernels/vectors/x86.inc"
#elif LANES == 2 && defined(ENP_ARM64)
#include "kernels/vectors/neon.inc"
#else
#include "kernels/vectors/operators.inc"
#endif

enum { COARSE_LANES = sizeof(coarse_vec) / sizeof(float) };

/* Adding this leaves the nearest integer in the low bits. */
static const double ROUNDER = 0x1.8p52;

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

INLINE vec load_as(enp_element element, const void *values, int64_t at) {
    if (element == ENP_FLOAT64) return load((const double *)values + at);
    if (element == ENP_INT8) return load_int8((const int8_t *)values + at);
    if (element == ENP_FLOAT32) return load_float((const float *)values + at);
    if (element == ENP_INT32) return load_int32((const int32_t *)values + at);
    if (element == ENP_UINT8) return load_uint8((const uint8_t *)values + at);
    return load_int16((const int16_t *)values + at);
}

INLINE vec clip(vec value, vec low, vec high) { return smaller(high, larger(low, value)); }

INLINE vec magnitude(vec value) { return larger(value, negate(value)); }

INLINE double largest_lane(vec value) {
    double lanes[LANES], largest;
    store(lanes, value);
    largest = lanes[0];
    UNROLLED for (int lane = 1; lane < LANES; lane++)
        largest = lanes[lane] > largest ? lanes[lane] : largest;
    return largest;
}
