#include "sparse/sparse.h"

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

static void sparse_read_column(const enp_matrix *x, int32_t j, double *out) {
    for (int32_t i = 0; i < x->rows; i++) out[i] = 0;
    for (int64_t at = x->column_starts[j]; at < x->column_starts[j + 1]; at++)
        out[x->row_indices[at]] = stored_values(x)[at];
}

static void sparse_finish(context *ctx, enp_design *self) {
    sparse_copy(ctx, self);
    const double entries = (double)sparse_of(self)->columns[self->p].start;
    const double each = entries / self->p;
    self->column_cost = SPARSE_PASS_COST * each + SPARSE_TURN_COST;
    self->product_cost = self->column_cost / 2;
    self->pack_cost = SPARSE_PACK_COST * each + SPARSE_ROW_PACK_COST * self->n / self->p;
    self->pair_cost = SPARSE_PAIR_COST * each + SPARSE_SUM_COST + SPARSE_BAND_COST * self->n;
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
    .sweeper = sparse_sweeper,
    .read_column = sparse_read_column,
    .predict = sparse_predict,
};
