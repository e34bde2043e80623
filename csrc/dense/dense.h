/* A dense x, read where it lies, in either order. Columns that coordinate descent needs are
 * copied, once, to a cache that all the subsets of a design share. */
#ifndef ENP_DENSE_H
#define ENP_DENSE_H

#include "design/design.h"

/* Weighted sums of x - origin, by column. */
typedef struct {
    double *sums; /* 1 + targets by padded_p: plain, then times each centred target */
    double *squares, *reach;
} column_sums;

typedef struct {
    double *origin;
    column_sums totals;
    double *drift; /* a subset's mean minus the whole's centre, without cancellation */
    /* These two belong to the whole design, under its cache lock. */
    const double **cached;
    int16_t *coarse;
} dense_storage;

static inline dense_storage *dense_of(const enp_design *design) { return design->storage; }

static inline const double *dense_entry(const enp_matrix *x, int64_t i, int64_t j) {
    return x->values + i * x->row_stride + j * x->column_stride;
}

/* Points `pointers` at a tile of x, first copying it to `copy` unless its rows are contiguous. */
void dense_rows(const enp_matrix *x, const int32_t *rows, int32_t count, index_list columns,
                int32_t first, int32_t width, double *copy, const double **pointers);

/* The group that starts at `first`, of `count` rows in all. */
static inline row_tile row_group(const double *const *rows, int32_t first, int32_t count,
                                 int32_t width, const double *centre) {
    const int32_t size = MIN(ROW_GROUP, count - first);
    return (row_tile){rows + first, rows + MIN(first + ROW_GROUP, count - size), size, width, centre};
}

/* The rows with positive weight. `rows` has room for all. */
index_list weighted_rows(const enp_design *self, const double *weight, int32_t *rows);

void dense_cache_columns(design_user *user, index_list columns);

/* Cached columns from position `first` of a list. Past its end, the first stands in. */
static inline block dense_block(const enp_design *self, index_list columns, int32_t first) {
    const double **cached = dense_of(self->whole)->cached;
    block result;
    for (int k = 0; k < BLOCK; k++) {
        int32_t j = item_at(columns, first + k < columns.count ? first + k : first);
        result.values[k] = cached[j];
        result.centre[k] = self->centre[j];
    }
    return result;
}

/* Rows are split for threads by the size of the problem alone. */
enum { MOST_ROW_TILES = 32 };
typedef struct {
    int32_t count;
    int64_t length, end;
} row_tiling;

row_tiling dense_row_tiling(const enp_design *self);

static inline int64_t tile_start(row_tiling tiling, int32_t tile) {
    return MIN(tile * tiling.length, tiling.end);
}

void dense_measure(context *ctx, enp_design *self);
void dense_bounds(design_user *user, index_list columns, const double *vector, double *out);
void dense_cross(design_user *user, const cross_request *request);
void dense_expand(design_user *user, const expansion_request *request);
void dense_derive_gram(design_user *user, const double *whole_gram, double *gram);
struct sweeper *dense_sweeper(struct quadratic *model);
void dense_predict(context *ctx, const prediction *request);

#endif
