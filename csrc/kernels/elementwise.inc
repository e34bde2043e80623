/* Arithmetic on whole vectors. */

#define EACH_VECTOR(i) for (int64_t i = 0; i < length; i += LANES)

KERNEL double sum(const double *a, int64_t length) {
    vec total = splat(0);
    EACH_VECTOR(i) total = add(total, load(a + i));
    return sum_lanes(total);
}

KERNEL double dot(const double *a, const double *b, int64_t length) {
    vec total = splat(0);
    EACH_VECTOR(i) total = mul_add(load(a + i), load(b + i), total);
    return sum_lanes(total);
}

KERNEL void weighted_dots(const double *a, const double *b, const double *w, int64_t length,
                          double *out) {
    vec aa = splat(0), ab = splat(0), bb = splat(0);
    EACH_VECTOR(i) {
        vec left = load(a + i), right = load(b + i), weight = load(w + i);
        aa = mul_add(mul(left, weight), left, aa);
        ab = mul_add(mul(left, weight), right, ab);
        bb = mul_add(mul(right, weight), right, bb);
    }
    out[0] = sum_lanes(aa), out[1] = sum_lanes(ab), out[2] = sum_lanes(bb);
}

KERNEL void combine(double a, const double *x, double b, const double *y, int64_t length,
                    double *out) {
    EACH_VECTOR(i) store(out + i, mul_add(splat(a), load(x + i), mul(splat(b), load(y + i))));
}

KERNEL void product(const double *a, const double *b, int64_t length, double *out) {
    EACH_VECTOR(i) store(out + i, mul(load(a + i), load(b + i)));
}

KERNEL void settle(double *movement, const double *weight, int64_t length, double *residual,
                   double *eta) {
    EACH_VECTOR(i) {
        vec u = load(movement + i);
        store(residual + i, mul_sub(u, load(weight + i), load(residual + i)));
        if (eta) store(eta + i, add(load(eta + i), u));
        store(movement + i, splat(0));
    }
}

KERNEL double add_ratio(double sign, const double *residual, const double *weight, int64_t length,
                        double *movement) {
    vec largest = splat(0);
    EACH_VECTOR(i) {
        const vec r = load(residual + i);
        const vec ratio = if_less(splat(0), magnitude(r), divide(r, load(weight + i)), splat(0));
        store(movement + i, mul_add(splat(sign), ratio, load(movement + i)));
        largest = larger(largest, magnitude(ratio));
    }
    return largest_lane(largest);
}

KERNEL int32_t select_above(const double *size, const double *factor, double threshold,
                            int64_t length, int32_t *out) {
    int32_t count = 0;
    EACH_VECTOR(j) {
        unsigned above = lanes_less(mul(splat(threshold), load(factor + j)), load(size + j));
#if LANES == 8
        __m256i index = _mm256_add_epi32(_mm256_set1_epi32((int32_t)j),
                                         _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
        _mm256_storeu_si256((void *)(out + count),
                            _mm256_maskz_compress_epi32((__mmask8)above, index));
        count += (int32_t)_mm_popcnt_u32(above);
#else
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            out[count] = (int32_t)j + lane;
            count += (int32_t)(above >> lane & 1);
        }
#endif
    }
    return count;
}

KERNEL void share(const double *part, const double *whole, double low, double high, int64_t length,
                  double *out) {
    EACH_VECTOR(i) {
        vec p = divide(load(part + i), load(whole + i));
        store(out + i, if_less(p, splat(low), splat(0), if_less(splat(high), p, splat(1), p)));
    }
}

KERNEL void replace_part(const double *fresh, double least, int64_t length, double *part,
                         double *whole) {
    EACH_VECTOR(i) {
        vec rest = sub(load(whole + i), load(part + i));
        vec held = clip(load(fresh + i), mul(rest, splat(least)), mul(rest, splat(1 / least)));
        store(part + i, held);
        store(whole + i, add(rest, held));
    }
}

KERNEL double bernoulli(const double *p, const double *y, const double *w, int64_t length,
                        double *v, double *r) {
    vec total = splat(0);
    EACH_VECTOR(i) {
        vec chance = load(p + i), weight = load(w + i);
        vec variance = mul(mul(weight, chance), sub(splat(1), chance));
        store(v + i, variance);
        store(r + i, mul(weight, sub(load(y + i), chance)));
        total = add(total, variance);
    }
    return sum_lanes(total);
}
