/* The vector layer for AVX2 and AVX-512. */
#include <immintrin.h>

/* WHOLE names the operations whose last word is the register's width. */
#if LANES == 8
#define X86(operation) _mm512_##operation
#define WHOLE(operation) _mm512_##operation##_si512
typedef __m512d vec;
typedef __m512i bits;
typedef __m512 coarse_vec;
#else
#define X86(operation) _mm256_##operation
#define WHOLE(operation) _mm256_##operation##_si256
typedef __m256d vec;
typedef __m256i bits;
typedef __m256 coarse_vec;
#endif

INLINE vec splat(double value) { return X86(set1_pd)(value); }
INLINE vec load(const double *from) { return X86(loadu_pd)(from); }
INLINE void store(double *to, vec value) { X86(storeu_pd)(to, value); }
INLINE vec add(vec a, vec b) { return X86(add_pd)(a, b); }
INLINE vec sub(vec a, vec b) { return X86(sub_pd)(a, b); }
INLINE vec mul(vec a, vec b) { return X86(mul_pd)(a, b); }
INLINE vec divide(vec a, vec b) { return X86(div_pd)(a, b); }
INLINE vec negate(vec a) { return X86(xor_pd)(a, splat(-0.0)); }
INLINE vec mul_add(vec a, vec b, vec c) { return X86(fmadd_pd)(a, b, c); }
INLINE vec mul_sub(vec a, vec b, vec c) { return X86(fnmadd_pd)(a, b, c); }
INLINE vec smaller(vec a, vec b) { return X86(min_pd)(a, b); }
INLINE vec larger(vec a, vec b) { return X86(max_pd)(a, b); }

INLINE bits to_bits(vec value) { return WHOLE(castpd)(value); }
INLINE bits add_bits(bits a, bits b) { return X86(add_epi64)(a, b); }
INLINE bits sub_bits(bits a, bits b) { return X86(sub_epi64)(a, b); }
INLINE bits and_bits(bits a, bits b) { return WHOLE(and)(a, b); }
INLINE bits or_bits(bits a, bits b) { return WHOLE(or)(a, b); }
INLINE bits shift_left(bits a, int places) { return X86(sll_epi64)(a, _mm_cvtsi32_si128(places)); }
INLINE bits shift_right(bits a, int places) { return X86(srl_epi64)(a, _mm_cvtsi32_si128(places)); }

INLINE coarse_vec coarse_zero(void) { return X86(setzero_ps)(); }
INLINE coarse_vec coarse_load(const float *from) { return X86(loadu_ps)(from); }

INLINE coarse_vec coarse_mul_add(coarse_vec a, coarse_vec b, coarse_vec c) {
    return X86(add_ps)(X86(mul_ps)(a, b), c);
}

#if LANES == 8
INLINE vec from_bits(bits value) { return _mm512_castsi512_pd(value); }
INLINE bits splat_bits(uint64_t value) { return _mm512_set1_epi64((int64_t)value); }
INLINE unsigned lanes_less(vec a, vec b) { return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ); }

INLINE vec if_less(vec a, vec b, vec yes, vec no) {
    return _mm512_mask_blend_pd(_mm512_cmp_pd_mask(a, b, _CMP_LT_OQ), no, yes);
}

INLINE __m256d four_lanes(vec value) {
    return _mm256_add_pd(_mm512_castpd512_pd256(value), _mm512_extractf64x4_pd(value, 1));
}

INLINE vec load_int32(const int32_t *from) {
    return _mm512_cvtepi32_pd(_mm256_loadu_si256((const void *)from));
}

INLINE vec load_int8(const int8_t *from) {
    return _mm512_cvtepi64_pd(_mm512_cvtepi8_epi64(_mm_loadl_epi64((const void *)from)));
}

INLINE vec load_uint8(const uint8_t *from) {
    return _mm512_cvtepi64_pd(_mm512_cvtepu8_epi64(_mm_loadl_epi64((const void *)from)));
}

INLINE vec load_int16(const int16_t *from) {
    return _mm512_cvtepi64_pd(_mm512_cvtepi16_epi64(_mm_loadu_si128((const void *)from)));
}

INLINE vec load_float(const float *from) { return _mm512_cvtps_pd(_mm256_loadu_ps(from)); }

INLINE coarse_vec widen(const int16_t *from) {
    return _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(_mm256_loadu_si256((const void *)from)));
}

INLINE vec coarse_to_lanes(coarse_vec value) {
    return _mm512_cvtps_pd(
        _mm256_add_ps(_mm512_castps512_ps256(value), _mm512_extractf32x8_ps(value, 1)));
}
#else
INLINE vec from_bits(bits value) { return _mm256_castsi256_pd(value); }
INLINE bits splat_bits(uint64_t value) { return _mm256_set1_epi64x((int64_t)value); }

INLINE unsigned lanes_less(vec a, vec b) {
    return (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ));
}

INLINE vec if_less(vec a, vec b, vec yes, vec no) {
    return _mm256_blendv_pd(no, yes, _mm256_cmp_pd(a, b, _CMP_LT_OQ));
}

INLINE __m256d four_lanes(vec value) { return value; }

INLINE vec load_int32(const int32_t *from) {
    return _mm256_cvtepi32_pd(_mm_loadu_si128((const void *)from));
}

INLINE __m128i four_bytes(const void *from) {
    int32_t four;
    memcpy(&four, from, sizeof four);
    return _mm_cvtsi32_si128(four);
}

INLINE vec load_int8(const int8_t *from) {
    return _mm256_cvtepi32_pd(_mm_cvtepi8_epi32(four_bytes(from)));
}

INLINE vec load_uint8(const uint8_t *from) {
    return _mm256_cvtepi32_pd(_mm_cvtepu8_epi32(four_bytes(from)));
}

INLINE vec load_int16(const int16_t *from) {
    return _mm256_cvtepi32_pd(_mm_cvtepi16_epi32(_mm_loadl_epi64((const void *)from)));
}

INLINE vec load_float(const float *from) { return _mm256_cvtps_pd(_mm_loadu_ps(from)); }

INLINE coarse_vec widen(const int16_t *from) {
    return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)from)));
}

INLINE vec coarse_to_lanes(coarse_vec value) {
    return _mm256_cvtps_pd(_mm_add_ps(_mm256_castps256_ps128(value), _mm256_extractf128_ps(value, 1)));
}
#endif

INLINE double sum_lanes(vec value) {
    const __m256d four = four_lanes(value);
    const __m128d two = _mm_add_pd(_mm256_castpd256_pd128(four), _mm256_extractf128_pd(four, 1));
    return _mm_cvtsd_f64(_mm_add_sd(two, _mm_unpackhi_pd(two, two)));
}

INLINE void sum_lanes_of_four(vec a, vec b, vec c, vec d, double *out) {
    const __m256d ab = four_lanes(add(X86(unpacklo_pd)(a, b), X86(unpackhi_pd)(a, b)));
    const __m256d cd = four_lanes(add(X86(unpacklo_pd)(c, d), X86(unpackhi_pd)(c, d)));
    _mm256_storeu_pd(out, _mm256_add_pd(_mm256_permute2f128_pd(ab, cd, 0x20),
                                        _mm256_permute2f128_pd(ab, cd, 0x31)));
}
