#include <math.h>

#include "dense/dense.h"
#include "support/team.h"

/* Several columns at once fill whole cache lines of the copy. */
ALWAYS_INLINE void turn_columns(const enp_element element, const enp_matrix *x, index_list rows,
                                index_list columns, int32_t first, const int together,
                                double *restrict copy, int64_t width) {
    const void *from[PADDING];
    for (int k = 0; k < together; k++) from[k] = dense_column(x, item_at(columns, first + k)).values;
    const int64_t stride = dense_column(x, item_at(columns, first)).stride;
    for (int32_t i = 0; i < rows.count; i++) {
        const int64_t place = rows.items[i] * stride;
        for (int k = 0; k < together; k++) copy[i * width + k] = entry_as(element, from[k], place);
    }
}

void dense_rows(const kernel_table *kernels, const enp_matrix *x, index_list rows, index_list columns,
                int32_t first, int32_t width, double *copy, const double **pointers) {
    const bool in_order = has_contiguous_rows(x) && !columns.items;
    const bool in_place = in_order && x->element == ENP_FLOAT64;
    for (int32_t i = 0; i < rows.count; i++) {
        const int64_t row = rows.items[i];
        pointers[i] = in_place ? dense_row(x, row, first) : copy + (int64_t)i * width;
        if (in_order && !in_place)
            kernels->widen_row(x->element, dense_row(x, row, first),
                               dense_row(x, MIN(row + 2 * ROW_GROUP, x->rows - 1), first), width,
                               copy + (int64_t)i * width);
    }
    if (in_order) return;
    int32_t at = 0;
    for (; !x->apart && at + PADDING <= width; at += PADDING)
        BY_ELEMENT(x->element, turn_columns, x, rows, columns, first + at, PADDING, copy + at, width)
    for (; at < width; at++)
        BY_ELEMENT(dense_column(x, item_at(columns, first + at)).element, turn_columns, x, rows, columns,
                   first + at, 1, copy + at, width)
}

static void dense_read_column(const enp_matrix *x, int32_t j, double *out) {
    const enp_column column = dense_column(x, j);
    for (int32_t i = 0; i < x->rows; i++) out[i] = column_entry(column, i);
}

index_list weighted_rows(const enp_design *self, const double *weight, int32_t *rows) {
    int32_t count = 0;
    for (int32_t i = 0; i < self->n; i++) {
        rows[count] = i;
        count += weight[i] > 0;
    }
    return (index_list){rows, count};
}

row_tiling dense_row_tiling(const enp_design *self) {
    int32_t count = 1;
    while (count < MOST_ROW_TILES && self->stride / count >= 900 * (int64_t)(count + 1)) count *= 2;
    return (row_tiling){count, round_up(divide_up(self->stride, count), PADDING), self->stride};
}

typedef struct {
    const enp_design *design;
    const kernel_table *kernels;
    column_layer layer;
    index_list columns;
    const double *in;
    double *out;
    int32_t columns_a_task;
    row_tiling tiling;
} column_job;

static void product_task(void *argument, int32_t index, int32_t worker) {
    (void)worker;
    const column_job *job = argument;
    const enp_design *self = job->design;
    int32_t first = index * job->columns_a_task;
    for (int32_t last = MIN(first + job->columns_a_task, job->columns.count); first < last;) {
        double sums[BLOCK], scale[BLOCK];
        block columns = dense_block(self, job->layer, job->columns, first, scale);
        job->kernels->products(&columns, job->in, self->stride, sums);
        for (int k = 0; k < BLOCK && first < last; k++, first++) job->out[first] = sums[k] * scale[k];
    }
}

static void layer_products(design_user *user, column_layer layer, index_list columns,
                           const double *vector, double *out) {
    const enp_design *self = user->design;
    column_job job = {self, user->ctx->kernels, layer, columns, vector, out,
                      .columns_a_task = (int32_t)round_up(divide_up(8192, self->stride), BLOCK)};
    share_tasks(user->ctx, product_task, &job,
                (int32_t)divide_up(columns.count, job.columns_a_task),
                columns.count * self->product_cost);
}

/* Those of some rounded columns that have a remainder, and their places in the list. */
static index_list with_remainder(design_user *user, index_list columns, int32_t **places) {
    int32_t *items = SCRATCH(user->ctx, int32_t, columns.count), count = 0;
    *places = SCRATCH(user->ctx, int32_t, columns.count);
    for (int32_t at = 0; at < columns.count; at++) {
        items[count] = item_at(columns, at), (*places)[count] = at;
        count += user->design->whole->rounding_step[items[count]] > 0;
    }
    return (index_list){items, count};
}

void dense_add_remainder_products(design_user *user, index_list columns, const double *vector,
                                  double *out) {
    const scratch_mark mark = scratch_now(user->ctx);
    int32_t *places;
    const index_list inexact = with_remainder(user, columns, &places);
    double *products = SCRATCH(user->ctx, double, inexact.count);
    layer_products(user, REMAINDER, inexact, vector, products);
    for (int32_t at = 0; at < inexact.count; at++) out[places[at]] += products[at];
    scratch_release(user->ctx, mark);
}

static void remainder_products(design_user *user, index_list columns, const double *vector,
                               double *out) {
    for (int32_t at = 0; at < columns.count; at++) out[at] = 0;
    dense_add_remainder_products(user, columns, vector, out);
}

static void dense_products(design_user *user, index_list columns, const double *vector,
                           double *out) {
    dense_cache_columns(user, columns);
    layer_products(user, layer_of(user), columns, vector, out);
    if (user->rounds) dense_add_remainder_products(user, columns, vector, out);
}

static void add_task(void *argument, int32_t tile, int32_t worker) {
    (void)worker;
    const column_job *job = argument;
    for (int32_t first = 0; first < job->columns.count; first += BLOCK) {
        double scale[BLOCK];
        block_move move = {.columns = dense_block(job->design, job->layer, job->columns, first, scale)};
        for (int32_t at = first; at < MIN(first + BLOCK, job->columns.count); at++)
            move.step[at - first] = job->in[at] * scale[at - first];
        job->kernels->move(&move, job->out, tile_start(job->tiling, tile),
                           tile_start(job->tiling, tile + 1));
    }
}

static void layer_add(design_user *user, column_layer layer, index_list columns, const double *amounts,
                      double *vector) {
    const enp_design *self = user->design;
    column_job job = {self, user->ctx->kernels, layer, columns, amounts, vector,
                      .tiling = dense_row_tiling(self)};
    pin_tasks(user->ctx, add_task, &job, job.tiling.count, columns.count * self->product_cost);
}

static void dense_add(design_user *user, index_list columns, const double *amounts,
                      double *vector) {
    dense_cache_columns(user, columns);
    layer_add(user, layer_of(user), columns, amounts, vector);
}

static void remainder_add(design_user *user, index_list columns, const double *amounts,
                          double *vector) {
    const scratch_mark mark = scratch_now(user->ctx);
    int32_t *places;
    const index_list inexact = with_remainder(user, columns, &places);
    double *own = SCRATCH(user->ctx, double, inexact.count);
    for (int32_t at = 0; at < inexact.count; at++) own[at] = amounts[places[at]];
    layer_add(user, REMAINDER, inexact, own, vector);
    scratch_release(user->ctx, mark);
}

static void dense_finish(context *ctx, enp_design *self) {
    for (int32_t k = 0; k < self->data.target_count; k++) {
        double *product = self->target_product + k * self->padded_p;
        ctx->kernels->product(product, self->scale, self->padded_p, product);
    }
    if (self->whole == self) dense_open_cache(ctx, self);
    self->can_round = self->whole->rounding_step != NULL;
    const double row_cost = self->n < TALL_ROWS ? DENSE_PASS_COST : TALL_PASS_COST;
    self->column_cost = row_cost * self->n + DENSE_TURN_COST;
    self->product_cost = DENSE_PRODUCT_COST * self->n + DENSE_SUM_COST;
    self->most_expanded = MOST_EXPANDED;
    self->expanded_pair_cost = self->n * EXPANDED_PAIR_COST / ctx->kernels->lanes + DENSE_SUM_COST;
    self->pack_cost = DENSE_PACK_COST * self->n;
    self->pair_cost = DENSE_PAIR_COST * self->n;
    self->gram_entries = MAX((double)self->n * self->p, 65536);
    /* A 16-bit copy of an x that is no wider would gain nothing. */
    const enp_matrix *x = &self->data.x;
    const int64_t bytes = element_bytes(dense_column(x, self->p / 2).element);
    if (self->p < LEAST_BOUNDED) return;
    if (bytes <= 2 && has_contiguous_rows(x))
        self->bounds_all_from = 1 + (int32_t)(self->p * (SCANNED_COST / GATHERED_COST));
    self->has_cheap_bounds = self->bounds_all_from || (bytes > 2 && self->p > self->n);
}

/* Leaves out the remainders, each of which is at most half a step. */
static void leading_bounds(design_user *user, index_list columns, const double *vector, double *out) {
    const enp_design *self = user->design;
    const double size = sqrt(self->n * user->ctx->kernels->dot(vector, vector, self->stride));
    dense_cache_columns(user, columns);
    layer_products(user, LEADING, columns, vector, out);
    for (int32_t at = 0; at < columns.count; at++) {
        const int32_t j = item_at(columns, at);
        out[at] = fabs(out[at]) * (1 + 1e-9) + self->whole->rounding_step[j] * self->scale[j] * size;
    }
}

static void dense_bounds(design_user *user, index_list columns, const double *vector, double *out) {
    if (!user->design->has_cheap_bounds) {
        leading_bounds(user, columns, vector, out);
    } else if (!user->design->bounds_all_from) {
        dense_coarse_bounds(user, columns, vector, out);
    } else {
        dense_scan(user, columns, vector, out);
        for (int32_t at = 0; at < columns.count; at++) out[at] = fabs(out[at]) * (1 + 1e-9);
    }
}

const design_ops dense_ops = {
    .measure = dense_measure,
    .finish = dense_finish,
    .products = dense_products,
    .bounds = dense_bounds,
    .add = dense_add,
    .remainder_products = remainder_products,
    .remainder_add = remainder_add,
    .cross = dense_cross,
    .expand = dense_expand,
    .derive_gram = dense_derive_gram,
    .sweeper = dense_sweeper,
    .read_column = dense_read_column,
    .predict = dense_predict,
};
