#include "descent/cycling.h"

#include <string.h>

static int32_t slot_at(const cycling *self, gram_view from, int32_t at) {
    const int32_t j = self->coords->active[at];
    return from.slot ? from.slot[j] : j;
}

static void make_room(cycling *self) {
    cycle_state *state = &self->state;
    context *ctx = self->ctx;
    /* An odd number of cache lines, so that the columns do not compete for the same sets. */
    const int64_t stride = state->stride = round_up(state->width + state->width / 2, 2 * PADDING) + PADDING;
    state->matrix = NEW(ctx, double, stride * (stride + 4));
    state->gradient = state->matrix + stride * stride;
    state->beta = state->gradient + stride;
    state->totals = state->beta + stride;
    self->start = state->totals + stride;
    state->groups = UNCLEARED(ctx, cycle_group, stride / PADDING);
    self->copied = 0;
}

static void prepare_group(cycling *self, int32_t first) {
    const coordinates *coords = self->coords;
    const cycle_state *state = &self->state;
    cycle_group *group = &state->groups[first / PADDING];
    double reciprocal[PADDING] = {0};
    memset(group, 0, sizeof *group);
    for (int32_t a = 0; a < PADDING; a++) {
        group->room[a] = INFINITY;
        if (first + a >= self->count) continue;
        const int32_t j = coords->active[first + a];
        const double beta = state->beta[first + a], lasso = coords->lasso * coords->factor[j];
        /* Without a lasso term nothing happens at 0. */
        if (lasso > 0) group->sign[a] = (beta > 0) - (beta < 0), group->room[a] = lasso;
        group->pull[a] = group->sign[a] * lasso;
        group->ridge[a] = coords->ridge * coords->factor[j];
        group->curvature[a] = coords->curvature[j];
        if (beta != 0 || lasso == 0) reciprocal[a] = 1 / (group->curvature[a] + group->ridge[a]);
        for (int32_t b = 0; b < a; b++)
            group->earlier[b * PADDING + a] = state->matrix[(first + b) * state->stride + first + a];
    }
    for (int32_t a = 0; a < PADDING; a++) {
        for (int32_t b = 0; b <= a; b++) {
            double entry = a == b;
            for (int32_t k = b; k < a; k++)
                entry -= group->earlier[k * PADDING + a] * group->inverse[b * PADDING + k];
            group->inverse[b * PADDING + a] = entry * reciprocal[a];
        }
    }
}

void cycling_begin(cycling *self, gram_view from) {
    cycle_state *state = &self->state;
    const int32_t count = self->count = self->coords->active_count;
    state->width = round_up(count, PADDING);
    if (state->width > state->stride) make_room(self);
    int32_t slots[MOST_CYCLED];
    for (int32_t at = 0; at < count; at++) slots[at] = slot_at(self, from, at);
    for (int32_t at = 0; at < count; at++) {
        const double *column = from.columns[slots[at]];
        double *own = state->matrix + at * state->stride;
        for (int32_t row = at < self->copied ? self->copied : 0; row < count; row++)
            own[row] = column[slots[row]];
        state->gradient[at] = from.gradient[slots[at]];
        state->totals[at] = from.totals[slots[at]];
        state->beta[at] = self->start[at] = self->coords->beta[self->coords->active[at]];
    }
    self->copied = count;
    self->shift = 0;
    for (int32_t first = 0; first < count; first += PADDING) prepare_group(self, first);
}

static void update_one_by_one(cycling *self, int32_t first) {
    cycle_state *state = &self->state;
    for (int32_t at = first; at < MIN(first + PADDING, self->count); at++) {
        const int32_t j = self->coords->active[at];
        const double step = coordinate_step(self->coords, j, state->gradient[at]);
        state->beta[at] = self->coords->beta[j];
        state->moved += step * state->totals[at];
        self->ctx->kernels->combine(1, state->gradient, -step, state->matrix + at * state->stride,
                                    state->width, state->gradient);
    }
    prepare_group(self, first);
}

double cycling_pass(cycling *self) {
    cycle_state *state = &self->state;
    coordinates *coords = self->coords;
    state->largest_change = state->gain = state->moved = 0;
    for (int32_t first = 0; (first = self->ctx->kernels->cycle(state, first)) < self->count; first += PADDING)
        update_one_by_one(self, first);
    for (int32_t at = 0; at < self->count; at++) coords->beta[coords->active[at]] = state->beta[at];
    coords->largest_change = MAX(coords->largest_change, state->largest_change);
    coords->gain += state->gain;
    checkpoint(self->ctx, (double)(state->width * state->width) / PADDING);
    return state->moved;
}

void cycling_move_intercept(cycling *self, double step) {
    cycle_state *state = &self->state;
    self->shift += step;
    self->ctx->kernels->combine(1, state->gradient, -step, state->totals, state->width, state->gradient);
}

void cycling_end(cycling *self, gram_view from) {
    const kernel_table *kernels = self->ctx->kernels;
    for (int32_t first = 0; first < self->count; first += BLOCK) {
        block_move move = {.shift = 0};
        for (int32_t k = 0; k < BLOCK; k++) {
            const int32_t at = MIN(first + k, self->count - 1);
            move.columns.values[k] = from.columns[slot_at(self, from, at)];
            move.step[k] = at == first + k ? self->start[at] - self->state.beta[at] : 0;
        }
        kernels->move(&move, from.gradient, 0, from.width);
    }
    if (self->shift != 0)
        kernels->combine(1, from.gradient, -self->shift, from.totals, from.width, from.gradient);
}
