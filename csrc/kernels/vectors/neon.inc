/* The vector layer on arm64. */
#include <arm_neon.h>

typedef float64x2_t vec;
typedef uint64x2_t bits;
typedef float32x4_t coarse_vec;

INLINE vec splat(double value) { return vdupq_n_f64(value); }
INLINE vec load(const double *from) { return vld1q_f64(from); }
INLINE void store(double *to, vec value) { vst1q_f64(to, value); }
INLINE vec add(vec a, vec b) { return vaddq_f64(a, b); }
INLINE vec sub(vec a, vec b) { return vsubq_f64(a, b); }
INLINE vec mul(vec a, vec b) { return vmulq_f64(a, b); }
INLINE vec divide(vec a, vec b) { return vdivq_f64(a, b); }
INLINE vec negate(vec a) { return vnegq_f64(a); }
INLINE vec mul_add(vec a, vec b, vec c) { return vfmaq_f64(c, a, b); }
INLINE vec mul_sub(vec a, vec b, vec c) { return vfmsq_f64(c, a, b); }
INLINE vec if_less(vec a, vec b, vec yes, vec no) { return vbslq_f64(vcltq_f64(a, b), yes, no); }

/* NEON's own minimum and maximum treat NaN differently from the other sets'. */
INLINE vec smaller(vec a, vec b) { return if_less(a, b, a, b); }
INLINE vec larger(vec a, vec b) { return if_less(b, a, a, b); }

INLINE unsigned lanes_less(vec a, vec b) {
    const bits less = vcltq_f64(a, b);
    return (unsigned)((vgetq_lane_u64(less, 0) & 1) | (vgetq_lane_u64(less, 1) & 2));
}

INLINE double sum_lanes(vec value) { return vaddvq_f64(value); }

INLINE void sum_lanes_of_four(vec a, vec b, vec c, vec d, double *out) {
    store(out, vpaddq_f64(a, b));
    store(out + 2, vpaddq_f64(c, d));
}

INLINE vec load_int32(const int32_t *from) { return vcvtq_f64_s64(vmovl_s32(vld1_s32(from))); }
INLINE vec load_float(const float *from) { return vcvt_f64_f32(vld1_f32(from)); }

INLINE vec pair_of(int64_t first, int64_t second) {
    return vcvtq_f64_s64(vsetq_lane_s64(second, vdupq_n_s64(first), 1));
}

INLINE vec load_int16(const int16_t *from) { return pair_of(from[0], from[1]); }
INLINE vec load_int8(const int8_t *from) { return pair_of(from[0], from[1]); }
INLINE vec load_uint8(const uint8_t *from) { return pair_of(from[0], from[1]); }

INLINE bits to_bits(vec value) { return vreinterpretq_u64_f64(value); }
INLINE vec from_bits(bits value) { return vreinterpretq_f64_u64(value); }
INLINE bits splat_bits(uint64_t value) { return vdupq_n_u64(value); }
INLINE bits add_bits(bits a, bits b) { return vaddq_u64(a, b); }
INLINE bits sub_bits(bits a, bits b) { return vsubq_u64(a, b); }
INLINE bits and_bits(bits a, bits b) { return vandq_u64(a, b); }
INLINE bits or_bits(bits a, bits b) { return vorrq_u64(a, b); }
INLINE bits shift_left(bits a, int places) { return vshlq_u64(a, vdupq_n_s64(places)); }
INLINE bits shift_right(bits a, int places) { return vshlq_u64(a, vdupq_n_s64(-places)); }

INLINE coarse_vec coarse_zero(void) { return vdupq_n_f32(0); }
INLINE coarse_vec coarse_load(const float *from) { return vld1q_f32(from); }
INLINE coarse_vec coarse_mul_add(coarse_vec a, coarse_vec b, coarse_vec c) { return vfmaq_f32(c, a, b); }
INLINE coarse_vec widen(const int16_t *from) { return vcvtq_f32_s32(vmovl_s16(vld1_s16(from))); }

INLINE vec coarse_to_lanes(coarse_vec value) {
    return vcvt_f64_f32(vadd_f32(vget_low_f32(value), vget_high_f32(value)));
}
