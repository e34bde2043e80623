#include "design/sparse.h"

#include <string.h>

#include "support/team.h"

typedef struct {
    const sparse_storage *storage;
    index_list columns;
    int32_t columns_a_task;
    const double *vector;
    double sum;
    double *out;
} product_job;

static void product_task(void *argument, int32_t index, int32_t worker) {
    (void)worker;
    const product_job *job = argument;
    const int32_t first = index * job->columns_a_task;
    for (int32_t at = first; at < first + MIN(job->columns_a_task, job->columns.count - first); at++) {
        const int32_t j = item_at(job->columns, at), last = job->columns.count - 1;
        sparse_fetch(job->storage, item_at(job->columns, MIN(at + 6, last)),
                     item_at(job->columns, MIN(at + 14, last)));
        job->out[at] =
            sparse_dot(job->storage, j, job->vector) - job->storage->columns[j].offset * job->sum;
    }
}

static void sparse_products(design_user *user, index_list columns, const double *vector,
                            double *out) {
    const enp_design *self = user->design;
    product_job job = {sparse_of(self), columns, 1 + (int32_t)(3e4 / self->column_cost), vector,
                       user->ctx->kernels->sum(vector, self->stride), out};
    share_tasks(user->ctx, product_task, &job,
                (int32_t)divide_up(columns.count, job.columns_a_task),
                columns.count * self->product_cost);
}

static void sparse_add(design_user *user, index_list columns, const double *amounts,
                       double *vector) {
    const enp_design *self = user->design;
    const sparse_storage *storage = sparse_of(self);
    double shift = 0;
    for (int32_t position = 0; position < columns.count; position++) {
        const sparse_column *column = &storage->columns[item_at(columns, position)];
        const double amount = amounts[position];
        for (int64_t at = column[0].start; at < column[1].start; at += SPARSE_STEP) {
            const int32_t *rows = storage->rows + at;
            const double *values = storage->values + at;
            vector[rows[0]] += amount * values[0];
            vector[rows[1]] += amount * values[1];
            vector[rows[2]] += amount * values[2];
            vector[rows[3]] += amount * values[3];
        }
        shift += amount * column->offset;
        checkpoint(user->ctx, self->column_cost);
    }
    for (int32_t i = 0; i < self->n; i++) vector[i] -= shift;
}

/* Right-hand columns are spread out this many at a time, side by side. */
enum { SPREAD = 8 };

typedef struct {
    const enp_design *design;
    const cross_request *request;
    index_list right;
    const double *left_totals; /* <stored column, weight> */
    double total_weight;
    double *spreads; /* zero between tasks */
} cross_job;

static void cross_task(void *argument, int32_t index, int32_t worker) {
    const cross_job *job = argument;
    const cross_request *request = job->request;
    const sparse_storage *storage = sparse_of(job->design);
    const int32_t first = index * SPREAD, count = MIN(SPREAD, job->right.count - first);
    double *spread = job->spreads + worker * job->design->stride * SPREAD;
    double offsets[SPREAD] = {0}, totals[SPREAD] = {0};
    for (int k = 0; k < count; k++) {
        const sparse_column *column = &storage->columns[item_at(job->right, first + k)];
        for (int64_t at = column[0].start; at < column[1].start; at++) {
            double value = storage->values[at] * request->weight[storage->rows[at]];
            spread[(int64_t)storage->rows[at] * SPREAD + k] += value;
            totals[k] += value;
        }
        offsets[k] = column->offset;
        totals[k] -= column->offset * job->total_weight;
    }
    const int32_t height = request->right.count ? request->left.count : first + count;
    for (int32_t a = 0; a < height; a++) {
        const sparse_column *column = &storage->columns[item_at(request->left, a)];
        double sums[SPREAD] = {0};
        for (int64_t at = column[0].start; at < column[1].start; at++) {
            const double *row = spread + (int64_t)storage->rows[at] * SPREAD;
            const double value = storage->values[at];
            sums[0] += value * row[0], sums[1] += value * row[1];
            sums[2] += value * row[2], sums[3] += value * row[3];
            sums[4] += value * row[4], sums[5] += value * row[5];
            sums[6] += value * row[6], sums[7] += value * row[7];
        }
        for (int k = 0; k < SPREAD; k++)
            request->out[(first + k) * request->stride + a] =
                sums[k] - offsets[k] * job->left_totals[a] - column->offset * totals[k];
    }
    for (int k = 0; k < count; k++) {
        const sparse_column *column = &storage->columns[item_at(job->right, first + k)];
        for (int64_t at = column[0].start; at < column[1].start; at++)
            spread[(int64_t)storage->rows[at] * SPREAD + k] = 0;
    }
}

static void sparse_cross(design_user *user, const cross_request *request) {
    const enp_design *self = user->design;
    context *ctx = user->ctx;
    const int64_t spread_size = team_size(ctx) * self->stride * SPREAD;
    double *spreads = scratch_space(user, 8 * (spread_size + request->left.count));
    double *left_totals = spreads + spread_size;
    memset(spreads, 0, (size_t)spread_size * sizeof *spreads);
    for (int32_t a = 0; a < request->left.count; a++)
        left_totals[a] = sparse_dot(sparse_of(self), item_at(request->left, a), request->weight);
    cross_job job = {self, request, request->right.count ? request->right : request->left,
                     left_totals, ctx->kernels->sum(request->weight, self->stride), spreads};
    share_tasks(ctx, cross_task, &job, (int32_t)divide_up(job.right.count, SPREAD),
                self->pair_cost * job.right.count * request->left.count);
    if (request->right.count == 0) mirror(request->out, request->left.count, request->stride);
}

static void sparse_finish(context *ctx, enp_design *self) {
    sparse_copy(ctx, self);
    const double entries = (double)sparse_of(self)->columns[self->p].start;
    self->column_cost = 3 * entries / self->p + 50;
    self->product_cost = self->column_cost / 2;
    self->pack_cost = 6 * entries / self->p + 4.0 * self->n / self->p;
    self->pair_cost = 0.6 * entries / self->p + 6;
    self->gram_entries = MAX(2 * entries, 262144);

    design_user user = {.design = self, .ctx = ctx};
    double *residual = NEW(ctx, double, self->stride);
    for (int32_t k = 0; k < self->data.target_count; k++) {
        const double *target = self->data.targets + (int64_t)k * self->n;
        for (int32_t i = 0; i < self->n; i++)
            residual[i] = self->weight[i] * (target[i] - self->target_mean[k]);
        sparse_products(&user, (index_list){NULL, self->p}, residual,
                        self->target_product + k * self->padded_p);
    }
}

const design_ops sparse_ops = {
    .measure = sparse_measure,
    .finish = sparse_finish,
    .products = sparse_products,
    .add = sparse_add,
    .cross = sparse_cross,
};
