/* The moments of a sparse x, and its scaled copy. */
#include <math.h>

#include "sparse/sparse.h"
#include "support/team.h"

enum { TASK_COLUMNS = 256 };

typedef struct {
    enp_design *design;
    int32_t included_rows, weighted_rows;
} column_job;

static void for_columns(context *ctx, enp_design *self, task run) {
    column_job job = {.design = self};
    for (int32_t i = 0; i < self->n; i++) {
        job.included_rows += self->included[i];
        job.weighted_rows += self->weight[i] > 0;
    }
    share_tasks(ctx, run, &job, (int32_t)divide_up(self->p, TASK_COLUMNS),
                10.0 * (double)self->data.x.column_starts[self->p] + 30.0 * self->p);
}

/* Whether a column has one value in the rows that count, which are `total` in all. */
static bool has_one_value(const enp_design *self, int32_t j, bool weighted_only, int32_t total) {
    const enp_matrix *x = &self->data.x;
    int32_t count = 0;
    double first = 0;
    for (int64_t at = x->column_starts[j]; at < x->column_starts[j + 1]; at++) {
        int32_t i = x->row_indices[at];
        if (stored_values(x)[at] == 0 || !(weighted_only ? self->weight[i] > 0 : self->included[i])) continue;
        if (count++ == 0) first = stored_values(x)[at];
        if (stored_values(x)[at] != first || x->column_starts[j + 1] - x->column_starts[j] < total)
            return false;
    }
    return count == 0 || count == total;
}

/* The weight of the rows that a column does not store, summed directly. */
static double weight_of_gaps(const enp_design *self, int32_t j) {
    const enp_matrix *x = &self->data.x;
    double total = 0;
    int64_t at = x->column_starts[j];
    for (int32_t i = 0; i < self->n; i++) {
        if (at < x->column_starts[j + 1] && x->row_indices[at] == i) at++;
        else total += self->weight[i];
    }
    return total;
}

static void measure_columns(void *argument, int32_t index, int32_t worker) {
    (void)worker;
    const column_job *job = argument;
    enp_design *self = job->design;
    const enp_matrix *x = &self->data.x;
    const int32_t first = index * TASK_COLUMNS;
    for (int32_t j = first; j < first + MIN(TASK_COLUMNS, self->p - first); j++) {
        double mean = 0, covered = 0, variance = 0;
        int64_t kept = 0;
        for (int64_t at = x->column_starts[j]; at < x->column_starts[j + 1]; at++) {
            int32_t i = x->row_indices[at];
            mean += self->weight[i] * stored_values(x)[at];
            covered += self->weight[i];
            kept += self->included[i];
        }
        for (int64_t at = x->column_starts[j]; at < x->column_starts[j + 1]; at++) {
            double centred = stored_values(x)[at] - mean;
            variance += self->weight[x->row_indices[at]] * centred * centred;
        }
        variance += (covered < 0.9 ? 1 - covered : weight_of_gaps(self, j)) * mean * mean;
        if (has_one_value(self, j, true, job->weighted_rows)) {
            self->shape[j] = has_one_value(self, j, false, job->included_rows) ? CONSTANT : FLAT;
            if (isfinite(variance)) variance = 0;
        }
        self->mean[j] = mean;
        self->variance[j] = variance;
        sparse_of(self)->columns[j + 1].start = kept;
    }
}

void sparse_measure(context *ctx, enp_design *self) {
    sparse_storage *storage = self->storage = NEW_IN(ctx, &self->memory, sparse_storage, 1);
    storage->columns = NEW_IN(ctx, &self->memory, sparse_column, (int64_t)self->p + 1);
    for_columns(ctx, self, measure_columns);
}

/* Centring such a column lazily would cancel. It has few zeros, so it is stored centred. */
static bool has_large_mean(const enp_design *self, int32_t j) {
    return self->centre[j] * self->centre[j] > 16 * self->variance[j];
}

static void copy_columns(void *argument, int32_t index, int32_t worker) {
    (void)worker;
    const enp_design *self = ((const column_job *)argument)->design;
    const enp_matrix *x = &self->data.x;
    const sparse_storage *to = sparse_of(self);
    const int32_t first = index * TASK_COLUMNS;
    for (int32_t j = first; j < first + MIN(TASK_COLUMNS, self->p - first); j++) {
        const double scale = self->scale[j];
        if (scale == 0) continue;
        int64_t at = x->column_starts[j], end = x->column_starts[j + 1], out = to->columns[j].start;
        if (has_large_mean(self, j)) {
            for (int32_t i = 0; i < self->n; i++, out++) {
                double value = at < end && x->row_indices[at] == i ? stored_values(x)[at++] : 0;
                to->rows[out] = i;
                to->values[out] = self->included[i] ? (value - self->centre[j]) * scale : 0;
            }
        } else {
            to->columns[j].offset = self->centre[j] * scale;
            for (; at < end; at++) {
                if (!self->included[x->row_indices[at]]) continue;
                to->rows[out] = x->row_indices[at];
                to->values[out++] = stored_values(x)[at] * scale;
            }
        }
        double size = 0;
        for (int64_t entry = to->columns[j].start; entry < out; entry++)
            size += self->weight[to->rows[entry]] * fabs(to->values[entry]);
        self->mean_size[j] = MAX(size, fabs(to->columns[j].offset));
        /* Different rows for the padding, so that its updates do not wait for each other. */
        for (; out < to->columns[j + 1].start; out++) {
            to->rows[out] = (int32_t)(out % PADDING);
            to->values[out] = 0;
        }
    }
}

void sparse_copy(context *ctx, enp_design *self) {
    sparse_storage *storage = sparse_of(self);
    for (int32_t j = 0; j < self->p; j++) {
        int64_t kept = has_large_mean(self, j) ? self->n : storage->columns[j + 1].start;
        storage->columns[j + 1].start =
            storage->columns[j].start + (self->scale[j] > 0 ? round_up(kept, SPARSE_STEP) : 0);
    }
    const int64_t entries = storage->columns[self->p].start;
    storage->rows = UNCLEARED_IN(ctx, &self->cache_memory, int32_t, entries);
    storage->values = UNCLEARED_IN(ctx, &self->cache_memory, double, entries);
    self->mean_size = NEW_IN(ctx, &self->memory, double, self->padded_p);
    for_columns(ctx, self, copy_columns);
}
