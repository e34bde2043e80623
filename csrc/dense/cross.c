/* Cross products of dense columns. A band of rows is standardised into a small buffer and then
 * multiplied, so that x is never copied whole and a large mean costs no digits.
 *
 * A task is one strip of the result, for one part of the rows. Each thread packs the bands that it
 * needs itself, since reading them from another core's cache costs more. */
#include <math.h>
#include <string.h>

#include "dense/dense.h"
#include "support/team.h"

enum { PACK_ROWS = 64, PACK_COLUMNS = 256, BLAS_COLUMNS = 128, MOST_PARTS = 8 };

typedef void blas_syrk(const char *, const char *, const int *, const int *, const double *,
                       const double *, const int *, const double *, double *, const int *);
typedef void blas_gemm(const char *, const char *, const int *, const int *, const int *,
                       const double *, const double *, const int *, const double *, const int *,
                       const double *, double *, const int *);

typedef struct {
    index_list columns;
    int32_t padded, panel; /* for BLAS, one panel holds all the columns */
    double *centre, *scale;
    double *buffers;             /* a band for each worker */
    const int32_t **packed_rows; /* by worker and run of PACK_COLUMNS: the rows that it holds */
} side;

typedef struct {
    const enp_design *design;
    const kernel_table *kernels;
    const cross_request *request;
    blas_syrk *syrk;
    blas_gemm *gemm;
    side left, right;
    bool symmetric;
    index_list rows;
    int32_t strips, strip_columns, parts, most_depth;
    int64_t part_rows, done; /* rows in a part, and those of each that are done */
    double *copies, *sums[MOST_PARTS];
} crossing;

typedef struct {
    index_list rows;
    int32_t worker;
    const double *left, *right;
    double *out;
} band;

static void pack_run(const crossing *job, const band *at, const side *of, int32_t first,
                     double *buffer) {
    const int32_t width = MIN(PACK_COLUMNS, of->columns.count - first);
    const int64_t panel_stride = (int64_t)at->rows.count * of->panel;
    double *out = buffer + first / of->panel * panel_stride + first % of->panel;
    for (int32_t top = 0; top < at->rows.count; top += PACK_ROWS) {
        const int32_t count = MIN(PACK_ROWS, at->rows.count - top), *rows = at->rows.items + top;
        const double *pointers[PACK_ROWS];
        double root_weight[PACK_ROWS];
        for (int32_t i = 0; i < count; i++) root_weight[i] = sqrt(job->request->weight[rows[i]]);
        dense_rows(job->kernels, &job->design->data.x, (index_list){rows, count}, of->columns, first,
                   width, job->copies + at->worker * PACK_ROWS * PACK_COLUMNS, pointers);
        for (int32_t i = 0; i < count; i += ROW_GROUP) {
            row_tile tile = row_group(pointers, i, count, width, of->centre + first);
            job->kernels->pack(&tile, of->scale + first, root_weight + i, of->panel, panel_stride,
                               out + (int64_t)(top + i) * of->panel);
        }
    }
}

/* The worker's buffer, with at least the columns from `first` to `end`. */
static const double *packed(const crossing *job, const band *at, const side *of, int32_t first,
                            int32_t end) {
    double *buffer = of->buffers + (int64_t)at->worker * job->most_depth * of->padded;
    const int32_t **held = of->packed_rows + at->worker * divide_up(of->padded, PACK_COLUMNS);
    for (int32_t run = first / PACK_COLUMNS; run < divide_up(end, PACK_COLUMNS); run++) {
        if (held[run] != at->rows.items) pack_run(job, at, of, run * PACK_COLUMNS, buffer);
        held[run] = at->rows.items;
    }
    return buffer;
}

static void multiply_panels(const crossing *job, const band *at, int first_column, int height) {
    const int32_t width = job->kernels->panel_width, depth = at->rows.count;
    const int32_t first = first_column / width, panels = (int32_t)divide_up(height, width);
    const int64_t size = (int64_t)depth * width, stride = job->request->stride;
    for (int32_t b = job->symmetric ? first : 0; b * width < job->right.columns.count; b++)
        job->kernels->multiply(at->left + first * size,
                               job->symmetric ? MIN(panels, b - first + 1) : panels,
                               at->right + b * size, depth,
                               at->out + b * width * stride + first_column, stride);
}

static void multiply_by_blas(const crossing *job, const band *at, int first, int height) {
    const int depth = at->rows.count, stride = (int)job->request->stride;
    const int from = job->symmetric ? first + height : 0, width = job->right.columns.count - from;
    const int left_step = job->left.padded, right_step = job->right.padded;
    const double one = 1, *left = at->left + first;
    double *out = at->out + first;
    if (job->symmetric)
        job->syrk("U", "N", &height, &depth, &one, left, &left_step, &one,
                  out + (int64_t)first * stride, &stride);
    if (width > 0)
        job->gemm("N", "T", &height, &width, &depth, &one, left, &left_step, at->right + from,
                  &right_step, &one, out + (int64_t)from * stride, &stride);
}

static void cross_task(void *argument, int32_t index, int32_t worker) {
    const crossing *job = argument;
    const int32_t part = index / job->strips, turn = index % job->strips;
    const int64_t top = part * job->part_rows + job->done;
    const int64_t depth = MIN((part + 1) * job->part_rows, job->rows.count) - top;
    if (depth <= 0) return;
    /* A triangle's long and short strips come in turn, so that each thread has as much to do. */
    const int32_t strip = !job->symmetric ? turn : turn % 2 ? job->strips - 1 - turn / 2 : turn / 2;
    const int32_t first = strip * job->strip_columns;
    const int32_t height = MIN(job->strip_columns, job->left.columns.count - first);
    band at = {{job->rows.items + top, (int32_t)MIN(depth, job->most_depth)}, worker,
               .out = job->sums[part]};
    at.left = packed(job, &at, &job->left, first, first + height);
    at.right = packed(job, &at, &job->right, job->symmetric ? first : 0, job->right.columns.count);
    (job->gemm ? multiply_by_blas : multiply_panels)(job, &at, first, height);
}

static side open_side(context *ctx, const crossing *job, index_list columns, int64_t workers) {
    const int32_t padded = (int32_t)round_up(columns.count, PADDING);
    side self = {
        .columns = columns,
        .padded = padded,
        .panel = job->gemm ? padded : job->kernels->panel_width,
        .centre = SCRATCH(ctx, double, padded),
        .scale = SCRATCH(ctx, double, padded),
        .buffers = SCRATCH(ctx, double, workers * job->most_depth * padded),
        .packed_rows = CLEARED_SCRATCH(ctx, const int32_t *, workers * divide_up(padded, PACK_COLUMNS)),
    };
    for (int32_t at = 0; at < columns.count; at++) {
        self.centre[at] = job->design->centre[item_at(columns, at)];
        self.scale[at] = job->design->scale[item_at(columns, at)];
    }
    return self;
}

/* `rows` may be a list to use, or have no items for all the rows with positive weight. */
static void cross_rows(context *ctx, const enp_design *self, const cross_request *request,
                       index_list rows) {
    const scratch_mark mark = scratch_now(ctx);
    if (!rows.items)
        rows = weighted_rows(self, request->weight, SCRATCH(ctx, int32_t, self->n));
    crossing job = {
        .design = self,
        .kernels = ctx->kernels,
        .request = request,
        .symmetric = request->right.count == 0,
        .rows = rows,
        .parts = 1,
        .most_depth = MIN(rows.count, MAX(192, MIN(49152 / request->left.count, 2048))),
        .sums = {request->out},
    };
    memcpy(&job.syrk, &ctx->runtime->dsyrk, sizeof job.syrk);
    memcpy(&job.gemm, &ctx->runtime->dgemm, sizeof job.gemm);
    job.strip_columns = job.gemm ? BLAS_COLUMNS : job.kernels->panel_width * job.kernels->panel_group;
    job.strips = (int32_t)divide_up(request->left.count, job.strip_columns);
    const int64_t width = round_up((job.symmetric ? request->left : request->right).count, PADDING);
    while (job.parts < MOST_PARTS && rows.count / job.parts >= MAX(4096, 24 * width)) job.parts *= 2;
    job.part_rows = divide_up(rows.count, job.parts);

    const int64_t workers = MIN(team_size(ctx), job.parts * job.strips);
    const int64_t entries = width * request->stride;
    job.copies = SCRATCH(ctx, double, workers * PACK_ROWS * PACK_COLUMNS);
    job.left = open_side(ctx, &job, request->left, workers);
    job.right = job.symmetric ? job.left : open_side(ctx, &job, request->right, workers);
    for (int32_t part = 1; part < job.parts; part++)
        job.sums[part] = CLEARED_SCRATCH(ctx, double, entries);

    const double row_cost = job.left.padded * (1 + (job.symmetric ? 0.5 : 1) * (double)width * DENSE_PAIR_COST);
    for (; job.done < job.part_rows; job.done += job.most_depth)
        pin_tasks(ctx, cross_task, &job, job.parts * job.strips, row_cost * job.parts * job.most_depth);
    for (int32_t part = 1; part < job.parts; part++)
        job.kernels->combine(1, request->out, 1, job.sums[part], entries, request->out);
    if (job.symmetric) mirror(request->out, request->left.count, request->stride);
    scratch_release(ctx, mark);
}

void dense_cross(design_user *user, const cross_request *request) {
    cross_rows(user->ctx, user->design, request, (index_list){0});
}

void dense_derive_gram(design_user *user, const double *whole_gram, double *gram) {
    const enp_design *self = user->design, *whole = self->whole;
    const kernel_table *kernels = user->ctx->kernels;
    const int64_t width = self->padded_p;
    cross_request left_out = {whole->weight, {NULL, self->p}, {NULL, 0}, gram, width};
    cross_rows(user->ctx, whole, &left_out, self->left_out);

    /* Move from the whole's centres and scales to the subset's. */
    const scratch_mark mark = scratch_now(user->ctx);
    double *drift = SCRATCH(user->ctx, double, 2 * width), *rescale = drift + width;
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
    scratch_release(user->ctx, mark);
}
