/* The ungrouped multinomial: a Newton step for each class in turn.
 * See docs/algorithm.md, section 3.6. */
#include <string.h>

#include "family/multinomial.h"
#include "schedule/fit.h"

typedef struct {
    multinomial *family;
    double *scores, *old_beta, *sorted;
    /* Recentring moves every class's eta alike, which no probability feels. So it is only applied
     * to eta once the clip at `exmx` could tell. */
    double *unapplied, unapplied_intercept, *shift;
} classwise;

static void observe_scores(fit *self) {
    const classwise *state = self->state;
    if (!self->strong.outside) return;
    state->family->scores(state->family, state->scores);
    strong_observe(&self->strong, state->scores);
}

static void start(fit *self) {
    context *ctx = &self->ctx;
    const enp_design *design = self->design;
    classwise *state = self->state = NEW(ctx, classwise, 1);
    *state = (classwise){
        .family = multinomial_open(fit_observations(self), self->intercept),
        .scores = NEW(ctx, double, self->problem->channels * design->stride),
        .old_beta = NEW(ctx, double, design->padded_p),
        .sorted = NEW(ctx, double, self->problem->channels),
        .unapplied = NEW(ctx, double, self->eligible.count),
        .shift = NEW(ctx, double, design->stride),
    };
    fit_open_descent(self, 1, false);
    fit_set_null_loss(self, state->family->loss(state->family), 1);
    observe_scores(self);
}

/* The t that minimises the sum of alpha |b - t| + (1 - alpha) (b - t)^2 / 2, for increasing b. */
static double least_penalty_centre(const double *b, int32_t count, double mean, double alpha) {
    if (alpha == 1) return (b[(count - 1) / 2] + b[count / 2]) / 2;
    for (int32_t below = 0;; below++) {
        /* Where the slope is zero, if `below` of the values lie under t. */
        double t = mean + alpha * (count - 2 * below) / ((1 - alpha) * count);
        if (below == count || t <= b[below]) return below ? MAX(t, b[below - 1]) : t;
    }
}

static double centre_of(const fit *self, int32_t j) {
    const coordinates *coords = &self->coords;
    const int32_t classes = self->problem->channels;
    double *sorted = ((classwise *)self->state)->sorted, centre = 0;
    for (int32_t k = 0; k < classes; k++) {
        const double value = self->beta[k * coords->stride + j];
        int32_t at = k;
        for (; at > 0 && sorted[at - 1] > value; at--) sorted[at] = sorted[at - 1];
        sorted[at] = value;
        centre += value;
    }
    centre /= classes;
    if (coords->factor[j] == 0) return centre;
    if (classes > 2) centre = least_penalty_centre(sorted, classes, centre, self->settings->alpha);
    if (!coords->lower) return centre;
    return MAX(sorted[classes - 1] - coords->upper[j], MIN(sorted[0] - coords->lower[j], centre));
}

static void recentre(fit *self) {
    classwise *state = self->state;
    const coordinates *coords = &self->coords;
    const int32_t classes = self->problem->channels;
    double mean = 0;
    for (int32_t k = 0; k < classes; k++) mean += self->intercept[k] / classes;
    for (int32_t k = 0; k < classes; k++) self->intercept[k] -= mean;
    state->unapplied_intercept -= mean;
    for (int32_t at = 0; at < coords->active_count; at++) {
        const double centre = centre_of(self, coords->active[at]);
        for (int32_t k = 0; k < classes; k++)
            self->beta[k * coords->stride + coords->active[at]] -= centre;
        state->unapplied[at] -= centre;
    }
    if (!state->family->near_limit) return;
    memset(state->shift, 0, (size_t)self->design->stride * sizeof(double));
    for (int32_t i = 0; i < self->design->n; i++) state->shift[i] = state->unapplied_intercept;
    self->design->ops->add(&self->user, active_list(coords), state->unapplied, state->shift);
    state->family->shift(state->family, state->shift);
    state->unapplied_intercept = 0;
    memset(state->unapplied, 0, (size_t)coords->active_count * sizeof(double));
}

/* Says whether the class has converged. A class without weight is skipped. */
static bool step_class(fit *self, int32_t k, int32_t stage) {
    const classwise *state = self->state;
    quadratic *model = &self->model;
    const double total_weight = state->family->reweight(state->family, k, model->weight, model->residual);
    if (!isfinite(total_weight)) fail(&self->ctx, ENP_DIVERGED);
    if (total_weight <= collapsed_weight(self->settings->pmin)) return true;
    self->collapsed = false;

    const double old_intercept = self->intercept[k];
    self->coords.beta = self->beta + k * self->coords.stride;
    if (self->problem->intercept) self->moving_intercept = &self->intercept[k];
    if (model->rounding) model->rounding->current = &model->rounding->classes[k];
    model->eta = state->family->eta + k * self->design->stride;
    coordinates_remember(&self->coords, state->old_beta);
    quadratic_load(model, stage, NULL);
    solve_from_full_pass(self);
    quadratic_settle(model);
    state->family->refresh(state->family, k);
    const double moved = self->intercept[k] - old_intercept;
    const double change =
        MAX(total_weight * moved * moved, coordinates_moved_since(&self->coords, state->old_beta));
    return !is_below(model->rounding, self->tolerance, change);
}

static void solve(fit *self, double lambda, double previous) {
    fit_set_penalty(self, lambda);
    screen(self, lambda, previous);
    self->collapsed = true;
    for (int32_t stage = 0;; stage += stage < 2) {
        check_maxit(self);
        bool converged = true;
        for (int32_t k = 0; k < self->problem->channels; k++) converged &= step_class(self, k, stage);
        recentre(self);
        if (self->collapsed) return;
        if (!converged) continue;
        observe_scores(self);
        if (satisfies_kkt(self, lambda)) return;
    }
}

static double deviance_ratio(fit *self) {
    multinomial *family = ((classwise *)self->state)->family;
    return 1 - family->loss(family) / self->null_loss;
}

const schedule classwise_schedule = {start, solve, deviance_ratio, largest_stored_gradient};
