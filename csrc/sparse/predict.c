/* Linear predictors for rows of a sparse x. */
#include <string.h>

#include "sparse/sparse.h"

void sparse_predict(context *ctx, const prediction *self) {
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
            const double value = stored_values(x)[at];
            for (int32_t m = first; m < models->count; m++) out[m] += value * coefficients[m];
        }
        checkpoint(ctx, (double)(span[1] - span[0] + 1) * models->count);
    }
}
