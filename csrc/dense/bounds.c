/* Bounds on products with a wide x, from a 16-bit copy. It is a quarter of the size, and spares
 * copying the many columns that never come near entering the model. */
#include <float.h>
#include <math.h>

#include "dense/dense.h"
#include "support/team.h"

enum { LEVELS = 32767, ROUND_COLUMNS = 256, ROUND_ROWS = 128 };

typedef struct {
    const enp_design *design;
    const kernel_table *kernels;
    int16_t *coarse;
    int64_t length;
    double *copies;
    index_list columns;
    int32_t columns_a_task;
    const float *vector;
    double unit, sum, error;
    double *out;
} coarse_job;

/* Rows past the end repeat the last. They meet zeros in every product. */
static void round_columns(void *argument, int32_t index, int32_t worker) {
    const coarse_job *job = argument;
    const enp_matrix *x = &job->design->data.x;
    const dense_storage *storage = dense_of(job->design);
    const int32_t first = index * ROUND_COLUMNS, width = MIN(ROUND_COLUMNS, x->columns - first);
    double levels[ROUND_COLUMNS];
    for (int32_t at = 0; at < width; at++) {
        double reach = storage->totals.reach[first + at];
        levels[at] = reach > LEVELS * DBL_MIN ? LEVELS / reach : 0;
    }
    for (int64_t begin = 0; begin < job->length; begin += ROUND_ROWS) {
        const int32_t count = (int32_t)MIN(ROUND_ROWS, job->length - begin);
        int32_t rows[ROUND_ROWS];
        const double *pointers[ROUND_ROWS];
        for (int32_t i = 0; i < count; i++) rows[i] = (int32_t)MIN(begin + i, x->rows - 1);
        dense_rows(job->kernels, x, (index_list){rows, count}, (index_list){0}, first, width,
                   job->copies + worker * ROUND_ROWS * ROUND_COLUMNS, pointers);
        for (int32_t at = 0; at < count; at += ROW_GROUP) {
            row_tile tile = row_group(pointers, at, count, width, storage->origin + first);
            job->kernels->round(&tile, levels, job->coarse + first * job->length + begin + at,
                                job->length);
        }
    }
}

static int16_t *coarse_copy(context *ctx, enp_design *whole, int64_t length) {
    dense_storage *storage = dense_of(whole);
    lock(ctx, &whole->cache_lock);
    if (!storage->coarse) {
        coarse_job job = {.design = whole, .kernels = ctx->kernels, .length = length};
        job.copies = UNCLEARED(ctx, double, team_size(ctx) * ROUND_ROWS * ROUND_COLUMNS);
        job.coarse = UNCLEARED_IN(ctx, &whole->cache_memory, int16_t, whole->p * length);
        share_tasks(ctx, round_columns, &job, (int32_t)divide_up(whole->p, ROUND_COLUMNS),
                    2.0 * whole->n * whole->p);
        storage->coarse = job.coarse;
    }
    unlock(ctx);
    return storage->coarse;
}

static void bound_columns(void *argument, int32_t index, int32_t worker) {
    (void)worker;
    const coarse_job *job = argument;
    const enp_design *self = job->design;
    const dense_storage *whole = dense_of(self->whole);
    const int32_t first = index * job->columns_a_task;
    const int32_t count = MIN(job->columns_a_task, job->columns.count - first);
    const int32_t *columns = job->columns.items + first;
    double *out = job->out + first;
    job->kernels->coarse_products(job->coarse, job->length, columns, count, job->vector, out);
    for (int32_t at = 0; at < count; at++) {
        int32_t j = columns[at];
        double step = whole->totals.reach[j] * (1.0 / LEVELS);
        double estimate = step * job->unit * out[at] + (whole->origin[j] - self->centre[j]) * job->sum;
        out[at] = (fabs(estimate) + step * job->error) * self->scale[j];
    }
}

void dense_coarse_bounds(design_user *user, index_list columns, const double *vector, double *out) {
    const enp_design *self = user->design;
    coarse_job job = {.design = self, .kernels = user->ctx->kernels, .columns = columns, .out = out};
    job.length = round_up(self->n, COARSE_PADDING);
    job.coarse = coarse_copy(user->ctx, self->whole, job.length);
    job.columns_a_task = (int32_t)round_up(divide_up(65536, job.length), BLOCK);

    job.unit = DBL_MIN;
    for (int32_t i = 0; i < self->n; i++) {
        job.sum += vector[i];
        job.unit += fabs(vector[i]);
    }
    const scratch_mark mark = scratch_now(user->ctx);
    float *rounded = SCRATCH(user->ctx, float, job.length);
    for (int64_t i = 0; i < job.length; i++)
        rounded[i] = i < self->n ? (float)(vector[i] / job.unit) : 0;
    job.vector = rounded;
    /* Half a level from the copy, and the worst that summing in single precision can add. */
    job.error = job.unit * (0.501 + LEVELS * (FLT_EPSILON / 2) * (double)(job.length + 4));
    share_tasks(user->ctx, bound_columns, &job,
                (int32_t)divide_up(columns.count, job.columns_a_task),
                columns.count * self->product_cost * COARSE_SHARE);
    scratch_release(user->ctx, mark);
}
