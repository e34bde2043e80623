/* Poisson draws by the algorithm PD of Ahrens and Dieter (1982), "Computer generation of Poisson
 * deviates from modified normal distributions". The short names and the steps are the paper's. */
#include <math.h>

#include "random/stream.h"

enum { SMALLEST_NORMAL_MEAN = 10, LONGEST_SEARCH = 35, SMALLEST_STIRLING = 10, TERMS = 8 };

static const double NORMAL_PEAK = 0.398942280401432677940;

/* (log(1 + v) - v) / v^2 for |v| <= 1/4, highest power first. */
static const double LOG_SERIES[TERMS] = {0.1250060, -0.1384794, 0.1421878, -0.1661269,
                                         0.2000118, -0.2500068, 0.3333333, -0.5};

/* The probability factor * exp(exponent). */
typedef struct {
    double factor, exponent;
} probability;

static double draw_by_inversion(enp_stream *stream, double mu) {
    for (;;) {
        double u = enp_next_uniform(stream), mass = exp(-mu), total = mass;
        for (int k = 0; k <= LONGEST_SEARCH; k++) {
            if (u <= total) return k;
            mass *= mu / (k + 1);
            total += mass;
        }
    }
}

/* Procedure F, for the Poisson distribution. */
static probability poisson_at(double mu, double k) {
    if (k < SMALLEST_STIRLING) {
        double factorial = 1.0;
        for (int i = 2; i <= k; i++) factorial *= i;
        return (probability){pow(mu, k) / factorial, -mu};
    }
    double delta = 1.0 / 12 / k, v = (mu - k) / k, exponent;
    delta -= 4.8 * delta * delta * delta;
    if (fabs(v) <= 0.25) {
        double series = LOG_SERIES[0];
        for (int i = 1; i < TERMS; i++) series = series * v + LOG_SERIES[i];
        exponent = k * v * v * series;
    } else {
        exponent = k * log(1 + v) - (mu - k);
    }
    return (probability){NORMAL_PEAK / sqrt(k), exponent - delta};
}

/* Step P and procedure F, for the normal distribution rounded down. */
static probability normal_at(double mu, double s, double k) {
    double b1 = 1.0 / 24 / mu, b2 = 0.3 * b1 * b1, c3 = 1.0 / 7 * b1 * b2;
    double c2 = b2 - 15 * c3, c1 = b1 - 6 * b2 + 45 * c3, c0 = 1 - b1 + 3 * b2 - 15 * c3;
    double x = (k - mu + 0.5) / s, square = x * x;
    double correction = ((c3 * square + c2) * square + c1) * square + c0;
    return (probability){NORMAL_PEAK / s * correction, -0.5 * square};
}

/* Steps E and H: what the normal lacks, by rejection from a double exponential. */
static double draw_from_difference(enp_stream *stream, double mu, double s) {
    for (;;) {
        double e = enp_next_exponential(stream), u = 2 * enp_next_uniform(stream) - 1;
        double t = 1.8 + copysign(e, u);
        if (t <= -0.6744) continue;
        double k = floor(mu + s * t);
        probability p = poisson_at(mu, k), f = normal_at(mu, s, k);
        double excess = p.factor * exp(p.exponent + e) - f.factor * exp(f.exponent + e);
        if (0.1069 / mu * fabs(u) <= excess) return k;
    }
}

/* Steps N, I, S and Q. */
static double draw_from_normal(enp_stream *stream, double mu) {
    double s = sqrt(mu), k = floor(mu + s * enp_next_normal(stream));
    if (k >= floor(mu - 1.1484)) return k;
    if (k >= 0) {
        double u = enp_next_uniform(stream), gap = mu - k;
        if (6 * mu * mu * u >= gap * gap * gap) return k;
        probability p = poisson_at(mu, k), f = normal_at(mu, s, k);
        if (f.factor * (1 - u) <= p.factor * exp(p.exponent - f.exponent)) return k;
    }
    return draw_from_difference(stream, mu, s);
}

static double next_poisson(enp_stream *stream, double mu) {
    if (mu == 0) return 0;
    return mu < SMALLEST_NORMAL_MEAN ? draw_by_inversion(stream, mu) : draw_from_normal(stream, mu);
}

void enp_draw_poisson(enp_stream *stream, const double *means, int64_t count, int64_t *out) {
    for (int64_t i = 0; i < count; i++) out[i] = (int64_t)next_poisson(stream, means[i]);
}
