/* Passes that keep every gradient current through a Gram matrix, and never read the rows. */
#include <string.h>

#include "descent/cycling.h"
#include "descent/sweeper.h"

/* A smaller matrix stays in the cache. */
enum { LEAST_HALVED = 320 };

typedef struct {
    sweeper base;
    gram_scope scope;
    int32_t size, formed;
    int64_t width;
    int32_t *slot;          /* a listed column's place in the matrix */
    const double **columns; /* by slot; NULL until formed */
    double *gradient;       /* channels by width */
    double *totals;         /* <z, weight>, for the intercept */
    double *movement;
    double *list_matrix;
    int64_t list_room;
    block_move *moves; /* steps not yet applied to the gradient; one a channel */
    double *opening;   /* for a pass by halves: the gradient at its start, its steps, and zeros */
    cycling cycles;
    bool is_cycling;
    int32_t phase, last_phase; /* the lengths of this active phase so far, and of the one before */
} gram_sweep;

static void point_at(gram_sweep *self, const double *matrix) {
    for (int32_t at = 0; at < self->size; at++) self->columns[at] = matrix + at * self->width;
    self->formed = self->size;
}

static void form_of_list(gram_sweep *self) {
    const quadratic *model = self->base.model;
    design_user *user = model->user;
    const int64_t entries = self->width * self->width;
    if (entries > self->list_room) {
        self->list_room = entries + entries / 2;
        self->list_matrix = UNCLEARED(user->ctx, double, self->list_room);
    }
    memset(self->list_matrix, 0, (size_t)entries * sizeof(double));
    const expansion_request request = {
        {model->weight, model->full, {NULL, 0}, self->list_matrix, self->width},
        model->residual, self->totals, self->gradient};
    design_expand(user, &request);
    point_at(self, self->list_matrix);
    for (int32_t at = 0; at < self->size; at++) {
        int32_t j = model->full.items[at];
        self->slot[j] = at;
        if (model->coords->follow_weights) model->coords->curvature[j] = self->columns[at][at];
    }
}

/* Reading x costs as much as many columns, so those most likely to enter next come along. */
static void form_batch(gram_sweep *self, int32_t needed) {
    const quadratic *model = self->base.model;
    design_user *user = model->user;
    const int32_t room = (int32_t)round_up(MAX(LEAST_GRAM_BATCH, self->formed), PADDING);
    if (self->formed + room > self->size / 2) {
        point_at(self, design_gram(user));
        return;
    }
    int32_t *batch = NEW(user->ctx, int32_t, room), count = 0;
    double *matrix = NEW(user->ctx, double, room * self->width);
    for (int32_t next = needed; next >= 0 && count < room;) {
        self->columns[next] = matrix + count * self->width;
        batch[count++] = next;
        next = -1;
        double best = -1;
        for (int32_t at = 0; at < model->eligible.count; at++) {
            int32_t j = model->eligible.items[at];
            double urge = fabs(self->gradient[j]) / (model->coords->factor[j] + 1e-300);
            if (!self->columns[j] && urge > best) best = urge, next = j;
        }
    }
    cross_request request = {model->weight, {NULL, self->size}, {batch, count}, matrix, self->width};
    user->design->ops->cross(user, &request);
    self->formed += count;
}

void gram_form(sweeper *base, gram_scope scope) {
    gram_sweep *self = (gram_sweep *)base;
    design_user *user = base->model->user;
    self->scope = scope;
    self->cycles.copied = 0;
    self->is_cycling = false;
    self->size = scope == GRAM_OF_LIST ? base->model->full.count : user->design->p;
    self->width = round_up(self->size, PADDING);
    if (scope == GRAM_OF_LIST) form_of_list(self);
    if (scope == GRAM_OF_ALL) point_at(self, design_gram(user));
}

int32_t gram_size(const sweeper *base) { return ((const gram_sweep *)base)->size; }
double *gram_gradient(const sweeper *base) { return ((const gram_sweep *)base)->gradient; }

static int32_t slot_of(const gram_sweep *self, int32_t j) {
    return self->scope == GRAM_OF_LIST ? self->slot[j] : j;
}

static void begin(sweeper *base) {
    gram_sweep *self = (gram_sweep *)base;
    const quadratic *model = base->model;
    const enp_design *design = model->user->design;
    const index_list list = self->scope == GRAM_OF_LIST ? model->full : model->eligible;
    self->is_cycling = false;
    /* A list is formed just before it begins, and that gives the first channel's gradient. */
    for (int32_t k = self->scope == GRAM_OF_LIST; k < model->coords->channels; k++) {
        design->ops->products(model->user, list, model->residual + k * design->stride, model->amounts);
        for (int32_t at = 0; at < list.count; at++)
            self->gradient[k * self->width + slot_of(self, list.items[at])] = model->amounts[at];
    }
}

static void apply_moves(gram_sweep *self, int count) {
    const quadratic *model = self->base.model;
    context *ctx = model->user->ctx;
    for (int32_t k = 0; k < model->coords->channels; k++) {
        block_move *move = &self->moves[k];
        for (int unused = count; unused < BLOCK; unused++) {
            move->columns.values[unused] = move->columns.values[0];
            move->step[unused] = 0;
        }
        ctx->kernels->move(move, self->gradient + k * self->width, 0, self->width);
    }
    checkpoint(ctx, 2.0 * (double)self->width * model->coords->channels);
}

ALWAYS_INLINE void pass_as(gram_sweep *self, index_list list, const int32_t channels) {
    quadratic *model = self->base.model;
    coordinates *coords = model->coords;
    int waiting = 0;
    for (int32_t position = 0; position < list.count; position++) {
        const int32_t j = list.items[position], slot = slot_of(self, j);
        for (int32_t k = 0; k < channels; k++) {
            const block_move *move = &self->moves[k];
            double gradient = self->gradient[k * self->width + slot];
            for (int at = 0; at < waiting; at++)
                gradient += move->step[at] * ((const double *)move->columns.values[at])[slot];
            coords->gradient[k] = gradient;
        }
        if (!coordinates_update(coords, channels, j)) continue;
        if (!self->columns[slot]) form_batch(self, j);
        for (int32_t k = 0; k < channels; k++) {
            self->moves[k].columns.values[waiting] = self->columns[slot];
            self->moves[k].step[waiting] = -coords->step[k];
        }
        if (!model->fixed_weights) model->residual_sum[0] -= coords->step[0] * self->totals[slot];
        if (++waiting < BLOCK) continue;
        apply_moves(self, waiting);
        waiting = 0;
    }
    if (waiting) apply_moves(self, waiting);
}

/* Whether nearly every variable will move, in the order of the matrix, as they do in ridge. */
static bool suits_halves(const gram_sweep *self, index_list list) {
    const quadratic *model = self->base.model;
    if (self->scope == GRAM_OF_LIST || self->formed < self->size || list.count < LEAST_HALVED ||
        list.count < model->eligible.count || model->coords->active_count < 0.75 * self->size)
        return false;
    return memcmp(list.items, model->eligible.items, (size_t)list.count * sizeof *list.items) == 0;
}

/* Reads one triangle of the matrix. The top of a column, while it is in the cache, both brings the
 * earlier steps to its variable's gradient and carries that variable's step back to theirs. */
static void pass_by_halves(gram_sweep *self, index_list list) {
    const quadratic *model = self->base.model;
    context *ctx = model->user->ctx;
    const int64_t width = self->width;
    if (!self->opening) self->opening = NEW(ctx, double, 3 * width);
    double *opening = self->opening, *steps = opening + width, *gradient = self->gradient;
    const lazy_residual earlier_steps = {steps, steps + width, gradient};
    memcpy(opening, gradient, (size_t)width * sizeof *opening);
    memset(steps, 0, (size_t)width * sizeof *steps);
    block_move move = {0};
    for (int32_t first = 0; first < list.count; first += BLOCK) {
        const int32_t *items = list.items + first, count = MIN(BLOCK, list.count - first);
        block next = {0};
        block_sums sums;
        for (int a = 0; a < BLOCK; a++) next.values[a] = self->columns[items[MIN(a, count - 1)]];
        ctx->kernels->sweep(&earlier_steps, first ? &move : NULL, &next, NOTHING_MORE, 0,
                            round_up(items[count - 1] + 1, PADDING), &sums);
        move = (block_move){.columns = next};
        for (int a = 0; a < count; a++) {
            const int32_t j = items[a];
            double current = gradient[j] = opening[j] + sums.gradient[a];
            for (int b = 0; b < a; b++) current += move.step[b] * self->columns[j][items[b]];
            steps[j] = move.step[a] = -coordinate_step(model->coords, j, current);
        }
        checkpoint(ctx, 2.0 * items[0]);
    }
    ctx->kernels->move(&move, gradient, 0, width);
}

static gram_view view_of(const gram_sweep *self) {
    const int32_t *slot = self->scope == GRAM_OF_LIST ? self->slot : NULL;
    return (gram_view){self->columns, slot, self->totals, self->gradient, self->width};
}

static void end_phase(gram_sweep *self) {
    if (self->is_cycling) cycling_end(&self->cycles, view_of(self));
    self->is_cycling = false;
    if (self->phase) self->last_phase = self->phase;
    self->phase = 0;
}

/* Setting up costs a few passes, and more if the matrix is new, so the phase must look long. */
static bool suits_cycling(const gram_sweep *self, index_list list) {
    const coordinates *coords = self->base.model->coords;
    const int32_t least = self->scope == GRAM_OF_LIST ? LEAST_NEW_CYCLES : LEAST_CYCLES;
    return MAX(self->phase, self->last_phase) >= least && coords->channels == 1 && !coords->lower &&
           list.count > 2 && list.count <= MOST_CYCLED && !suits_halves(self, list);
}

static void pass(sweeper *base, index_list list, bool full) {
    gram_sweep *self = (gram_sweep *)base;
    const int32_t channels = base->model->coords->channels;
    if (full) end_phase(self);
    else self->phase += self->phase < INT32_MAX;
    if (!full && !self->is_cycling && suits_cycling(self, list)) {
        cycling_begin(&self->cycles, view_of(self));
        self->is_cycling = true;
    }
    if (self->is_cycling) {
        base->model->residual_sum[0] -= cycling_pass(&self->cycles);
        return;
    }
    if (channels > 1) pass_as(self, list, channels);
    else if (suits_halves(self, list)) pass_by_halves(self, list);
    else pass_as(self, list, 1);
}

static void move_intercept(sweeper *base, double step) {
    gram_sweep *self = (gram_sweep *)base;
    if (self->is_cycling) cycling_move_intercept(&self->cycles, step);
    else
        base->model->user->ctx->kernels->combine(1, self->gradient, -step, self->totals, self->width,
                                                 self->gradient);
}

/* vector += the change in one channel's eta since the model last settled */
static void add_unsettled(quadratic *model, int32_t channel, double *vector) {
    const coordinates *coords = model->coords;
    const enp_design *design = model->user->design;
    const int64_t first = channel * coords->stride;
    int32_t count = 0;
    /* The full list is in column order, which reads x in order. */
    for (int32_t at = 0; at < model->full.count; at++) {
        int32_t j = model->moved[count] = model->full.items[at];
        model->amounts[count] = coords->beta[first + j] - model->settled_beta[first + j];
        count += model->amounts[count] != 0;
    }
    design->ops->add(model->user, (index_list){model->moved, count}, model->amounts, vector);
    for (int32_t i = 0; i < design->n; i++) vector[i] += model->intercept_move;
}

static void settle(sweeper *base) {
    gram_sweep *self = (gram_sweep *)base;
    quadratic *model = base->model;
    context *ctx = model->user->ctx;
    const int64_t stride = model->user->design->stride;
    if (!self->movement) self->movement = NEW(ctx, double, stride);
    for (int32_t k = 0; k < model->coords->channels; k++) {
        double *residual = model->residual + k * stride;
        add_unsettled(model, k, self->movement);
        ctx->kernels->settle(self->movement, model->weight, stride, residual,
                             model->eta ? model->eta + k * stride : NULL);
        model->residual_sum[k] = ctx->kernels->sum(residual, stride);
    }
}

sweeper *gram_sweeper(quadratic *model) {
    context *ctx = model->user->ctx;
    const int64_t width = model->coords->stride;
    gram_sweep *self = NEW(ctx, gram_sweep, 1);
    *self = (gram_sweep){
        .base = {model, begin, pass, move_intercept, settle},
        .slot = UNCLEARED(ctx, int32_t, width),
        .columns = NEW(ctx, const double *, width),
        .gradient = NEW(ctx, double, model->coords->channels * width),
        .totals = NEW(ctx, double, width),
        .cycles = {.ctx = ctx, .coords = model->coords},
        .moves = NEW(ctx, block_move, model->coords->channels),
    };
    return &self->base;
}
