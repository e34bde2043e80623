/* The standardised matrix Z, whose column j is (x_j - centre_j) * scale_j, however x is stored. */
#ifndef ENP_DESIGN_H
#define ENP_DESIGN_H

#include "support/scratch.h"

typedef enum {
    VARIES,
    FLAT,    /* one value in all the rows of positive weight */
    CONSTANT /* one value in all the rows */
} column_shape;

typedef struct {
    const int32_t *items; /* NULL for 0, 1, 2, ... */
    int32_t count;
} index_list;

static inline int32_t item_at(index_list list, int32_t at) {
    return list.items ? list.items[at] : at;
}

/* out[b * stride + a] = <z_left[a], weight * z_right[b]>. With no right list it is the left one.
 * `out` arrives cleared, and padded in both directions. No weight is negative. */
typedef struct {
    const double *weight;
    index_list left, right;
    double *out;
    int64_t stride;
} cross_request;

/* A cross request for one list, with its columns' products with the weights and with a residual. */
typedef struct {
    cross_request cross;
    const double *residual;
    double *totals, *gradient;
} expansion_request;

/* One fit's use of a design. */
typedef struct {
    enp_design *design;
    context *ctx;
    bool rounds; /* passes and `add` read rounded columns; see descent/rounding.h */
} design_user;

typedef struct {
    const enp_matrix *x;
    index_list rows;
    const enp_models *models;
    double *out; /* rows by models */
} prediction;

struct quadratic;
struct sweeper;

/* Vectors over rows have `stride` entries, and are zero in rows that are padding or left out
 * (but for the output of `add`, which is arbitrary there). */
typedef struct {
    /* Sets mean, variance and shape. */
    void (*measure)(context *ctx, enp_design *self);
    /* Once centres and scales are known: sets target_product and the costs. */
    void (*finish)(context *ctx, enp_design *self);
    /* out[i] = <z_columns[i], vector> */
    void (*products)(design_user *user, index_list columns, const double *vector, double *out);
    /* out[i] >= |<z_columns[i], vector>|, at less cost. Used if `has_cheap_bounds`, or with
     * rounded columns. */
    void (*bounds)(design_user *user, index_list columns, const double *vector, double *out);
    /* vector += sum of amounts[i] * z_columns[i] */
    void (*add)(design_user *user, index_list columns, const double *amounts, double *vector);
    /* The same two, for what rounding left out. Used if `can_round`. */
    void (*remainder_products)(design_user *user, index_list columns, const double *vector, double *out);
    void (*remainder_add)(design_user *user, index_list columns, const double *amounts, double *vector);
    void (*cross)(design_user *user, const cross_request *request);
    /* Used for lists of up to `most_expanded` columns. Weights may be negative. */
    void (*expand)(design_user *user, const expansion_request *request);
    /* Fills the Gram matrix of a subset from that of the whole. Used if `gram_is_derived`. */
    void (*derive_gram)(design_user *user, const double *whole_gram, double *gram);
    /* Runs a quadratic's passes through its residual. */
    struct sweeper *(*sweeper)(struct quadratic *model);
    /* These two are on x's own scale, so they need no design. */
    void (*read_column)(const enp_matrix *x, int32_t j, double *out);
    void (*predict)(context *ctx, const prediction *request);
} design_ops;

extern const design_ops dense_ops, sparse_ops, summed_ops;

static inline const design_ops *ops_for(const enp_matrix *x) {
    return x->column_starts ? &sparse_ops : &dense_ops;
}

struct enp_design {
    const design_ops *ops;
    void *storage;
    enp_data data;
    enp_design *whole; /* itself, unless it is a subset */
    int32_t n, p;
    int64_t stride, padded_p;

    index_list left_out;
    bool *included;
    double *weight; /* sums to 1 */
    double total_weight;

    double *mean, *variance;
    uint8_t *shape;
    double *centre;
    double *scale; /* 0 for a column that cannot be used */
    double *norm;  /* <weight, z^2> */
    /* |<z, weight * u>| <= this * (max |u| + |<weight, u>|). NULL if it would seldom help. */
    double *mean_size;

    double *target_mean, *target_variance;
    double *target_product; /* targets by padded_p: <z, weight * (target - its mean)> */

    /* For one column: its turn in a pass, a product or sum alone, and packing it for `cross`. */
    double column_cost, product_cost, pack_cost;
    double pair_cost;    /* one entry of a cross product */
    double gram_entries; /* the most that a Gram matrix may hold */
    int32_t most_expanded;
    double expanded_pair_cost;
    int32_t bounds_all_from; /* columns, from which bounding them all costs no more; or 0 */
    bool can_round, has_cheap_bounds, gram_is_derived;

    /* Built on first use, under the locks. */
    shared_int gram_lock, cache_lock;
    double *gram;
    double *rounding_step; /* of each rounded column of x; 0 if it lost nothing */
    arena memory, cache_memory;
};

/* The sum over the rows. A summed design's vectors hold more after them. */
static inline double sum_over_rows(const design_user *user, const double *vector) {
    return user->ctx->kernels->sum(vector, round_up(user->design->n, PADDING));
}

/* <z_a, weight * z_b> for all columns, padded_p by padded_p, formed once for all fits. */
const double *design_gram(design_user *user);

/* The cross products of a list, its totals and its gradient, by the cheapest way, and that cost. */
void design_expand(design_user *user, const expansion_request *request);
double expansion_cost(const enp_design *self, double size);

/* Copies one triangle of a square matrix, the entries [b * stride + a] with a < b, to the other. */
void mirror(double *matrix, int32_t size, int64_t stride);

#endif
