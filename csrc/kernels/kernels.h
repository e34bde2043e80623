/* The vector loops. One source (kernels.inc) is compiled once for each instruction set.
 *
 * A length or range over rows is a multiple of PADDING, unless a comment says otherwise. */
#ifndef ENP_KERNELS_H
#define ENP_KERNELS_H

#include "kernels/elements.h"

enum { PADDING = 8, COARSE_PADDING = 16, ROW_GROUP = 8, BLOCK = 4 };

/* Columns handled together, so that each vector over rows is read once for all of them. */
typedef struct {
    const void *values[BLOCK];
    double centre[BLOCK];
    uint8_t element[BLOCK];
} block;

/* Adds shift + sum of step * (column - centre) to a vector. */
typedef struct {
    block columns;
    double step[BLOCK];
    double shift;
} block_move;

/* With z the centred columns, v the weights and r the residual. */
typedef struct {
    double gradient[BLOCK];                /* <z, r> */
    double total[BLOCK];                   /* <z, v> */
    double cross[BLOCK * (BLOCK + 1) / 2]; /* <z, v z>, lower triangle by rows */
} block_sums;

/* What a sweep sums besides the gradient. */
typedef enum { NOTHING_MORE, PAIRS, EVERYTHING } measured; /* PAIRS leaves out squares and totals */

/* The residual is base - weight * movement. Without a base, the columns are int32 with centres of 0. */
typedef struct {
    const double *base, *weight;
    double *movement;
} lazy_residual;

/* Some rows of a list of columns, whose blocks arrive in turn. The sums are added to. */
typedef struct {
    const double *weight, *residual;
    int64_t begin, rows;
    double *packed, *weighted; /* room for these rows of every block, and of one */
    double *cross;             /* [a * stride + b] for a <= b: <z_a, v z_b> */
    double *gradient, *total;  /* as in block_sums */
    int64_t stride;
} cross_band;

/* Rows of a dense matrix, of any width. `ahead` are those to be read next, as many. */
typedef struct {
    const double *const *rows, *const *ahead;
    int32_t count, width;
    const double *centre;
} row_tile;

/* PADDING variables that are updated in turn. The matrices are PADDING square, by columns. */
typedef struct {
    double inverse[PADDING * PADDING]; /* from what the penalty leaves of the gradients to the steps */
    double earlier[PADDING * PADDING]; /* the cross products below the diagonal */
    double sign[PADDING], pull[PADDING], ridge[PADDING], curvature[PADDING];
    double room[PADDING]; /* for the gradient of a variable whose sign is 0 */
} cycle_group;

/* See descent/cycling.h. The last three are added to. */
typedef struct {
    int64_t width, stride;
    double *matrix, *gradient, *beta, *totals;
    cycle_group *groups;
    double largest_change, gain, moved;
} cycle_state;

/* A sparse band holds PADDING columns side by side, over any run of this many rows. */
enum { SPARSE_BAND_ROWS = 8192 };
static inline uint32_t place_in_band(int32_t row) { return (uint32_t)row % SPARSE_BAND_ROWS * PADDING; }

typedef struct {
    /* Applies `move` (if any) to the movement, then sums over `next`. If `begin` is the larger, it
     * takes the rows between them upwards. */
    void (*sweep)(const lazy_residual *residual, const block_move *move, const block *next,
                  measured measure, int64_t begin, int64_t end, block_sums *sums);
    void (*move)(const block_move *move, double *vector, int64_t begin, int64_t end);
    void (*products)(const block *columns, const double *vector, int64_t length, double *out);
    /* Sums over block `number`, and its products with those up to it. `ahead` points at the rows of
     * each column that will be read next. */
    void (*cross_block)(const cross_band *band, const block *columns, int32_t number,
                        const void *const *ahead);
    /* Updates the groups from variable `first` on. Returns the start of the first in which a sign
     * would change, which it leaves alone, or else the width. */
    int32_t (*cycle)(cycle_state *state, int32_t first);
    /* Products of the listed 16-bit columns; `length` is a multiple of COARSE_PADDING. */
    void (*coarse_products)(const int16_t *matrix, int64_t length, const int32_t *columns,
                            int32_t count, const float *vector, double *out);

    /* Converts a row of any length, and fetches the one at `ahead`. */
    void (*widen_row)(enp_element element, const void *row, const void *ahead, int32_t width,
                      double *out);
    /* sums += weights[i] * (rows[i] - centre) over ROW_GROUP rows of any width. The ROW_GROUP
     * after them are fetched. */
    void (*row_products)(enp_element element, const void *const *rows, const double *weights,
                         const double *centre, int32_t width, double *sums);
    /* With d the centred values: sums[q] += weights[q] * d for each of `sets` sets of row weights,
     * squares += weights[0] * d * d, and reach = max(reach, |d|). Arrays over columns, the tile's
     * centre too, are padded. */
    void (*moments)(const row_tile *tile, const double *weights, int32_t sets, int64_t set_stride,
                    double *sums, double *squares, double *reach);
    /* Writes (value - centre) * scale, rounded, for a tile of ROW_GROUP rows. Column j's values
     * start at out + j * stride. */
    void (*round)(const row_tile *tile, const double *scale, int16_t *out, int64_t stride);
    /* Writes (value - centre) * scale * row_scale. Row i of panel k starts at
     * out + k * panel_stride + i * panel. `panel` is a multiple of panel_width. */
    void (*pack)(const row_tile *tile, const double *scale, const double *row_scale, int32_t panel,
                 int64_t panel_stride, double *out);
    /* out[b * stride + a] += <left column a, right column b>, for up to panel_group panels on the
     * left and one on the right, each `rows` deep. */
    void (*multiply)(const double *left, int32_t panels, const double *right, int32_t rows,
                     double *out, int64_t stride);
    /* Sums values[i] times row rows[i] of a sparse band, until a row reaches `bottom` or `count`
     * are done. Returns how many were. */
    int64_t (*pick_rows)(const double *band, const int32_t *rows, const double *values, int64_t count,
                         int64_t bottom, double *out);
    int32_t lanes, panel_width, panel_group;

    double (*sum)(const double *a, int64_t length);
    double (*dot)(const double *a, const double *b, int64_t length);
    /* out = <a, w a>, <a, w b>, <b, w b> */
    void (*weighted_dots)(const double *a, const double *b, const double *w, int64_t length,
                          double *out);
    /* out = a * x + b * y */
    void (*combine)(double a, const double *x, double b, const double *y, int64_t length,
                    double *out);
    /* out = a * b */
    void (*product)(const double *a, const double *b, int64_t length, double *out);
    /* residual -= weight * movement; eta += movement (if given); movement = 0 */
    void (*settle)(double *movement, const double *weight, int64_t length, double *residual,
                   double *eta);
    /* movement += sign * residual / weight, where the residual is not 0. Returns the largest size. */
    double (*add_ratio)(double sign, const double *residual, const double *weight, int64_t length,
                        double *movement);
    /* Lists the j at which size > threshold * factor, and returns how many. */
    int32_t (*select)(const double *size, const double *factor, double threshold, int64_t length,
                      int32_t *out);

    /* out = exp(x clipped to +-limit), for a limit of at most 708 */
    void (*exp)(const double *x, double limit, int64_t length, double *out);
    /* Sum of a * log(origin + sign * (x clipped to [low, high])) */
    double (*log_sum)(const double *a, const double *x, double low, double high, double origin,
                      double sign, int64_t length);
    /* out = 1 / (1 + exp(-eta)), but 0 or 1 beyond +-limit */
    void (*logistic)(const double *eta, double limit, int64_t length, double *out);
    /* out = part / whole, but 0 below `low` and 1 above `high` */
    void (*share)(const double *part, const double *whole, double low, double high, int64_t length,
                  double *out);
    /* Replaces `part` within `whole` by `fresh`, held to odds between `least` and 1 / least. */
    void (*replace_part)(const double *fresh, double least, int64_t length, double *part,
                         double *whole);
    /* v = w p (1 - p) and r = w (y - p). Returns the sum of v. */
    double (*bernoulli)(const double *p, const double *y, const double *w, int64_t length,
                        double *v, double *r);
} kernel_table;

/* NULL if this build or this processor lacks the set. */
const kernel_table *kernels_for(enp_kernel_set set);

#if defined(__GNUC__) || defined(__clang__) || defined(ENP_ARM64)
#define ENP_HAS_PAIRS 1
#endif

extern const kernel_table scalar_kernels, portable_kernels, avx2_kernels, avx512_kernels;

#endif
