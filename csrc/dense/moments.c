/* Means, variances and products with the targets, in one reading of a dense x. A subset reads only
 * the rows that it leaves out, and subtracts. */
#include <math.h>

#include "dense/dense.h"
#include "support/team.h"

enum { TASK_COLUMNS = 512, COPY_ROWS = 128, COPY_COLUMNS = 32 };

/* A variance that is a smaller share than this of the sums it came from has lost too many digits. */
static const double LEAST_SHARE = 1e-3;

typedef struct {
    const enp_design *design; /* gives the weights, the origin and the targets' centres */
    const kernel_table *kernels;
    index_list rows;
    int32_t sets, column_tasks, chunk_rows;
    column_sums *chunks;
    double *workspace;
    int64_t workspace_each;
} summing;

static column_sums new_sums(context *ctx, arena *memory, int32_t sets, int64_t width) {
    double *all = NEW_IN(ctx, memory, double, (sets + 2) * width);
    return (column_sums){all + 2 * width, all + width, all};
}

static double row_weight(const enp_design *self, int32_t set, int32_t i) {
    if (set == 0) return self->weight[i];
    double target = self->data.targets[(int64_t)(set - 1) * self->n + i];
    return self->weight[i] * (target - self->target_mean[set - 1]);
}

static void sum_tile(void *argument, int32_t index, int32_t worker) {
    const summing *job = argument;
    const enp_design *self = job->design;
    const column_sums *to = &job->chunks[index / job->column_tasks];
    const int64_t top = (int64_t)(index / job->column_tasks) * job->chunk_rows;
    const int64_t bottom = MIN(top + job->chunk_rows, job->rows.count);
    const int32_t left = index % job->column_tasks * TASK_COLUMNS;
    const int32_t right = (int32_t)MIN((int64_t)left + TASK_COLUMNS, self->p);
    /* The copy is long in the direction in which x is contiguous. */
    const enp_matrix *x = &self->data.x;
    const int32_t most_columns = has_contiguous_rows(x) ? TASK_COLUMNS : COPY_COLUMNS;
    const int32_t most_rows = has_contiguous_rows(x) && x->element != ENP_FLOAT64 ? ROW_GROUP : COPY_ROWS;
    double *copy = job->workspace + worker * job->workspace_each;
    double *weights = copy + COPY_ROWS * COPY_COLUMNS;
    const double *pointers[COPY_ROWS];

    for (int64_t begin = top; begin < bottom; begin += most_rows) {
        const int32_t *rows = job->rows.items + begin;
        const int32_t count = (int32_t)MIN(most_rows, bottom - begin);
        for (int32_t at = 0, filled = 0; at < count; at += ROW_GROUP)
            for (int32_t set = 0; set < job->sets; set++)
                for (int32_t i = at; i < MIN(at + ROW_GROUP, count); i++)
                    weights[filled++] = row_weight(self, set, rows[i]);
        for (int32_t j = left; j < right; j += MIN(most_columns, right - j)) {
            int32_t width = MIN(most_columns, right - j);
            dense_rows(job->kernels, x, (index_list){rows, count}, (index_list){0}, j, width, copy,
                       pointers);
            for (int32_t at = 0; at < count; at += ROW_GROUP) {
                row_tile tile = row_group(pointers, at, count, width, dense_of(self)->origin + j);
                job->kernels->moments(&tile, weights + at * job->sets, job->sets, self->padded_p,
                                      to->sums + j, to->squares + j, to->reach + j);
            }
        }
    }
}

static column_sums sum_rows(context *ctx, const enp_design *self, index_list rows, arena *memory) {
    const int32_t chunks = MAX(1, MIN(rows.count / 1024, 32));
    summing job = {
        .design = self,
        .kernels = ctx->kernels,
        .rows = rows,
        .sets = 1 + self->data.target_count,
        .column_tasks = (int32_t)divide_up(self->p, TASK_COLUMNS),
        .chunk_rows = (int32_t)divide_up(rows.count, chunks),
        .chunks = NEW(ctx, column_sums, chunks),
    };
    job.workspace_each = (int64_t)COPY_ROWS * (COPY_COLUMNS + job.sets);
    job.workspace = UNCLEARED(ctx, double, team_size(ctx) * job.workspace_each);
    for (int32_t chunk = 0; chunk < chunks; chunk++)
        job.chunks[chunk] = new_sums(ctx, chunk ? &ctx->memory : memory, job.sets, self->padded_p);
    share_tasks(ctx, sum_tile, &job, chunks * job.column_tasks, 0.8 * rows.count * self->p);

    column_sums total = job.chunks[0];
    for (int32_t chunk = 1; chunk < chunks; chunk++) {
        const column_sums *part = &job.chunks[chunk];
        ctx->kernels->combine(1, total.squares, 1, part->squares, (1 + job.sets) * self->padded_p,
                              total.squares);
        for (int32_t j = 0; j < self->p; j++) total.reach[j] = MAX(total.reach[j], part->reach[j]);
    }
    return total;
}

/* The slow way, for the few columns whose sums cancel. It also tells which are constant. */
static void measure_column(enp_design *self, int32_t j, int32_t weighted_row) {
    const enp_column column = dense_column(&self->data.x, j);
    const double first = column_entry(column, weighted_row);
    column_shape shape = CONSTANT;
    double mean = 0, variance = 0;
    for (int32_t i = 0; i < self->n; i++) {
        double value = column_entry(column, i);
        mean += self->weight[i] * (value - first);
        if (value == first || !self->included[i]) continue;
        shape = self->weight[i] > 0 ? VARIES : MIN(shape, FLAT);
    }
    mean += first;
    for (int32_t k = 0; k < self->data.target_count; k++)
        self->target_product[k * self->padded_p + j] = 0;
    for (int32_t i = 0; shape == VARIES && i < self->n; i++) {
        double centred = column_entry(column, i) - mean;
        variance += self->weight[i] * centred * centred;
        for (int32_t k = 0; k < self->data.target_count; k++)
            self->target_product[k * self->padded_p + j] += row_weight(self, 1 + k, i) * centred;
    }
    self->shape[j] = (uint8_t)shape;
    self->mean[j] = mean;
    self->variance[j] = variance;
}

static bool can_subtract(const enp_design *self) {
    const enp_design *whole = self->whole;
    double share = self->total_weight / whole->total_weight;
    for (int32_t k = 0; k < self->data.target_count; k++)
        if (share * self->target_variance[k] < LEAST_SHARE * whole->target_variance[k]) return false;
    return self != whole && share > LEAST_SHARE;
}

void dense_measure(context *ctx, enp_design *self) {
    dense_storage *storage = self->storage = NEW_IN(ctx, &self->memory, dense_storage, 1);
    const int32_t sets = 1 + self->data.target_count;
    const int64_t width = self->padded_p;
    int32_t weighted_row = 0;
    while (self->weight[weighted_row] == 0) weighted_row++;

    self->gram_is_derived = can_subtract(self);
    const enp_design *source = self->gram_is_derived ? self->whole : self;
    column_sums own;
    if (source == self) {
        storage->origin = NEW_IN(ctx, &self->memory, double, width);
        for (int32_t j = 0; j < self->p; j++)
            storage->origin[j] = column_entry(dense_column(&self->data.x, j), weighted_row);
        int32_t *rows = UNCLEARED(ctx, int32_t, self->n);
        for (int32_t i = 0; i < self->n; i++) rows[i] = i;
        own = storage->totals = sum_rows(ctx, self, (index_list){rows, self->n}, &self->memory);
    } else {
        storage->drift = NEW_IN(ctx, &self->memory, double, width);
        own = sum_rows(ctx, source, self->left_out, &ctx->memory);
        ctx->kernels->combine(1, dense_of(source)->totals.squares, -1, own.squares,
                              (1 + sets) * width, own.squares);
    }

    const double inflation = source->total_weight / self->total_weight;
    double *target_offset = NEW(ctx, double, sets);
    for (int32_t set = 1; set < sets; set++) {
        double offset = 0;
        for (int32_t i = 0; i < self->n; i++)
            if (self->included[i]) offset += row_weight(source, set, i);
        target_offset[set] = offset;
    }
    const dense_storage *from = dense_of(source);
    for (int32_t j = 0; j < self->p; j++) {
        double offset = own.sums[j] * inflation;
        double variance = self->variance[j] = own.squares[j] * inflation - offset * offset;
        self->mean[j] = from->origin[j] + offset;
        if (storage->drift) storage->drift[j] = (from->origin[j] - source->centre[j]) + offset;
        for (int32_t set = 1; set < sets; set++)
            self->target_product[(set - 1) * width + j] =
                (own.sums[set * width + j] - target_offset[set] * offset) * inflation;
        if (!isfinite(variance)) fail(ctx, ENP_OUT_OF_RANGE);
        if (from->totals.reach[j] == 0) {
            self->shape[j] = CONSTANT;
        } else if (variance <= LEAST_SHARE * inflation * from->totals.squares[j]) {
            measure_column(self, j, weighted_row);
            checkpoint(ctx, 20.0 * self->n);
            /* The Gram matrix is centred at the mean, so it cancels only if the variance fell. */
            if (storage->drift) storage->drift[j] = self->mean[j] - source->centre[j];
            if (self->shape[j] == VARIES &&
                self->variance[j] <= LEAST_SHARE * inflation * source->variance[j])
                self->gram_is_derived = false;
        }
    }
}
