/* Contiguous copies of the columns that descent needs, made once for all the fits on a design. */
#include <math.h>
#include <string.h>

#include "dense/dense.h"
#include "support/team.h"

enum { COPY_ROWS = 2048, COPY_COLUMNS = 64 };

typedef struct {
    const enp_design *design;
    column_layer layer;
    index_list columns;
    char **copies;
    int32_t column_tasks;
} copying;

/* Kernels read up to the padded length. That is safe within an array of finite numbers. */
static bool serves_as_it_lies(const enp_design *self, int32_t j) {
    const enp_matrix *x = &self->data.x;
    const bool runs_on = !x->apart && x->column_stride == self->n && j + 1 < self->p && self->n >= PADDING;
    return dense_column(x, j).stride == 1 && (self->n == self->stride || runs_on);
}

/* Units are powers of two, so that small whole numbers lose nothing. */
static void open_rounding(context *ctx, enp_design *whole) {
    dense_storage *storage = dense_of(whole);
    for (column_layer layer = LEADING; layer < LAYERS; layer++)
        storage->cached[layer] = NEW_IN(ctx, &whole->memory, const void *, whole->p);
    storage->unit = NEW_IN(ctx, &whole->memory, double, whole->p);
    whole->rounding_step = NEW_IN(ctx, &whole->memory, double, whole->p);
    for (int32_t j = 0; j < whole->p; j++) {
        int exponent;
        frexp(storage->totals.reach[j] * (1 + 1e-6), &exponent);
        storage->unit[j] = ldexp(1, MAX(exponent, -900) - 31);
    }
}

void dense_open_cache(context *ctx, enp_design *whole) {
    dense_storage *storage = dense_of(whole);
    storage->cached[PLAIN] = NEW_IN(ctx, &whole->memory, const void *, whole->p);
    storage->cached_as = NEW_IN(ctx, &whole->memory, uint8_t, whole->p);
    if (8.0 * whole->n * whole->p <= MOST_WIDENED) return;
    const enp_matrix *x = &whole->data.x;
    if (!x->apart && x->element == ENP_FLOAT64 && whole->n >= LEAST_ROUNDED_ROWS && !whole->data.targets &&
        8.0 * whole->n * MIN(whole->n, whole->p) >= LEAST_ROUNDED)
        open_rounding(ctx, whole);
    for (int32_t j = 0; j < whole->p; j++) {
        const enp_column column = dense_column(&whole->data.x, j);
        storage->cached_as[j] = (uint8_t)column.element;
        if (column.element != ENP_FLOAT64 && serves_as_it_lies(whole, j))
            storage->cached[PLAIN][j] = column.values;
    }
}

ALWAYS_INLINE void gather(const enp_element element, enp_column from, int64_t begin, int64_t count,
                          int64_t ahead, bool widens, char *restrict to) {
    const size_t bytes = (size_t)element_bytes(element);
    for (int64_t i = begin; i < begin + count; i++) {
        const void *entry = advanced(element, from.values, i * from.stride);
        PREFETCH_FAR(advanced(element, entry, ahead * from.stride));
        if (element != ENP_FLOAT64 && widens) ((double *)to)[i] = entry_as(element, entry, 0);
        else memcpy(to + (size_t)i * bytes, entry, bytes);
    }
}

/* The remainders follow the leading parts. */
static int8_t *remainders_in(const enp_design *whole, char *copy) {
    return (int8_t *)copy + round_up(whole->stride * (int64_t)sizeof(int32_t), CACHE_LINE);
}

static void round_rows(const enp_design *whole, int32_t j, int64_t begin, int64_t count, int64_t ahead,
                       char *to) {
    const enp_column column = dense_column(&whole->data.x, j);
    const double *from = column.values, origin = dense_of(whole)->origin[j];
    const double levels = 256 / dense_of(whole)->unit[j], rounder = 0x1.8p52;
    int32_t *restrict leading = (int32_t *)to;
    int8_t *restrict remainders = remainders_in(whole, to);
    for (int64_t i = begin; i < begin + count; i++) {
        PREFETCH_FAR(from + (i + ahead) * column.stride);
        /* The sum leaves the nearest integer in its low bits. */
        const double shifted = (from[i * column.stride] - origin) * levels + rounder;
        uint64_t low_bits;
        memcpy(&low_bits, &shifted, sizeof low_bits);
        leading[i] = (int32_t)(uint32_t)((low_bits + 128) >> 8);
        remainders[i] = (int8_t)(uint8_t)low_bits;
    }
}

static void copy_tile(void *argument, int32_t index, int32_t worker) {
    (void)worker;
    const copying *job = argument;
    const enp_matrix *x = &job->design->data.x;
    const uint8_t *cached_as = dense_of(job->design)->cached_as;
    const int64_t top = (int64_t)(index / job->column_tasks) * COPY_ROWS;
    const int64_t bottom = MIN(top + COPY_ROWS, x->rows);
    const int32_t first = index % job->column_tasks * COPY_COLUMNS;
    const int32_t last = MIN(first + COPY_COLUMNS, job->columns.count);
    /* Across rows, a short band keeps the cache lines that neighbouring columns share. */
    const int64_t band = x->apart || x->row_stride == 1 ? COPY_ROWS : 2 * PADDING;
    for (int64_t begin = top; begin < bottom; begin += band) {
        const int64_t count = MIN(band, bottom - begin), ahead = begin + 2 * band <= x->rows ? band : 0;
        for (int32_t at = first; at < last; at++) {
            const enp_column from = dense_column(x, job->columns.items[at]);
            const bool widens = cached_as[job->columns.items[at]] != from.element;
            const int64_t bytes = element_bytes(from.element);
            if (job->layer != PLAIN)
                round_rows(job->design, job->columns.items[at], begin, count, ahead, job->copies[at]);
            else if (from.stride == 1 && !widens)
                memcpy(job->copies[at] + begin * bytes, advanced(from.element, from.values, begin),
                       (size_t)(count * bytes));
            else BY_ELEMENT(from.element, gather, from, begin, count, ahead, widens, job->copies[at])
        }
    }
    const int64_t padding = job->design->stride - bottom;
    for (int32_t at = first; bottom == x->rows && at < last; at++) {
        const enp_element element = job->layer == PLAIN ? cached_as[job->columns.items[at]] : ENP_INT32;
        memset(job->copies[at] + bottom * element_bytes(element), 0,
               (size_t)(padding * element_bytes(element)));
        if (job->layer != PLAIN)
            memset(remainders_in(job->design, job->copies[at]) + bottom, 0, (size_t)padding);
    }
}

/* Columns a whole number of pages apart would compete for the same cache sets. */
static int64_t spacing_of(const copying *job, int32_t at) {
    const enp_design *whole = job->design;
    const int64_t each = element_bytes(dense_of(whole)->cached_as[job->columns.items[at]]);
    const int64_t bytes =
        round_up(job->layer == PLAIN ? each * whole->stride : 5 * whole->stride + CACHE_LINE, CACHE_LINE);
    return bytes + (bytes % 2048 ? 0 : CACHE_LINE);
}

static void publish(enp_design *whole, column_layer layer, int32_t j, char *copy) {
    dense_storage *storage = dense_of(whole);
    storage->cached[layer][j] = copy;
    if (layer == PLAIN) return;
    const int8_t *remainders = remainders_in(whole, copy);
    storage->cached[REMAINDER][j] = remainders;
    const bool is_exact = !remainders[0] && !memcmp(remainders, remainders + 1, (size_t)whole->n - 1);
    whole->rounding_step[j] = is_exact ? 0 : storage->unit[j];
}

void dense_cache_columns(design_user *user, index_list columns) {
    context *ctx = user->ctx;
    enp_design *whole = user->design->whole;
    const void **cached = dense_of(whole)->cached[layer_of(user)];
    const scratch_mark mark = scratch_now(ctx);
    int32_t *missing = SCRATCH(ctx, int32_t, columns.count), count = 0;
    lock(ctx, &whole->cache_lock);
    for (int32_t at = 0; at < columns.count; at++)
        if (!cached[item_at(columns, at)]) missing[count++] = item_at(columns, at);
    if (count) {
        copying job = {whole, layer_of(user), {missing, count}, SCRATCH(ctx, char *, count),
                       (int32_t)divide_up(count, COPY_COLUMNS)};
        int64_t bytes = 0;
        for (int32_t at = 0; at < count; at++) bytes += spacing_of(&job, at);
        char *room = UNCLEARED_IN(ctx, &whole->cache_memory, char, bytes);
        for (int32_t at = 0; at < count; room += spacing_of(&job, at++)) job.copies[at] = room;
        share_tasks(ctx, copy_tile, &job, (int32_t)divide_up(whole->n, COPY_ROWS) * job.column_tasks,
                    3.0 * count * whole->n);
        for (int32_t at = 0; at < count; at++) publish(whole, job.layer, missing[at], job.copies[at]);
    }
    unlock(ctx);
    scratch_release(ctx, mark);
}
