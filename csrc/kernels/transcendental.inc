/* exp and log, to about one unit in the last place. */

/* ln 2 in two parts, the first short enough that its multiples are exact. */
static const double LN2_HIGH = 0x1.62e42feep-1, LN2_LOW = 0x1.a39ef35793c76p-33;

/* For |x| <= 708: x = k ln 2 + r, and the Taylor series in r. */
INLINE vec vector_exp(vec x) {
    static const double inverse_factorial[] = {
        1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880,
        1.0 / 40320,      1.0 / 5040,      1.0 / 720,      1.0 / 120,     1.0 / 24,
        1.0 / 6,          1.0 / 2,         1,              1};
    vec rounded = mul_add(x, splat(0x1.71547652b82fep0), splat(ROUNDER));
    vec k = sub(rounded, splat(ROUNDER));
    vec r = mul_add(k, splat(-LN2_LOW), mul_add(k, splat(-LN2_HIGH), x));
    vec series = splat(inverse_factorial[0]);
    UNROLLED for (int term = 1; term < 14; term++)
        series = mul_add(series, r, splat(inverse_factorial[term]));
    return mul(series, from_bits(shift_left(add_bits(to_bits(rounded), splat_bits(1023)), 52)));
}

/* For normal x > 0: x = 2^k m with m near 1, and the series of 2 atanh((m - 1) / (m + 1)). */
INLINE vec vector_log(vec x) {
    const uint64_t one = 0x3ff0000000000000, root_half = 0x3fe6a09e667f3bcd;
    bits exponent = shift_right(add_bits(to_bits(x), splat_bits(one - root_half)), 52);
    vec m = from_bits(add_bits(sub_bits(to_bits(x), shift_left(exponent, 52)), splat_bits(one)));
    vec k = sub(from_bits(add_bits(exponent, to_bits(splat(ROUNDER)))), splat(ROUNDER + 1023));
    vec s = divide(sub(m, splat(1)), add(m, splat(1))), square = mul(s, s), series = splat(2.0 / 21);
    UNROLLED for (int odd = 19; odd > 0; odd -= 2)
        series = mul_add(series, square, splat(2.0 / odd));
    return mul_add(k, splat(LN2_HIGH), mul_add(s, series, mul(k, splat(LN2_LOW))));
}

KERNEL void clipped_exp(const double *x, double limit, int64_t length, double *out) {
    EACH_VECTOR(i) store(out + i, vector_exp(clip(load(x + i), splat(-limit), splat(limit))));
}

KERNEL double log_sum(const double *a, const double *x, double low, double high, double origin,
                      double sign, int64_t length) {
    vec total = splat(0);
    EACH_VECTOR(i) {
        vec held = clip(load(x + i), splat(low), splat(high));
        total = mul_add(load(a + i), vector_log(mul_add(splat(sign), held, splat(origin))), total);
    }
    return sum_lanes(total);
}

KERNEL void logistic(const double *eta, double limit, int64_t length, double *out) {
    const vec low = splat(-limit), high = splat(limit);
    EACH_VECTOR(i) {
        vec x = load(eta + i), against = vector_exp(negate(clip(x, low, high)));
        vec p = divide(splat(1), add(splat(1), against));
        store(out + i, if_less(x, low, splat(0), if_less(high, x, splat(1), p)));
    }
}
