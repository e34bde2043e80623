/* Passes over sparse columns, through the residual. Whatever would touch every row (centring and
 * the intercept) is gathered in one number: the true residual is the stored one - drift * weight. */
#include "descent/sweeper.h"
#include "design/sparse.h"

/* Side by side, so that an entry of x costs one cache line. */
typedef struct {
    double residual, weight;
} row_state;

typedef struct {
    sweeper base;
    row_state *rows; /* channels by rows */
    double *drift;   /* one a channel */
} sparse_sweep;

static void begin(sweeper *base) {
    sparse_sweep *self = (sparse_sweep *)base;
    const quadratic *model = base->model;
    const int64_t stride = model->user->design->stride;
    for (int32_t k = 0; k < model->coords->channels; k++) {
        self->drift[k] = 0;
        for (int64_t i = 0; i < stride; i++)
            self->rows[k * stride + i] = (row_state){model->residual[k * stride + i], model->weight[i]};
    }
}

/* The products of a stored column with the residual and the weights, and its weighted square. */
ALWAYS_INLINE row_state column_sums(const row_state *state, const int32_t *rows,
                                    const double *values, int64_t count, double *square) {
    row_state even = {0, 0}, odd = {0, 0};
    double even_square = 0, odd_square = 0;
    for (int64_t at = 0; at < count; at += SPARSE_STEP) {
        const double *x = values + at;
        const row_state a = state[rows[at]], b = state[rows[at + 1]];
        const row_state c = state[rows[at + 2]], d = state[rows[at + 3]];
        even.residual += x[0] * a.residual + x[2] * c.residual;
        even.weight += x[0] * a.weight + x[2] * c.weight;
        odd.residual += x[1] * b.residual + x[3] * d.residual;
        odd.weight += x[1] * b.weight + x[3] * d.weight;
        if (!square) continue;
        even_square += x[0] * a.weight * x[0] + x[2] * c.weight * x[2];
        odd_square += x[1] * b.weight * x[1] + x[3] * d.weight * x[3];
    }
    if (square) *square = even_square + odd_square;
    return (row_state){even.residual + odd.residual, even.weight + odd.weight};
}

ALWAYS_INLINE void subtract_entry(row_state *row, double amount) {
    row->residual -= amount * row->weight;
}

ALWAYS_INLINE void pass_as(sparse_sweep *self, index_list list, const int32_t channels,
                           const bool measuring) {
    quadratic *model = self->base.model;
    coordinates *coords = model->coords;
    const enp_design *design = model->user->design;
    const sparse_storage x = *sparse_of(design);
    const double total_weight = model->total_weight;
    for (int32_t position = 0; position < list.count; position++) {
        /* Active variables lie scattered, so fetch ahead: first the index, later the entries. */
        PREFETCH(&x.columns[list.items[MIN(position + 8, list.count - 1)]]);
        const int64_t ahead = x.columns[list.items[MIN(position + 3, list.count - 1)]].start;
        PREFETCH(x.rows + ahead), PREFETCH(x.rows + ahead + 16);
        PREFETCH(x.values + ahead), PREFETCH(x.values + ahead + 8), PREFETCH(x.values + ahead + 16);

        const int32_t j = list.items[position];
        const int64_t start = x.columns[j].start, count = x.columns[j + 1].start - start;
        const int32_t *rows = x.rows + start;
        const double *values = x.values + start, offset = x.columns[j].offset;
        double square = 0, total = 0;
        for (int32_t k = 0; k < channels; k++) {
            row_state sums = column_sums(self->rows + k * design->stride, rows, values, count,
                                         measuring ? &square : NULL);
            coords->gradient[k] =
                sums.residual - (self->drift[k] * sums.weight + offset * model->residual_sum[k]);
            total = sums.weight - offset * total_weight;
            if (measuring) coords->curvature[j] = square - offset * (sums.weight + total);
        }
        if (position % 64 == 0) checkpoint(model->user->ctx, 64 * design->column_cost);
        if (!coordinates_update(coords, channels, j)) continue;
        for (int32_t k = 0; k < channels; k++) {
            const double step = coords->step[k];
            row_state *state = self->rows + k * design->stride;
            for (int64_t at = 0; at < count; at += SPARSE_STEP) {
                subtract_entry(&state[rows[at]], step * values[at]);
                subtract_entry(&state[rows[at + 1]], step * values[at + 1]);
                subtract_entry(&state[rows[at + 2]], step * values[at + 2]);
                subtract_entry(&state[rows[at + 3]], step * values[at + 3]);
            }
            self->drift[k] -= step * offset;
            model->residual_sum[k] -= step * total;
        }
    }
}

static void pass(sweeper *base, index_list list, bool full) {
    sparse_sweep *self = (sparse_sweep *)base;
    const coordinates *coords = base->model->coords;
    if (coords->channels > 1) pass_as(self, list, coords->channels, false);
    else if (coords->follow_weights && (full || base->model->spent == 0)) pass_as(self, list, 1, true);
    else pass_as(self, list, 1, false);
}

static void move_intercept(sweeper *base, double step) { ((sparse_sweep *)base)->drift[0] += step; }

static void settle(sweeper *base) {
    sparse_sweep *self = (sparse_sweep *)base;
    quadratic *model = base->model;
    const int64_t stride = model->user->design->stride;
    for (int32_t k = 0; k < model->coords->channels; k++) {
        const double drift = self->drift[k];
        for (int64_t i = k * stride; i < (k + 1) * stride; i++)
            model->residual[i] = self->rows[i].residual - drift * self->rows[i].weight;
        if (model->eta) add_unsettled(model, k, model->eta + k * stride);
    }
}

sweeper *sparse_sweeper(quadratic *model) {
    context *ctx = model->user->ctx;
    const int32_t channels = model->coords->channels;
    sparse_sweep *self = NEW(ctx, sparse_sweep, 1);
    *self = (sparse_sweep){
        .base = {model, begin, pass, move_intercept, settle},
        .rows = UNCLEARED(ctx, row_state, channels * model->user->design->stride),
        .drift = NEW(ctx, double, channels),
    };
    return &self->base;
}
