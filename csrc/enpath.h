/* The core's public interface. This file is also the cffi declaration, so it holds plain
 * declarations only. */
#ifndef ENPATH_H
#define ENPATH_H

#include <stdbool.h>
#include <stdint.h>

/* ---- Status ------------------------------------------------------------------------------- */

typedef enum { ENP_OK, ENP_NO_MEMORY } enp_status;

/* ---- R's random numbers ------------------------------------------------------------------- */

/* The caller owns the stream and keeps two threads from using it at once. Every `out` holds
 * `count` values, and positions count from 0. */
typedef struct {
    uint32_t words[624];
    int32_t next;
    bool rounding; /* draw positions as R did before 3.6 */
} enp_stream;

void enp_stream_seed(enp_stream *stream, uint32_t seed, bool rounding);
void enp_draw_uniform(enp_stream *stream, int64_t count, double *out);
void enp_draw_normal(enp_stream *stream, int64_t count, double *out);

/* `trials` (whole numbers) and `chances` hold `count` values each. */
void enp_draw_binomial(enp_stream *stream, const double *trials, const double *chances,
                       int64_t count, int64_t *out);

/* One class for each row of `weights`, which is row-major, `count` by `classes`. */
void enp_draw_classes(enp_stream *stream, const double *weights, int64_t classes, int64_t count,
                      int64_t *out);

/* Without `replace`, `count` is at most `population`, and at most the number of positive weights.
 * `weights` holds `population` finite, non-negative values with a positive sum. */
enp_status enp_sample(enp_stream *stream, int64_t population, bool replace, int64_t count,
                      int64_t *out);
enp_status enp_sample_weighted(enp_stream *stream, int64_t population, const double *weights,
                               bool replace, int64_t count, int64_t *out);

#endif
