/* The vector layer by C's operators: on plain doubles, or on pairs where gcc and clang allow it. */

#if LANES == 1
typedef double vec;
typedef uint64_t bits;
typedef float coarse_vec;
#else
typedef double vec __attribute__((vector_size(16)));
typedef uint64_t bits __attribute__((vector_size(16)));
typedef float coarse_vec __attribute__((vector_size(16)));
#endif

#define RETURN_AS(type, from)             \
    type result;                          \
    memcpy(&result, from, sizeof result); \
    return result

INLINE vec splat(double value) { return value - (vec){0}; }
INLINE vec load(const double *from) { RETURN_AS(vec, from); }
INLINE void store(double *to, vec value) { memcpy(to, &value, sizeof value); }
INLINE vec add(vec a, vec b) { return a + b; }
INLINE vec sub(vec a, vec b) { return a - b; }
INLINE vec mul(vec a, vec b) { return a * b; }
INLINE vec divide(vec a, vec b) { return a / b; }
INLINE vec negate(vec a) { return -a; }
INLINE vec mul_add(vec a, vec b, vec c) { return a * b + c; }
INLINE vec mul_sub(vec a, vec b, vec c) { return c - a * b; }

INLINE bits to_bits(vec value) { RETURN_AS(bits, &value); }
INLINE vec from_bits(bits value) { RETURN_AS(vec, &value); }
INLINE bits splat_bits(uint64_t value) { return value + (bits){0}; }
INLINE bits add_bits(bits a, bits b) { return a + b; }
INLINE bits sub_bits(bits a, bits b) { return a - b; }
INLINE bits and_bits(bits a, bits b) { return a & b; }
INLINE bits or_bits(bits a, bits b) { return a | b; }
INLINE bits shift_left(bits a, int places) { return a << places; }
INLINE bits shift_right(bits a, int places) { return a >> places; }

INLINE coarse_vec coarse_zero(void) { return (coarse_vec){0}; }
INLINE coarse_vec coarse_load(const float *from) { RETURN_AS(coarse_vec, from); }
INLINE coarse_vec coarse_mul_add(coarse_vec a, coarse_vec b, coarse_vec c) { return a * b + c; }

#if LANES == 1
INLINE vec if_less(vec a, vec b, vec yes, vec no) { return a < b ? yes : no; }
INLINE unsigned lanes_less(vec a, vec b) { return a < b; }
INLINE double sum_lanes(vec value) { return value; }
INLINE vec load_int32(const int32_t *from) { return *from; }
INLINE vec load_int16(const int16_t *from) { return *from; }
INLINE vec load_int8(const int8_t *from) { return *from; }
INLINE vec load_uint8(const uint8_t *from) { return *from; }
INLINE vec load_float(const float *from) { return *from; }
INLINE coarse_vec widen(const int16_t *from) { return *from; }
INLINE vec coarse_to_lanes(coarse_vec value) { return value; }
#else
INLINE vec if_less(vec a, vec b, vec yes, vec no) {
    bits less = (bits)(a < b);
    return from_bits((to_bits(yes) & less) | (to_bits(no) & ~less));
}

INLINE unsigned lanes_less(vec a, vec b) { return (a[0] < b[0] ? 1u : 0u) | (a[1] < b[1] ? 2u : 0u); }
INLINE double sum_lanes(vec value) { return value[0] + value[1]; }
INLINE vec load_int32(const int32_t *from) { return (vec){from[0], from[1]}; }
INLINE vec load_int16(const int16_t *from) { return (vec){from[0], from[1]}; }
INLINE vec load_int8(const int8_t *from) { return (vec){from[0], from[1]}; }
INLINE vec load_uint8(const uint8_t *from) { return (vec){from[0], from[1]}; }
INLINE vec load_float(const float *from) { return (vec){from[0], from[1]}; }

INLINE coarse_vec widen(const int16_t *from) {
    int16_t narrow __attribute__((vector_size(8)));
    memcpy(&narrow, from, sizeof narrow);
    return __builtin_convertvector(narrow, coarse_vec);
}

INLINE vec coarse_to_lanes(coarse_vec value) {
    float low __attribute__((vector_size(8))), high __attribute__((vector_size(8)));
    memcpy(&low, &value, sizeof low);
    memcpy(&high, (const char *)&value + sizeof low, sizeof high);
    return __builtin_convertvector(low + high, vec);
}
#endif

INLINE vec smaller(vec a, vec b) { return if_less(a, b, a, b); }
INLINE vec larger(vec a, vec b) { return if_less(b, a, a, b); }

INLINE void sum_lanes_of_four(vec a, vec b, vec c, vec d, double *out) {
    out[0] = sum_lanes(a), out[1] = sum_lanes(b), out[2] = sum_lanes(c), out[3] = sum_lanes(d);
}
