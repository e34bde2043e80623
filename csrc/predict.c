/* Linear predictors for rows of x, dense or sparse. */
#include <string.h>

#include "dense/dense.h"
#include "support/team.h"

enum { TASK_ROWS = 64, DEPTH = 256 };

typedef struct {
    context ctx;
    const enp_matrix *x;
    index_list rows;
    const enp_models *models;
    double *out;
    int64_t width;  /* the models, padded */
    double *panels; /* the coefficients, DEPTH columns of x at a time, as the kernel takes them */
    double *workspace;
} prediction;

static int64_t workspace_size(const prediction *self) { return PADDING * (DEPTH + self->width); }

static void predict_dense_rows(void *argument, int32_t index, int32_t worker) {
    const prediction *self = argument;
    const kernel_table *kernels = self->ctx.kernels;
    const enp_models *models = self->models;
    const int32_t panel = kernels->panel_width, panels = (int32_t)divide_up(models->count, panel);
    double *values = self->workspace + worker * workspace_size(self), *sums = values + PADDING * DEPTH;
    const int64_t bottom = MIN((index + (int64_t)1) * TASK_ROWS, self->rows.count);
    for (int64_t top = (int64_t)index * TASK_ROWS; top < bottom; top += panel) {
        const int32_t count = (int32_t)MIN(panel, bottom - top);
        memset(sums, 0, (size_t)(panel * self->width) * sizeof *sums);
        for (int64_t first = 0; first < models->used; first += DEPTH) {
            const int32_t depth = (int32_t)MIN(DEPTH, models->used - first);
            for (int32_t i = 0; i < count; i++) {
                const double *row = dense_entry(self->x, item_at(self->rows, (int32_t)top + i), 0);
                const int64_t later = MIN(top + panel + i, self->rows.count - 1);
                const double *ahead = dense_entry(self->x, item_at(self->rows, (int32_t)later), 0);
                for (int32_t at = 0; at < depth; at++) {
                    const int64_t place = models->columns[first + at] * self->x->column_stride;
                    PREFETCH_FAR(ahead + place);
                    values[at * panel + i] = row[place];
                }
            }
            for (int32_t at = 0; at < panels; at += kernels->panel_group)
                kernels->multiply(self->panels + first * self->width + (int64_t)at * panel * depth,
                                  MIN(kernels->panel_group, panels - at), values, depth,
                                  sums + at * panel, self->width);
        }
        for (int32_t i = 0; i < count; i++)
            for (int32_t m = 0; m < models->count; m++)
                self->out[(top + i) * models->count + m] =
                    models->intercepts[m] + sums[i * self->width + m];
    }
}

static void predict_dense(prediction *self) {
    context *ctx = &self->ctx;
    const enp_models *models = self->models;
    const int32_t panel = ctx->kernels->panel_width;
    self->panels = NEW(ctx, double, self->width * models->used);
    self->workspace = NEW(ctx, double, team_size(ctx) * workspace_size(self));
    for (int64_t first = 0; first < models->used; first += DEPTH) {
        const int64_t depth = MIN(DEPTH, models->used - first);
        for (int64_t m = 0; m < models->count; m++) {
            double *to = self->panels + first * self->width + m / panel * panel * depth + m % panel;
            for (int64_t at = 0; at < depth; at++)
                to[at * panel] = models->coefficients[m * models->used + first + at];
        }
    }
    share_tasks(ctx, predict_dense_rows, self, (int32_t)divide_up(self->rows.count, TASK_ROWS),
                (double)self->rows.count * (models->used + 8) * (2 + (double)self->width / 12));
}

static void predict_sparse(prediction *self) {
    context *ctx = &self->ctx;
    const enp_matrix *x = self->x;
    const enp_models *models = self->models;
    int32_t *place = NEW(ctx, int32_t, x->rows);
    double *coefficients = NEW(ctx, double, models->count);
    for (int32_t at = 0; at < self->rows.count; at++) {
        place[item_at(self->rows, at)] = at + 1;
        memcpy(self->out + (int64_t)at * models->count, models->intercepts,
               (size_t)models->count * sizeof(double));
    }
    for (int64_t position = 0; position < models->used; position++) {
        const int64_t *span = x->column_starts + models->columns[position];
        int32_t first = models->count; /* along a path, a coefficient is zero until it enters */
        for (int32_t m = models->count - 1; m >= 0; m--)
            if ((coefficients[m] = models->coefficients[m * (int64_t)models->used + position]) != 0)
                first = m;
        for (int64_t at = span[0]; at < span[1]; at++) {
            if (!place[x->row_indices[at]]) continue;
            double *out = self->out + (place[x->row_indices[at]] - (int64_t)1) * models->count;
            const double value = x->values[at];
            for (int32_t m = first; m < models->count; m++) out[m] += value * coefficients[m];
        }
        checkpoint(ctx, (double)(span[1] - span[0] + 1) * models->count);
    }
}

static void predict(void *argument) {
    prediction *self = argument;
    (self->x->column_starts ? predict_sparse : predict_dense)(self);
}

enp_status enp_predict(const enp_matrix *x, const int32_t *rows, int32_t row_count,
                       const enp_models *models, const enp_runtime *runtime, double *out) {
    prediction self = {.x = x, .rows = {rows, row_count}, .models = models, .out = out,
                       .width = round_up(models->count, PADDING)};
    context_open(&self.ctx, runtime);
    enp_status status = context_run(&self.ctx, predict, &self);
    context_close(&self.ctx);
    return status;
}
