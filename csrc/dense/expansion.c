/* The quadratic in a few cached columns, from one reading of them. Each tile of rows sums its own
 * share, so threads meet only once. */
#include <string.h>

#include "dense/dense.h"
#include "support/team.h"

enum { BAND_ROWS = 384 };

typedef struct {
    const enp_design *design;
    const kernel_table *kernels;
    const expansion_request *request;
    column_layer layer;
    row_tiling tiling;
    int64_t width;
    double *shares;  /* for each tile: the cross products, the gradient and the totals */
    double *buffers; /* for each worker */
} expanding;

static int64_t share_size(const expanding *job) { return (job->width + 2) * job->width; }
static int64_t buffer_size(const expanding *job) { return (job->width + BLOCK) * BAND_ROWS; }

static void expand_tile(void *argument, int32_t tile, int32_t worker) {
    const expanding *job = argument;
    const index_list columns = job->request->cross.left;
    const int64_t top = tile_start(job->tiling, tile), bottom = tile_start(job->tiling, tile + 1);
    double *share = job->shares + tile * share_size(job);
    cross_band band = {
        .weight = job->request->cross.weight,
        .residual = job->request->residual,
        .weighted = job->buffers + worker * buffer_size(job),
        .packed = job->buffers + worker * buffer_size(job) + BLOCK * BAND_ROWS,
        .cross = share,
        .gradient = share + job->width * job->width,
        .total = share + (job->width + 1) * job->width,
        .stride = job->width,
    };
    memset(share, 0, (size_t)share_size(job) * sizeof *share);
    for (band.begin = top; band.begin < bottom; band.begin += band.rows) {
        const int64_t left = bottom - band.begin;
        band.rows = round_up(divide_up(left, divide_up(left, BAND_ROWS)), PADDING);
        double scale[BLOCK];
        block next = dense_block(job->design, job->layer, columns, 0, scale);
        for (int32_t first = 0; first < columns.count; first += BLOCK) {
            const block current = next;
            const bool wraps = first + BLOCK >= columns.count;
            const void *ahead[BLOCK];
            next = dense_block(job->design, job->layer, columns, wraps ? 0 : first + BLOCK, scale);
            for (int k = 0; k < BLOCK; k++)
                ahead[k] = advanced(next.element[k], next.values[k],
                                    MIN(band.begin + wraps * band.rows, bottom - band.rows));
            job->kernels->cross_block(&band, &current, first / BLOCK, ahead);
        }
    }
}

void dense_expand(design_user *user, const expansion_request *request) {
    const enp_design *self = user->design;
    context *ctx = user->ctx;
    const cross_request *cross = &request->cross;
    const int32_t size = cross->left.count;
    dense_cache_columns(user, cross->left);
    expanding job = {self, ctx->kernels, request, layer_of(user), dense_row_tiling(self),
                     round_up(size, PADDING), NULL, NULL};
    const int64_t shares = job.tiling.count * share_size(&job);
    const int64_t buffers = MIN(team_size(ctx), job.tiling.count) * buffer_size(&job);
    const scratch_mark mark = scratch_now(ctx);
    job.shares = SCRATCH(ctx, double, shares + buffers + size);
    job.buffers = job.shares + shares;
    pin_tasks(ctx, expand_tile, &job, job.tiling.count, expansion_cost(self, size));

    double *sums = job.shares, *scale = job.buffers + buffers;
    for (int32_t tile = 1; tile < job.tiling.count; tile++)
        ctx->kernels->combine(1, sums, 1, sums + tile * share_size(&job), share_size(&job), sums);
    block unread;
    for (int32_t a = 0; a < size; a++)
        scale[a] = place_column(self, job.layer, cross->left.items[a], 0, &unread);
    for (int32_t a = 0; a < size; a++) {
        request->gradient[a] = sums[job.width * job.width + a] * scale[a];
        request->totals[a] = sums[(job.width + 1) * job.width + a] * scale[a];
        for (int32_t b = a; b < size; b++)
            cross->out[a * cross->stride + b] = cross->out[b * cross->stride + a] =
                sums[a * job.width + b] * scale[a] * scale[b];
    }
    scratch_release(ctx, mark);
    if (user->rounds)
        dense_add_remainder_products(user, cross->left, request->residual, request->gradient);
}
