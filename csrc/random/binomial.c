/* Binomial draws by the algorithms BINV and BTPE of Kachitvichyanukul and Schmeiser (1988),
 * "Binomial random variate generation". The one-letter names are the paper's. Both algorithms
 * take p <= 1/2. */
#include <math.h>

#include "random/stream.h"

enum { SMALLEST_BTPE_MEAN = 30, LONGEST_SEARCH = 110, LONGEST_RECURSION = 20 };

static double draw_by_inversion(enp_stream *stream, double n, double p) {
    double q = 1.0 - p, odds = p / q, chance_of_none = pow(q, n);
    for (;;) {
        double u = enp_next_uniform(stream), mass = chance_of_none;
        for (int y = 0; y <= LONGEST_SEARCH + 1; y++) {
            if (u < mass) return y;
            u -= mass;
            mass *= odds * (n + 1) / (y + 1) - odds;
        }
    }
}

static double stirling_remainder(double x) {
    double square = x * x;
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320;
}

/* Step 5: whether v lies under the ratio of the probabilities at y and at the mode m. */
static bool is_accepted(double n, double p, double m, double y, double v) {
    double q = 1.0 - p, variance = n * p * q, k = fabs(y - m);
    if (k <= LONGEST_RECURSION || k >= variance / 2 - 1) {
        double odds = p / q, a = odds * (n + 1), ratio = 1.0;
        for (double i = m + 1; i <= y; i++) ratio *= a / i - odds;
        for (double i = y + 1; i <= m; i++) ratio /= a / i - odds;
        return v <= ratio;
    }
    double margin = (k / variance) * ((k * (k / 3 + 0.625) + 1.0 / 6) / variance + 0.5);
    /* R accepts draws as if -k*k wrapped in 32 bits, which shows at a variance above about 5e7. */
    double normal = (int32_t)(0u - (uint32_t)k * (uint32_t)k) / (2 * variance), height = log(v);
    if (height < normal - margin) return true;
    if (height > normal + margin) return false;
    double x1 = y + 1, f1 = m + 1, z = n + 1 - m, w = n - y + 1;
    return height <= (m + 0.5) * log(f1 / x1) + (n - m + 0.5) * log(z / w) +
                         (y - m) * log(w * p / (x1 * q)) + stirling_remainder(f1) +
                         stirling_remainder(z) + stirling_remainder(x1) + stirling_remainder(w);
}

static double tail_rate(double a) { return a * (1 + 0.5 * a); }

/* Rejection from a hat of a triangle, two parallelograms and two exponential tails. */
static double draw_by_rejection(enp_stream *stream, double n, double p) {
    double q = 1.0 - p, peak = n * p + p, m = floor(peak);
    double p1 = floor(2.195 * sqrt(n * p * q) - 4.6 * q) + 0.5;
    double middle = m + 0.5, left = middle - p1, right = middle + p1;
    double c = 0.134 + 20.5 / (15.3 + m);
    double left_rate = tail_rate((peak - left) / (peak - left * p));
    double right_rate = tail_rate((right - peak) / (right * q));
    double p2 = p1 * (1 + c + c), p3 = p2 + c / left_rate, p4 = p3 + c / right_rate;
    for (;;) {
        double u = p4 * enp_next_uniform(stream), v = enp_next_uniform(stream), y;
        if (u <= p1) return trunc(middle - p1 * v + u);
        if (u <= p2) {
            double x = left + (u - p1) / c;
            v = v * c + 1 - fabs(middle - x) / p1;
            if (v > 1 || v <= 0) continue;
            y = trunc(x);
        } else if (u <= p3) {
            y = trunc(left + log(v) / left_rate);
            v = v * (u - p2) * left_rate;
        } else {
            y = trunc(right - log(v) / right_rate);
            v = v * (u - p3) * right_rate;
        }
        if (y >= 0 && y <= n && is_accepted(n, p, m, y, v)) return y;
    }
}

int64_t enp_next_binomial(enp_stream *stream, double n, double chance) {
    if (n == 0 || chance == 0) return 0;
    if (chance >= 1) return (int64_t)n;
    double p = fmin(chance, 1.0 - chance);
    double y = n * p < SMALLEST_BTPE_MEAN ? draw_by_inversion(stream, n, p)
                                          : draw_by_rejection(stream, n, p);
    return (int64_t)(chance > 0.5 ? n - y : y);
}

void enp_draw_binomial(enp_stream *stream, const double *trials, const double *chances,
                       int64_t count, int64_t *out) {
    for (int64_t i = 0; i < count; i++) out[i] = enp_next_binomial(stream, trials[i], chances[i]);
}
