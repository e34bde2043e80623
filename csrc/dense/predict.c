/* Linear predictors for rows of a dense x. */
#include <string.h>

#include "dense/dense.h"
#include "support/team.h"

enum { TASK_ROWS = 64, DEPTH = 256 };

typedef struct {
    prediction request;
    const kernel_table *kernels;
    int64_t width;  /* the models, padded */
    double *panels; /* the coefficients, DEPTH columns of x at a time, as the kernel takes them */
    double *workspace;
} predicting;

static int64_t workspace_size(const predicting *self) { return PADDING * (DEPTH + self->width); }

ALWAYS_INLINE void pick(const enp_element element, enp_column column, const int64_t *rows,
                        int32_t count, double *restrict out) {
    for (int32_t i = 0; i < count; i++) {
        PREFETCH_FAR(advanced(element, column.values, rows[PADDING + i] * column.stride));
        out[i] = entry_as(element, column.values, rows[i] * column.stride);
    }
}

static void predict_dense_rows(void *argument, int32_t index, int32_t worker) {
    const predicting *self = argument;
    const kernel_table *kernels = self->kernels;
    const enp_models *models = self->request.models;
    const int32_t panel = kernels->panel_width, panels = (int32_t)divide_up(models->count, panel);
    double *values = self->workspace + worker * workspace_size(self), *sums = values + PADDING * DEPTH;
    const int64_t bottom = MIN((index + (int64_t)1) * TASK_ROWS, self->request.rows.count);
    for (int64_t top = (int64_t)index * TASK_ROWS; top < bottom; top += panel) {
        const int32_t count = (int32_t)MIN(panel, bottom - top);
        int64_t rows[2 * PADDING]; /* these, and those to fetch */
        for (int32_t i = 0; i < 2 * PADDING; i++)
            rows[i] = item_at(self->request.rows, (int32_t)MIN(top + i, self->request.rows.count - 1));
        memset(sums, 0, (size_t)(panel * self->width) * sizeof *sums);
        for (int64_t first = 0; first < models->used; first += DEPTH) {
            const int32_t depth = (int32_t)MIN(DEPTH, models->used - first);
            for (int32_t at = 0; at < depth; at++) {
                const enp_column column = dense_column(self->request.x, models->columns[first + at]);
                BY_ELEMENT(column.element, pick, column, rows, count, values + at * panel)
            }
            for (int32_t at = 0; at < panels; at += kernels->panel_group)
                kernels->multiply(self->panels + first * self->width + (int64_t)at * panel * depth,
                                  MIN(kernels->panel_group, panels - at), values, depth,
                                  sums + at * panel, self->width);
        }
        for (int32_t i = 0; i < count; i++)
            for (int32_t m = 0; m < models->count; m++)
                self->request.out[(top + i) * models->count + m] =
                    models->intercepts[m] + sums[i * self->width + m];
    }
}

void dense_predict(context *ctx, const prediction *request) {
    const enp_models *models = request->models;
    predicting job = {*request, ctx->kernels, round_up(models->count, PADDING), NULL, NULL}, *self = &job;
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
    share_tasks(ctx, predict_dense_rows, self, (int32_t)divide_up(self->request.rows.count, TASK_ROWS),
                (double)self->request.rows.count * (models->used + 8) * (2 + (double)self->width / 12));
}
