#include "descent/quadratic.h"

#include <string.h>

#include "descent/sweeper.h"

void quadratic_open(quadratic *self, design_user *user, coordinates *coords, index_list eligible,
                    bool fixed_weights, int32_t sharing_fits) {
    context *ctx = user->ctx;
    const enp_design *design = user->design;
    *self = (quadratic){
        .user = user,
        .coords = coords,
        .weight = fixed_weights ? design->weight : NEW(ctx, double, design->stride),
        .residual = NEW(ctx, double, coords->channels * design->stride),
        .fixed_weights = fixed_weights,
        .residual_sum = NEW(ctx, double, coords->channels),
        .settled_beta = NEW(ctx, double, coords->channels * coords->stride),
        .eligible = eligible,
        .moved = UNCLEARED(ctx, int32_t, eligible.count),
        .amounts = UNCLEARED(ctx, double, eligible.count),
        .sharing_fits = MAX(1, sharing_fits),
    };
}

static double gram_update_cost(double size) { return GRAM_UPDATE_COST * size + GRAM_TURN_COST; }

static double list_gram_cost(const enp_design *design, double size) {
    return expansion_cost(design, size) + size * design->product_cost;
}

static double whole_gram_cost(const quadratic *self) {
    const enp_design *design = self->user->design;
    const double p = design->p, share = design->gram_is_derived ? DERIVED_GRAM_SHARE : 1;
    if (p * p > design->gram_entries) return INFINITY;
    return p * (share * (design->pack_cost + p * design->pair_cost / 2) + GRAM_ENTRY_COST * p) / self->sharing_fits;
}

static void form_gram(quadratic *self, gram_scope scope) {
    if (!self->gram) self->gram = gram_sweeper(self);
    gram_form(self->gram, scope);
    self->tracks_all = scope != GRAM_OF_LIST;
}

void quadratic_plan(quadratic *self, double visits, double updates, double movers) {
    const enp_design *design = self->user->design;
    const double p = design->p, channels = self->coords->channels;
    const double direct = (visits + updates) / 2 * channels * design->column_cost +
                          2 * self->eligible.count * design->pack_cost;
    const double whole = whole_gram_cost(self), batches = 1 + log2(1 + movers / LEAST_GRAM_BATCH);
    const double on_demand = p * (batches * design->pack_cost +
                                  GRAM_BATCH_WASTE * (movers + LEAST_GRAM_BATCH) * design->pair_cost);
    if (whole == INFINITY) return;
    if (MIN(whole, on_demand) + updates * channels * gram_update_cost(p) < direct)
        form_gram(self, whole <= on_demand ? GRAM_OF_ALL : GRAM_ON_DEMAND);
}

static void begin_with(quadratic *self, sweeper *chosen) {
    self->current = chosen;
    self->spent = 0;
    chosen->begin(chosen);
}

void quadratic_load(quadratic *self, int32_t stage, const double *gradient) {
    const int64_t stride = self->user->design->stride;
    const coordinates *coords = self->coords;
    self->total_weight = sum_over_rows(self->user, self->weight);
    for (int32_t k = 0; k < coords->channels; k++)
        self->residual_sum[k] = sum_over_rows(self->user, self->residual + k * stride);
    coordinates_remember(coords, self->settled_beta);
    self->stage = MIN(stage, 2);
    self->expected_passes = self->passes_at_stage[self->stage];
    self->passes_at_stage[self->stage] = 0;
    self->current = NULL;
    if (self->tracks_all && gradient) {
        self->current = self->gram;
        memcpy(gram_gradient(self->gram), gradient,
               (size_t)(coords->channels * coords->stride) * sizeof *gradient);
    }
}

static bool has_negative_weight(const quadratic *self) {
    for (int32_t i = 0; i < self->user->design->n; i++)
        if (self->weight[i] < 0) return true;
    return false;
}

/* A Gram matrix is bought once passes without it have cost as much as it would, or at once if the
 * same stage of the last penalty shows that they will. */
static bool buy_gram(quadratic *self) {
    const enp_design *design = self->user->design;
    const double size = self->full.count, channels = self->coords->channels;
    if (self->fixed_weights && gram_update_cost(design->p) < LATE_GRAM_SHARE * design->column_cost &&
        self->spent_ever > whole_gram_cost(self)) {
        quadratic_settle(self);
        form_gram(self, GRAM_OF_ALL);
        return true;
    }
    const double saved_share = 1 - gram_update_cost(size) / design->column_cost;
    const double expected = self->current ? 0 : self->expected_passes * size * design->column_cost;
    if (size == 0 || size * size > design->gram_entries ||
        saved_share * MAX(self->spent, channels * expected) <= list_gram_cost(design, size) ||
        (size > design->most_expanded && has_negative_weight(self)))
        return false;
    quadratic_settle(self);
    form_gram(self, GRAM_OF_LIST);
    return true;
}

static void choose_sweeper(quadratic *self) {
    const bool on_gram = self->current && self->current == self->gram;
    if (on_gram && (self->tracks_all || gram_size(self->gram) == self->full.count)) return;
    if (self->tracks_all || (!on_gram && buy_gram(self))) {
        begin_with(self, self->gram);
    } else if (on_gram || !self->current) {
        quadratic_settle(self);
        if (!self->direct) self->direct = self->user->design->ops->sweeper(self);
        begin_with(self, self->direct);
    }
}

void quadratic_pass(quadratic *self, index_list all, bool full) {
    const index_list list = full ? all : active_list(self->coords);
    self->full = all;
    choose_sweeper(self);
    self->current->pass(self->current, list, full);
    const double cost = list.count * self->user->design->column_cost * self->coords->channels;
    self->spent += cost;
    self->spent_ever += cost;
    self->passes_at_stage[self->stage] += self->passes_at_stage[self->stage] < INT32_MAX;
    checkpoint(self->user->ctx, 100 + 20.0 * list.count);
}

double quadratic_fit_intercept(quadratic *self) {
    const double step = self->residual_sum[0] / self->total_weight;
    self->residual_sum[0] = 0;
    self->intercept_move += step;
    self->current->move_intercept(self->current, step);
    return step;
}

void quadratic_settle(quadratic *self) {
    if (!self->current) return;
    self->current->settle(self->current);
    if (self->rounding) rounding_correct_eta(self->rounding, self->coords, self->eta);
    coordinates_remember(self->coords, self->settled_beta);
    self->intercept_move = 0;
}

const double *quadratic_gradient(const quadratic *self) {
    return self->tracks_all && self->current ? gram_gradient(self->gram) : NULL;
}
