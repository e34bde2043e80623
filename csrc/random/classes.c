/* Multinomial draws of one trial. R keeps the share that is left in 80 bits, and its rounding
 * decides whether the last class with any weight uses a draw. Many compilers lack that type, so
 * a pair of doubles stands in for it. */
#include <math.h>

#include "random/stream.h"

enum { WIDE_BITS = 64 };

/* high + low, of which `high` is the nearest double. */
typedef struct {
    double high, low;
} wide;

static wide exact_sum(double a, double b) {
    double sum = a + b, part = sum - a;
    return (wide){sum, (a - (sum - part)) + (b - part)};
}

static wide rounded_sum(double a, double b) {
    wide sum = exact_sum(a, b);
    int exponent;
    if (frexp(sum.high, &exponent) == 0.5 && sum.low < 0) exponent--;
    double units = rint(ldexp(sum.low, WIDE_BITS - exponent));
    return exact_sum(sum.high, ldexp(units, exponent - WIDE_BITS));
}

static wide plus(wide a, double b) {
    wide sum = exact_sum(a.high, b);
    return rounded_sum(sum.high, sum.low + a.low);
}

static double ratio(double a, wide b) {
    double quotient = a / b.high;
    if (b.high == 0) return quotient;
    double remainder = fma(-quotient, b.high, a) - quotient * b.low;
    return rounded_sum(quotient, remainder / b.high).high;
}

/* Each class in turn gets one trial, at its share of what is left. */
static int64_t next_class(enp_stream *stream, const double *weights, int64_t classes) {
    double total = 0.0;
    for (int64_t k = 0; k < classes; k++) total += weights[k];
    wide remaining = {0.0, 0.0};
    for (int64_t k = 0; k < classes; k++) remaining = plus(remaining, weights[k] / total);
    for (int64_t k = 0; k < classes - 1; k++) {
        double share = weights[k] / total;
        if (enp_next_binomial(stream, 1, ratio(share, remaining))) return k;
        remaining = plus(remaining, -share);
    }
    return classes - 1;
}

void enp_draw_classes(enp_stream *stream, const double *weights, int64_t classes, int64_t count,
                      int64_t *out) {
    for (int64_t i = 0; i < count; i++) out[i] = next_class(stream, weights + i * classes, classes);
}
