/* A dense x, read where it lies, in any order and of any element. Columns that coordinate descent
 * needs are copied, once, to a cache that all the subsets of a design share. */
#ifndef ENP_DENSE_H
#define ENP_DENSE_H

#include "design/design.h"

/* Weighted sums of x - origin, by column. */
typedef struct {
    double *sums; /* 1 + targets by padded_p: plain, then times each centred target */
    double *squares, *reach;
} column_sums;

/* A rounded column is origin + unit * (an int32 + an int8 / 256). */
typedef enum { PLAIN, LEADING, REMAINDER, LAYERS } column_layer;

typedef struct {
    double *origin;
    column_sums totals;
    double *drift; /* a subset's mean minus the whole's centre, without cancellation */
    /* The rest belong to the whole design, and the first two are under its cache lock. */
    const void **cached[LAYERS];
    int16_t *coarse;
    uint8_t *cached_as; /* each plain column's element */
    double *unit;
} dense_storage;

static inline dense_storage *dense_of(const enp_design *design) { return design->storage; }

static inline enp_column dense_column(const enp_matrix *x, int64_t j) {
    if (x->apart) return x->apart[j];
    return (enp_column){advanced(x->element, x->values, j * x->column_stride), x->row_stride, x->element};
}

static inline double column_entry(enp_column column, int64_t i) {
    return entry_as(column.element, column.values, i * column.stride);
}

static inline bool has_contiguous_rows(const enp_matrix *x) {
    return !x->apart && x->column_stride == 1;
}

/* Of an x with contiguous rows. */
static inline const void *dense_row(const enp_matrix *x, int64_t i, int64_t first) {
    return advanced(x->element, x->values, i * x->row_stride + first);
}

/* Points `pointers` at a tile of x, first copying it to `copy` unless it is rows of float64. */
void dense_rows(const kernel_table *kernels, const enp_matrix *x, index_list rows, index_list columns,
                int32_t first, int32_t width, double *copy, const double **pointers);

/* The group that starts at `first`, of `count` rows in all. */
static inline row_tile row_group(const double *const *rows, int32_t first, int32_t count,
                                 int32_t width, const double *centre) {
    const int32_t size = MIN(ROW_GROUP, count - first);
    return (row_tile){rows + first, rows + MIN(first + ROW_GROUP, count - size), size, width, centre};
}

/* The rows with positive weight. `rows` has room for all. */
index_list weighted_rows(const enp_design *self, const double *weight, int32_t *rows);

void dense_open_cache(context *ctx, enp_design *whole);
void dense_cache_columns(design_user *user, index_list columns);

static inline column_layer layer_of(const design_user *user) { return user->rounds ? LEADING : PLAIN; }

/* Puts a cached column in place k of a block, and returns what standardises it once centred. */
static inline double place_column(const enp_design *self, column_layer layer, int32_t j, int k,
                                  block *columns) {
    const dense_storage *cache = dense_of(self->whole);
    columns->values[k] = cache->cached[layer][j];
    if (layer == PLAIN) {
        columns->element[k] = cache->cached_as[j];
        columns->centre[k] = self->centre[j];
        return self->scale[j];
    }
    columns->element[k] = layer == LEADING ? ENP_INT32 : ENP_INT8;
    columns->centre[k] = layer == LEADING ? (self->centre[j] - cache->origin[j]) / cache->unit[j] : 0;
    return self->scale[j] * cache->unit[j] * (layer == LEADING ? 1 : 1 / 256.0);
}

/* The same from position `first` of a list. Past its end, the first stands in. */
static inline block dense_block(const enp_design *self, column_layer layer, index_list columns,
                                int32_t first, double *scale) {
    block result;
    for (int k = 0; k < BLOCK; k++) {
        const int32_t j = item_at(columns, first + k < columns.count ? first + k : first);
        scale[k] = place_column(self, layer, j, k, &result);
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
void dense_add_remainder_products(design_user *user, index_list columns, const double *vector,
                                  double *out);
void dense_scan(design_user *user, index_list columns, const double *vector, double *out);
void dense_coarse_bounds(design_user *user, index_list columns, const double *vector, double *out);
void dense_cross(design_user *user, const cross_request *request);
void dense_expand(design_user *user, const expansion_request *request);
void dense_derive_gram(design_user *user, const double *whole_gram, double *gram);
struct sweeper *dense_sweeper(struct quadratic *model);
void dense_predict(context *ctx, const prediction *request);

#endif
