/* Products with columns of x, read along its rows where they lie, so that nothing is cached. */
#include "dense/dense.h"
#include "support/team.h"

enum { STRIP = 2048, LISTED_STRIP = 64 };

typedef struct {
    const enp_design *design;
    const kernel_table *kernels;
    index_list columns, rows; /* the rows are padded with two groups of weight 0 */
    int32_t strip;
    const double *weights, *centre;
    double *sums;
} scanning;

static void scan_strip(void *argument, int32_t index, int32_t worker) {
    (void)worker;
    const scanning *job = argument;
    const enp_matrix *x = &job->design->data.x;
    const int32_t first = index * job->strip, width = MIN(job->strip, job->columns.count - first);
    const bool in_place = !job->columns.items;
    double copy[ROW_GROUP * LISTED_STRIP];
    for (int32_t top = 0; top < job->rows.count; top += ROW_GROUP) {
        const void *rows[2 * ROW_GROUP];
        const double *copied[ROW_GROUP];
        if (!in_place)
            dense_rows(job->kernels, x, (index_list){job->rows.items + top, ROW_GROUP}, job->columns,
                       first, width, copy, copied);
        for (int i = 0; i < 2 * ROW_GROUP; i++)
            rows[i] = in_place ? dense_row(x, job->rows.items[top + i], first) : copied[i % ROW_GROUP];
        job->kernels->row_products(in_place ? x->element : ENP_FLOAT64, rows, job->weights + top,
                                   job->centre + first, width, job->sums + first);
    }
}

void dense_scan(design_user *user, index_list columns, const double *vector, double *out) {
    const enp_design *self = user->design;
    context *ctx = user->ctx;
    const scratch_mark mark = scratch_now(ctx);
    const bool all = self->bounds_all_from && columns.count >= self->bounds_all_from;
    int32_t *rows = CLEARED_SCRATCH(ctx, int32_t, self->stride + 2 * ROW_GROUP), count = 0;
    double *weights = CLEARED_SCRATCH(ctx, double, self->stride + 2 * ROW_GROUP);
    for (int32_t i = 0; i < self->n; i++)
        if (vector[i] != 0) rows[count] = i, weights[count++] = vector[i];
    scanning job = {self, ctx->kernels, all ? (index_list){NULL, self->p} : columns, {rows, count},
                    all ? STRIP : LISTED_STRIP, weights, NULL, NULL};
    double *centre = SCRATCH(ctx, double, job.columns.count);
    for (int32_t at = 0; at < job.columns.count; at++) centre[at] = self->centre[item_at(job.columns, at)];
    job.centre = centre;
    job.sums = CLEARED_SCRATCH(ctx, double, job.columns.count);
    share_tasks(ctx, scan_strip, &job, (int32_t)divide_up(job.columns.count, job.strip),
                (all ? SCANNED_COST : GATHERED_COST) * job.columns.count * count);
    for (int32_t at = 0; at < columns.count; at++) {
        const int32_t j = item_at(columns, at);
        out[at] = job.sums[all ? j : at] * self->scale[j];
    }
    scratch_release(ctx, mark);
}
