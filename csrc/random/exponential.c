/* Exponential draws by the algorithm SA of Ahrens and Dieter (1972), "Computer methods for
 * sampling from the exponential and normal distributions". */
#include <math.h>

#include "random/stream.h"

static const double LN_2 = 0.693147180559945309417;

double enp_next_exponential(enp_stream *stream) {
    /* Each leading zero bit of the uniform is worth ln 2, and the bits after them are reused. */
    double start = 0.0, u = 2 * enp_next_uniform(stream);
    for (; u <= 1; u += u) start += LN_2;
    u -= 1;
    if (u <= LN_2) return start + u;

    /* The least of k uniforms, where k has the probability (ln 2)^k / k!. These sum to 1, and u
     * is at most 1, so the series ends where rounding stops it. */
    double least = enp_next_uniform(stream), term = LN_2, total = LN_2;
    for (int k = 2; u > total && term > 0x1p-53; k++) {
        least = fmin(least, enp_next_uniform(stream));
        term *= LN_2 / k;
        total += term;
    }
    return start + least * LN_2;
}

void enp_draw_exponential(enp_stream *stream, int64_t count, double *out) {
    for (int64_t i = 0; i < count; i++) out[i] = enp_next_exponential(stream);
}
