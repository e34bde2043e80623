/* Passes over sparse columns. The change in eta is kept in place of the residual, so eta is free.
 * The part of it that every row shares, from centring and the intercept, is one number. */
#include <string.h>

#include "descent/sweeper.h"
#include "sparse/sparse.h"

/* Side by side, so that an entry of x costs one cache line. */
typedef struct {
    double movement, weight;
} row_state;

/* A stored column's products with the opening residual and the weights, as of one `begin`. */
typedef struct {
    double residual, weight;
    int64_t round;
} column_memo;

typedef struct {
    sweeper base;
    int64_t round;
    row_state *rows;           /* channels by rows, as are the next two */
    double *opening, *settled; /* the residual at `begin`; the movement that eta already has */
    double *drift;             /* one a channel */
    column_memo *memos;        /* columns by channels */
} sparse_sweep;

typedef struct {
    const int32_t *rows;
    const double *values;
    int64_t count;
} entries;

static void begin(sweeper *base) {
    sparse_sweep *self = (sparse_sweep *)base;
    const quadratic *model = base->model;
    const int64_t stride = model->user->design->stride, channels = model->coords->channels;
    for (int32_t k = 0; k < channels; k++) {
        self->drift[k] = 0;
        for (int64_t i = 0; i < stride; i++)
            self->rows[k * stride + i] = (row_state){0, model->weight[i]};
    }
    memcpy(self->opening, model->residual, (size_t)(channels * stride) * sizeof(double));
    if (model->eta) memset(self->settled, 0, (size_t)(channels * stride) * sizeof(double));
    self->round++;
}

ALWAYS_INLINE double weighted_movement(entries column, const row_state *state) {
    double even = 0, odd = 0;
    for (int64_t at = 0; at < column.count; at += SPARSE_STEP) {
        const int32_t *rows = column.rows + at;
        const double *x = column.values + at;
        const row_state a = state[rows[0]], b = state[rows[1]], c = state[rows[2]], d = state[rows[3]];
        even += x[0] * a.weight * a.movement + x[2] * c.weight * c.movement;
        odd += x[1] * b.weight * b.movement + x[3] * d.weight * d.movement;
    }
    return even + odd;
}

/* The same, along with the memo's sums and the column's weighted square. */
ALWAYS_INLINE double measure(entries column, const row_state *state, const double *opening,
                             column_memo *memo, double *square) {
    double moved = 0, product = 0, total = 0, squares = 0;
    for (int64_t at = 0; at < column.count; at += 2) {
        const int32_t *rows = column.rows + at;
        const double *x = column.values + at;
        const row_state a = state[rows[0]], b = state[rows[1]];
        const double first = x[0] * a.weight, second = x[1] * b.weight;
        moved += first * a.movement + second * b.movement;
        product += x[0] * opening[rows[0]] + x[1] * opening[rows[1]];
        total += first + second;
        squares += first * x[0] + second * x[1];
    }
    memo->residual = product, memo->weight = total, *square = squares;
    return moved;
}

ALWAYS_INLINE void move(entries column, double step, row_state *state) {
    for (int64_t at = 0; at < column.count; at += SPARSE_STEP) {
        state[column.rows[at]].movement += step * column.values[at];
        state[column.rows[at + 1]].movement += step * column.values[at + 1];
        state[column.rows[at + 2]].movement += step * column.values[at + 2];
        state[column.rows[at + 3]].movement += step * column.values[at + 3];
    }
}

ALWAYS_INLINE void pass_as(sparse_sweep *self, index_list list, const int32_t channels) {
    quadratic *model = self->base.model;
    coordinates *coords = model->coords;
    const enp_design *design = model->user->design;
    const sparse_storage x = *sparse_of(design);
    for (int32_t position = 0; position < list.count; position++) {
        const int32_t soon = list.items[MIN(position + 5, list.count - 1)];
        sparse_fetch(&x, soon, list.items[MIN(position + 12, list.count - 1)]);
        PREFETCH(coords->beta + soon), PREFETCH(coords->curvature + soon);
        PREFETCH(coords->factor + soon), PREFETCH(self->memos + (int64_t)soon * channels);

        const int32_t j = list.items[position];
        const int64_t start = x.columns[j].start;
        const entries column = {x.rows + start, x.values + start, x.columns[j + 1].start - start};
        const double offset = x.columns[j].offset;
        double total = 0;
        for (int32_t k = 0; k < channels; k++) {
            column_memo *memo = &self->memos[(int64_t)j * channels + k];
            const row_state *state = self->rows + k * design->stride;
            const bool known = memo->round == self->round;
            double square = 0;
            const double moved =
                known ? weighted_movement(column, state)
                      : measure(column, state, self->opening + k * design->stride, memo, &square);
            memo->round = self->round;
            coords->gradient[k] = (memo->residual - moved) -
                                  (self->drift[k] * memo->weight + offset * model->residual_sum[k]);
            total = memo->weight - offset * model->total_weight;
            if (!known && coords->follow_weights)
                coords->curvature[j] = square - offset * (memo->weight + total);
        }
        if (position % 64 == 0) checkpoint(model->user->ctx, 64 * design->column_cost);
        if (!coordinates_update(coords, channels, j)) continue;
        for (int32_t k = 0; k < channels; k++) {
            const double step = coords->step[k];
            move(column, step, self->rows + k * design->stride);
            self->drift[k] -= step * offset;
            model->residual_sum[k] -= step * total;
        }
    }
}

static void pass(sweeper *base, index_list list, bool full) {
    (void)full;
    const int32_t channels = base->model->coords->channels;
    if (channels > 1) pass_as((sparse_sweep *)base, list, channels);
    else pass_as((sparse_sweep *)base, list, 1);
}

static void move_intercept(sweeper *base, double step) { ((sparse_sweep *)base)->drift[0] += step; }

static void settle(sweeper *base) {
    sparse_sweep *self = (sparse_sweep *)base;
    quadratic *model = base->model;
    const int64_t stride = model->user->design->stride;
    for (int32_t k = 0; k < model->coords->channels; k++) {
        const double drift = self->drift[k];
        for (int64_t i = k * stride; i < (k + 1) * stride; i++) {
            const double movement = self->rows[i].movement + drift;
            model->residual[i] = self->opening[i] - movement * self->rows[i].weight;
            if (!model->eta) continue;
            model->eta[i] += movement - self->settled[i];
            self->settled[i] = movement;
        }
    }
}

sweeper *sparse_sweeper(quadratic *model) {
    context *ctx = model->user->ctx;
    const int64_t channels = model->coords->channels, rows = channels * model->user->design->stride;
    sparse_sweep *self = NEW(ctx, sparse_sweep, 1);
    *self = (sparse_sweep){
        .base = {model, begin, pass, move_intercept, settle},
        .rows = UNCLEARED(ctx, row_state, rows),
        .opening = UNCLEARED(ctx, double, rows),
        .settled = UNCLEARED(ctx, double, rows),
        .drift = NEW(ctx, double, channels),
        .memos = NEW(ctx, column_memo, channels * model->coords->stride),
    };
    return &self->base;
}
