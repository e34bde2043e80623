/* Proximal Newton, for a family with one linear predictor.
 * See docs/algorithm.md, sections 3.4, 3.5 and 3.9. */
#include <string.h>

#include "schedule/fit.h"
#include "summed/summed.h"

typedef struct {
    family *family;
    const double *offset;
    double total_weight;
    double *old_beta, *old_eta, *old_score; /* at the start of the Newton step */
} newton;

/* A safeguarded Cox path is handed over to another schedule, as it is when this one diverges. */
static void note_strain(fit *self) {
    self->capped = true;
    if (self->problem->risk_sets->safeguarded) fail(&self->ctx, ENP_DIVERGED);
}

static void reweight(fit *self);

/* When capped risks run away until the weights are not numbers, glmnet's next pass sets every
 * coefficient to 0, and the point starts again from there. */
static bool starts_afresh(fit *self) {
    const newton *state = self->state;
    bool has_moved = false;
    if (!self->capped) return false;
    for (int32_t at = 0; at < self->coords.active_count; at++) {
        has_moved |= self->beta[self->coords.active[at]] != 0;
        self->beta[self->coords.active[at]] = 0;
    }
    if (!has_moved) return false;
    self->passes += 3; /* that pass, and the two that find nothing left to move */
    memcpy(self->model.eta, state->offset, (size_t)self->design->stride * sizeof(double));
    reweight(self);
    return true;
}

static void reweight(fit *self) {
    newton *state = self->state;
    quadratic *model = &self->model;
    state->total_weight =
        state->family->reweight(state->family, model->eta, model->weight, model->residual);
    if (state->family->strained) note_strain(self);
    if (!isfinite(state->total_weight) && !starts_afresh(self)) fail(&self->ctx, ENP_DIVERGED);
    checkpoint(&self->ctx, 10.0 * self->design->n);
}

static void start(fit *self) {
    context *ctx = &self->ctx;
    const observations *data = fit_observations(self);
    family *family = method_for(self->problem, self->settings).family(data);
    if (data->summary) family = summed_family(data, family);
    newton *state = self->state = NEW(ctx, newton, 1);
    state->family = family;
    state->offset = data->offset;
    state->old_beta = NEW(ctx, double, self->coords.stride);
    if (family->tests_score) {
        state->old_eta = NEW(ctx, double, data->stride);
        state->old_score = NEW(ctx, double, data->stride);
    }
    fit_open_descent(self, 1, false);
    if (self->problem->intercept) {
        self->intercept[0] = family->null_intercept(family);
        self->moving_intercept = self->intercept;
    }
    double *eta = self->model.eta = NEW(ctx, double, data->stride);
    for (int32_t i = 0; i < data->n; i++) eta[i] = self->intercept[0] + data->offset[i];
    reweight(self);
    fit_set_null_loss(self, family->loss(family, eta), family->tolerance_scale);
    strong_observe(&self->strong, self->model.residual);
}

static bool active_gradients_vanish(fit *self) {
    const index_list active = active_list(&self->coords);
    double *gradient = self->model.amounts;
    self->design->ops->products(&self->user, active, self->model.residual, gradient);
    for (int32_t at = 0; at < active.count; at++)
        if (fabs(gradient[at]) > self->tolerance) return false;
    return true;
}

static bool score_has_settled(fit *self) {
    const newton *state = self->state;
    const kernel_table *kernels = self->ctx.kernels;
    const int64_t stride = self->design->stride;
    kernels->combine(1, self->model.eta, -1, state->old_eta, stride, state->old_eta);
    kernels->combine(1, self->model.residual, -1, state->old_score, stride, state->old_score);
    const double change = fabs(kernels->dot(state->old_eta, state->old_score, stride));
    if (is_below(self->model.rounding, self->settings->thresh, change)) return false;
    return self->coords.lasso >= 1e-10 || self->coords.ridge >= 1e-10 || active_gradients_vanish(self);
}

/* Only the step ignores these rows. Screening and the tests for convergence see the whole score. */
static void drop_scores_without_curvature(fit *self) {
    const enp_risk_sets *sets = self->problem->risk_sets;
    if (!sets || sets->score_floor < 0) return;
    const double least = sets->score_floor, *weight = self->model.weight;
    for (int32_t i = 0; i < self->design->n; i++) {
        if ((fabs(weight[i]) > least) | (self->model.residual[i] == 0)) continue;
        self->model.residual[i] = 0;
        /* Such an event is a gross misfit, and without its score nothing would mend it. */
        if (cox_is_wild_event(((newton *)self->state)->family, i)) note_strain(self);
    }
}

static void solve(fit *self, double lambda, double previous) {
    newton *state = self->state;
    quadratic *model = &self->model;
    const size_t row_bytes = (size_t)self->design->stride * sizeof(double);
    fit_set_penalty(self, lambda);
    screen(self, lambda, previous);
    /* With no weight left at all there is no step to take. */
    for (int32_t stage = 0; state->total_weight != 0; stage += stage < 2) {
        check_maxit(self);
        const double old_intercept = self->intercept[0];
        coordinates_remember(&self->coords, state->old_beta);
        if (state->family->tests_score) {
            memcpy(state->old_eta, model->eta, row_bytes);
            memcpy(state->old_score, model->residual, row_bytes);
        }
        drop_scores_without_curvature(self);
        quadratic_load(model, stage, NULL);
        solve_from_full_pass(self);
        quadratic_settle(model);
        reweight(self);
        self->collapsed = state->total_weight <= state->family->collapse;
        if (self->collapsed) return;

        const double moved = self->intercept[0] - old_intercept;
        const double change = MAX(state->total_weight * moved * moved,
                                  coordinates_moved_since(&self->coords, state->old_beta));
        if (state->family->tests_score ? !score_has_settled(self)
                                       : is_below(model->rounding, self->tolerance, change))
            continue;
        strong_observe(&self->strong, model->residual);
        if (satisfies_kkt(self, lambda)) return;
    }
}

static double deviance_ratio(fit *self) {
    family *family = ((newton *)self->state)->family;
    return 1 - family->loss(family, self->model.eta) / self->null_loss;
}

const schedule newton_schedule = {start, solve, deviance_ratio, largest_stored_gradient};
