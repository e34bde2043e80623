/* Cross products of dense columns. A band of rows is standardised into a small buffer and then
 * multiplied, so that x is never copied whole and a large mean costs no digits. */
#include <math.h>
#include <string.h>

#include "design/dense.h"
#include "support/team.h"

enum { PACK_ROWS = 64, PACK_COLUMNS = 256, BLAS_COLUMNS = 128 };

typedef void blas_syrk(const char *, const char *, const int *, const int *, const double *,
                       const double *, const int *, const double *, double *, const int *);
typedef void blas_gemm(const char *, const char *, const int *, const int *, const int *,
                       const double *, const double *, const int *, const double *, const int *,
                       const double *, double *, const int *);

typedef struct {
    index_list columns;
    int32_t padded, panel; /* for BLAS, one panel holds all the columns */
    double *centre, *scale, *band;
} side;

typedef struct {
    const enp_design *design;
    const kernel_table *kernels;
    const cross_request *request;
    blas_syrk *syrk;
    blas_gemm *gemm;
    side left, right, *packing;
    bool symmetric;
    const int32_t *rows;
    int32_t depth; /* rows in the current band */
    double *copies;
} crossing;

static void pack_rows(void *argument, int32_t index, int32_t worker) {
    const crossing *job = argument;
    const side *to = job->packing;
    const int32_t top = index * PACK_ROWS, count = MIN(PACK_ROWS, job->depth - top);
    const int64_t panel_stride = (int64_t)job->depth * to->panel;
    const double *pointers[PACK_ROWS];
    double root_weight[PACK_ROWS];
    for (int32_t i = 0; i < count; i++)
        root_weight[i] = sqrt(job->request->weight[job->rows[top + i]]);
    for (int32_t j = 0; j < to->columns.count; j += PACK_COLUMNS) {
        const int32_t width = MIN(PACK_COLUMNS, to->columns.count - j);
        double *out = to->band + j / to->panel * panel_stride + j % to->panel;
        dense_rows(&job->design->data.x, job->rows + top, count, to->columns, j, width,
                   job->copies + worker * PACK_ROWS * PACK_COLUMNS, pointers);
        for (int32_t at = 0; at < count; at += ROW_GROUP) {
            row_tile tile = row_group(pointers, at, count, width, to->centre + j);
            job->kernels->pack(&tile, to->scale + j, root_weight + at, to->panel, panel_stride,
                               out + (int64_t)(top + at) * to->panel);
        }
    }
}

static void pack_band(context *ctx, crossing *job, side *to) {
    job->packing = to;
    share_tasks(ctx, pack_rows, job, (int32_t)divide_up(job->depth, PACK_ROWS),
                1.0 * job->depth * to->columns.count);
}

static void multiply_panels(void *argument, int32_t index, int32_t worker) {
    (void)worker;
    const crossing *job = argument;
    const int32_t width = job->kernels->panel_width, group = job->kernels->panel_group;
    const int32_t first = index * group;
    const int32_t panels = MIN(group, (int32_t)divide_up(job->left.columns.count, width) - first);
    const int64_t size = (int64_t)job->depth * width, stride = job->request->stride;
    for (int32_t b = job->symmetric ? first : 0; b * width < job->right.columns.count; b++)
        job->kernels->multiply(job->left.band + first * size,
                               job->symmetric ? MIN(panels, b - first + 1) : panels,
                               job->right.band + b * size, job->depth,
                               job->request->out + b * width * stride + first * width, stride);
}

static void multiply_by_blas(void *argument, int32_t index, int32_t worker) {
    (void)worker;
    const crossing *job = argument;
    const int first = index * BLAS_COLUMNS, depth = job->depth, stride = (int)job->request->stride;
    const int height = MIN(BLAS_COLUMNS, job->left.columns.count - first);
    const int from = job->symmetric ? first + height : 0, width = job->right.columns.count - from;
    const int left_step = job->left.padded, right_step = job->right.padded;
    const double one = 1, *left = job->left.band + first;
    double *out = job->request->out + first;
    if (job->symmetric)
        job->syrk("U", "N", &height, &depth, &one, left, &left_step, &one,
                  out + (int64_t)first * stride, &stride);
    if (width > 0)
        job->gemm("N", "T", &height, &width, &depth, &one, left, &left_step, job->right.band + from,
                  &right_step, &one, out + (int64_t)from * stride, &stride);
}

static double *lay_out(const crossing *job, side *self, int32_t most_rows, double *space) {
    self->panel = job->gemm ? self->padded : job->kernels->panel_width;
    self->centre = space;
    self->scale = space + self->padded;
    self->band = space + 2 * self->padded;
    for (int32_t at = 0; at < self->columns.count; at++) {
        self->centre[at] = job->design->centre[item_at(self->columns, at)];
        self->scale[at] = job->design->scale[item_at(self->columns, at)];
    }
    return self->band + (int64_t)most_rows * self->padded;
}

/* `rows` may be a list to use, or have no items for all the rows with positive weight. */
static void cross_rows(design_user *user, const enp_design *self, const cross_request *request,
                       index_list rows) {
    context *ctx = user->ctx;
    crossing job = {
        .design = self,
        .kernels = ctx->kernels,
        .request = request,
        .left = {.columns = request->left, .padded = (int32_t)round_up(request->left.count, PADDING)},
        .right = {.columns = request->right,
                  .padded = (int32_t)round_up(request->right.count, PADDING)},
        .symmetric = request->right.count == 0,
    };
    memcpy(&job.syrk, &ctx->runtime->dsyrk, sizeof job.syrk);
    memcpy(&job.gemm, &ctx->runtime->dgemm, sizeof job.gemm);
    const int32_t most_rows = MIN(self->n, MAX(192, MIN(49152 / job.left.padded, 2048)));
    const int64_t copies = (int64_t)team_size(ctx) * PACK_ROWS * PACK_COLUMNS;
    const int64_t bands = (int64_t)(most_rows + 2) * (job.left.padded + job.right.padded);
    job.copies = scratch_space(user, 8 * (copies + bands) + 4 * (int64_t)self->n);
    double *space = lay_out(&job, &job.left, most_rows, job.copies + copies);
    if (job.symmetric) job.right = job.left;
    else space = lay_out(&job, &job.right, most_rows, space);
    if (!rows.items) rows = weighted_rows(self, request->weight, (int32_t *)space);

    const int32_t task_columns =
        job.gemm ? BLAS_COLUMNS : ctx->kernels->panel_width * ctx->kernels->panel_group;
    const double row_cost = (job.symmetric ? 0.5 : 1) * job.left.padded * job.right.padded / 12;
    for (int32_t done = 0; done < rows.count; done += job.depth) {
        job.rows = rows.items + done;
        job.depth = MIN(most_rows, rows.count - done);
        pack_band(ctx, &job, &job.left);
        if (!job.symmetric) pack_band(ctx, &job, &job.right);
        share_tasks(ctx, job.gemm ? multiply_by_blas : multiply_panels, &job,
                    (int32_t)divide_up(request->left.count, task_columns), job.depth * row_cost);
    }
    if (job.symmetric) mirror(request->out, request->left.count, request->stride);
}

void dense_cross(design_user *user, const cross_request *request) {
    cross_rows(user, user->design, request, (index_list){0});
}

void dense_derive_gram(design_user *user, const double *whole_gram, double *gram) {
    const enp_design *self = user->design, *whole = self->whole;
    const kernel_table *kernels = user->ctx->kernels;
    const int64_t width = self->padded_p;
    cross_request left_out = {whole->weight, {NULL, self->p}, {NULL, 0}, gram, width};
    cross_rows(user, whole, &left_out, self->left_out);

    /* Move from the whole's centres and scales to the subset's. */
    double *drift = scratch_space(user, 16 * width), *rescale = drift + width;
    for (int32_t j = 0; j < width; j++) {
        bool recentred = self->data.centring == ENP_CENTRED && j < self->p;
        drift[j] = recentred ? dense_of(self)->drift[j] * whole->scale[j] : 0;
        rescale[j] = self->scale[j] > 0 ? self->scale[j] / whole->scale[j] : 0;
    }
    const double inflation = whole->total_weight / self->total_weight;
    for (int32_t j = 0; j < self->p; j++) {
        double *column = gram + j * width;
        kernels->combine(1, whole_gram + j * width, -1, column, width, column);
        kernels->combine(inflation * rescale[j], column, -drift[j] * rescale[j], drift, width, column);
        kernels->product(column, rescale, width, column);
    }
}
