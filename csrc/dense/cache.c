/* Contiguous copies of the columns that descent needs, made once for all the fits on a design. */
#include <string.h>

#include "dense/dense.h"
#include "support/team.h"

enum { COPY_ROWS = 2048, COPY_COLUMNS = 64 };

typedef struct {
    const enp_design *design;
    index_list columns;
    double *copies;
    int64_t spacing;
    int32_t column_tasks;
} copying;

ALWAYS_INLINE void gather(const double *from, int64_t step, int64_t count, int64_t ahead,
                          double *restrict to) {
    for (int64_t i = 0; i < count; i++) {
        PREFETCH_FAR(from + i * step + ahead);
        to[i] = from[i * step];
    }
}

static void copy_tile(void *argument, int32_t index, int32_t worker) {
    (void)worker;
    const copying *job = argument;
    const enp_matrix *x = &job->design->data.x;
    const int64_t top = (int64_t)(index / job->column_tasks) * COPY_ROWS;
    const int64_t bottom = MIN(top + COPY_ROWS, x->rows), step = x->row_stride;
    const int32_t first = index % job->column_tasks * COPY_COLUMNS;
    const int32_t last = MIN(first + COPY_COLUMNS, job->columns.count);
    /* Across rows, a short band keeps the cache lines that neighbouring columns share. */
    const int64_t band = step == 1 ? COPY_ROWS : PADDING;
    for (int64_t begin = top; begin < bottom; begin += band) {
        const int64_t count = MIN(band, bottom - begin);
        const int64_t ahead = begin + 3 * band <= x->rows ? 2 * band * step : 0;
        for (int32_t at = first; at < last; at++) {
            const double *from = dense_entry(x, begin, job->columns.items[at]);
            double *restrict to = job->copies + at * job->spacing + begin;
            if (step == 1) memcpy(to, from, (size_t)count * sizeof *to);
            else if (count < PADDING) gather(from, step, count, 0, to);
            else gather(from, step, PADDING, ahead, to);
        }
    }
    for (int32_t at = first; bottom == x->rows && at < last; at++)
        memset(job->copies + at * job->spacing + bottom, 0,
               (size_t)(job->spacing - bottom) * sizeof(double));
}

void dense_cache_columns(design_user *user, index_list columns) {
    context *ctx = user->ctx;
    enp_design *whole = user->design->whole;
    const double **cached = dense_of(whole)->cached;
    const scratch_mark mark = scratch_now(ctx);
    int32_t *missing = SCRATCH(ctx, int32_t, columns.count), count = 0;
    lock(ctx, &whole->cache_lock);
    for (int32_t at = 0; at < columns.count; at++)
        if (!cached[item_at(columns, at)]) missing[count++] = item_at(columns, at);
    if (count) {
        /* Columns a whole number of pages apart would compete for the same cache sets. */
        int64_t spacing = whole->stride + (whole->stride % 256 ? 0 : PADDING);
        copying job = {whole, {missing, count},
                       UNCLEARED_IN(ctx, &whole->cache_memory, double, count * spacing), spacing,
                       (int32_t)divide_up(count, COPY_COLUMNS)};
        share_tasks(ctx, copy_tile, &job, (int32_t)divide_up(whole->n, COPY_ROWS) * job.column_tasks,
                    3.0 * count * whole->n);
        for (int32_t at = 0; at < count; at++) cached[missing[at]] = job.copies + at * spacing;
    }
    unlock(ctx);
    scratch_release(ctx, mark);
}
