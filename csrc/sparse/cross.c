/* Cross products of sparse columns. A few right-hand columns are spread out side by side, over a
 * band of rows that fits in the cache, and each left-hand column picks its rows from them. */
#include "sparse/sparse.h"
#include "support/team.h"

enum { SPREAD = PADDING, BAND_ROWS = SPARSE_BAND_ROWS };

typedef struct {
    const enp_design *design;
    const kernel_table *kernels;
    const cross_request *request;
    index_list right;
    double *left_totals; /* <stored column, weight> */
    double total_weight;
    /* For each worker: a band, which is zero between uses, and how far each left column is read. */
    double *bands;
    int64_t band_size, *cursors;
} crossing;

static void cross_task(void *argument, int32_t index, int32_t worker) {
    const crossing *job = argument;
    const cross_request *request = job->request;
    const sparse_storage *x = sparse_of(job->design);
    const int32_t first = index * SPREAD, count = MIN(SPREAD, job->right.count - first);
    const int32_t height = request->right.count ? request->left.count : first + count;
    double *band = job->bands + worker * job->band_size, *out = request->out + first * request->stride;
    int64_t *cursors = job->cursors + worker * (int64_t)request->left.count, from[SPREAD], to[SPREAD];
    const sparse_column *own[SPREAD];
    double totals[SPREAD];
    for (int k = 0; k < count; k++) {
        own[k] = &x->columns[item_at(job->right, first + k)];
        from[k] = to[k] = own[k]->start;
        totals[k] = -own[k]->offset * job->total_weight;
    }
    for (int32_t a = 0; a < height; a++) cursors[a] = x->columns[item_at(request->left, a)].start;

    for (int64_t bottom = BAND_ROWS; bottom - BAND_ROWS < job->design->n; bottom += BAND_ROWS) {
        for (int k = 0; k < count; k++) {
            for (; to[k] < own[k][1].start && x->rows[to[k]] < bottom; to[k]++) {
                const double value = x->values[to[k]] * request->weight[x->rows[to[k]]];
                band[place_in_band(x->rows[to[k]]) + k] += value;
                totals[k] += value;
            }
        }
        for (int32_t a = 0; a < height; a++) {
            const int64_t at = cursors[a], end = x->columns[item_at(request->left, a) + 1].start;
            const int64_t next = cursors[MIN(a + 1, height - 1)];
            for (int line = 0; line < 8; line++)
                PREFETCH(x->values + next + 8 * line), PREFETCH(x->rows + next + 8 * line);
            double sums[SPREAD];
            cursors[a] +=
                job->kernels->pick_rows(band, x->rows + at, x->values + at, end - at, bottom, sums);
            for (int k = 0; k < count; k++) out[k * request->stride + a] += sums[k];
        }
        for (int k = 0; k < count; k++)
            for (; from[k] < to[k]; from[k]++) band[place_in_band(x->rows[from[k]]) + k] = 0;
    }
    for (int k = 0; k < count; k++)
        for (int32_t a = 0; a < height; a++)
            out[k * request->stride + a] -= own[k]->offset * job->left_totals[a] +
                                            x->columns[item_at(request->left, a)].offset * totals[k];
}

void sparse_cross(design_user *user, const cross_request *request) {
    const enp_design *self = user->design;
    context *ctx = user->ctx;
    const int64_t workers = team_size(ctx), height = request->left.count;
    const scratch_mark mark = scratch_now(ctx);
    crossing job = {
        .design = self,
        .kernels = ctx->kernels,
        .request = request,
        .right = request->right.count ? request->right : request->left,
        .left_totals = SCRATCH(ctx, double, height),
        .total_weight = ctx->kernels->sum(request->weight, self->stride),
        .band_size = MIN(self->stride, BAND_ROWS) * SPREAD,
        .cursors = SCRATCH(ctx, int64_t, workers * height),
    };
    job.bands = CLEARED_SCRATCH(ctx, double, workers * job.band_size);
    for (int32_t a = 0; a < height; a++)
        job.left_totals[a] = sparse_dot(sparse_of(self), item_at(request->left, a), request->weight);
    share_tasks(ctx, cross_task, &job, (int32_t)divide_up(job.right.count, SPREAD),
                self->pair_cost * job.right.count * request->left.count);
    if (request->right.count == 0) mirror(request->out, request->left.count, request->stride);
    scratch_release(ctx, mark);
}
