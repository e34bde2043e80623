/* Iteratively reweighted least squares with step halving, for a family that the caller evaluates.
 * See docs/algorithm.md, section 3.10. */
#include <string.h>

#include "schedule/fit.h"

typedef struct {
    const enp_custom_family *family;
    const double *offset;
    double *old_beta, *old_eta, old_intercept;
    double *other_beta, *whole_eta, other_intercept; /* see swap_with_whole_step */
    double deviance, last_lambda;
    bool valid, has_solved, halved, in_step;
} reweighted;

static void evaluate(fit *self) {
    reweighted *state = self->state;
    if (!state->family->deviance(state->family->handle, self->model.eta, &state->deviance,
                                 &state->valid))
        fail(&self->ctx, ENP_CANCELLED);
}

static double objective(const fit *self) {
    const reweighted *state = self->state;
    return state->deviance / (state->family->is_cox ? 1 : 2) + fit_penalty(self);
}

static void start(fit *self) {
    context *ctx = &self->ctx;
    const enp_design *design = self->design;
    reweighted *state = self->state = NEW(ctx, reweighted, 1);
    *state = (reweighted){
        .family = self->problem->custom,
        .offset = fit_observations(self)->offset,
        .old_beta = NEW(ctx, double, design->padded_p),
        .other_beta = NEW(ctx, double, design->padded_p),
        .whole_eta = NEW(ctx, double, design->stride),
        .old_eta = NEW(ctx, double, design->stride),
    };
    fit_open_descent(self, 1, false);
    fit_set_null_loss(self, state->family->null_deviance / 2, 1);
    self->tolerance = self->settings->thresh;
    if (self->problem->intercept) self->moving_intercept = self->intercept;
    self->model.eta = NEW(ctx, double, design->stride);
    memcpy(self->model.eta, state->family->start_eta, (size_t)design->n * sizeof(double));
    evaluate(self);
}

/* The first solve is weighted at the starting mean, but its coefficients begin at zero. */
static void restart_from_zero(fit *self) {
    reweighted *state = self->state;
    quadratic *model = &self->model;
    int32_t first = 0;
    while (self->design->weight[first] == 0) first++;
    if (self->problem->intercept) state->old_intercept = model->eta[first] - state->offset[first];
    for (int32_t i = 0; i < self->design->n; i++) {
        model->residual[i] += model->weight[i] * (model->eta[i] - state->offset[i]);
        model->eta[i] = state->offset[i];
        state->old_eta[i] = state->offset[i] + state->old_intercept;
    }
}

static void take_step(fit *self, double lambda, int32_t stage) {
    reweighted *state = self->state;
    quadratic *model = &self->model;
    if (!state->family->reweight(state->family->handle, model->eta, model->weight, model->residual))
        fail(&self->ctx, ENP_CANCELLED);
    coordinates_remember(&self->coords, state->old_beta);
    state->old_intercept = self->intercept[0];
    memcpy(state->old_eta, model->eta, (size_t)self->design->stride * sizeof(double));
    if (!state->has_solved) restart_from_zero(self);
    quadratic_load(model, stage, NULL);
    if (!(model->total_weight > 0 && isfinite(model->total_weight + model->residual_sum[0])))
        fail(&self->ctx, ENP_DIVERGED);
    strong_observe(&self->strong, model->residual);
    screen(self, lambda, state->last_lambda);
    state->in_step = true;
    solve_from_active_phase(self, lambda);
    state->in_step = state->halved = false;
    quadratic_settle(model);
    state->last_lambda = lambda;
    state->has_solved = true;
    evaluate(self);
}

static void halve_step(fit *self) {
    reweighted *state = self->state;
    const kernel_table *kernels = self->ctx.kernels;
    if (self->user.rounds) fail(&self->ctx, ENP_TOO_COARSE);
    if (!state->halved) {
        coordinates_remember(&self->coords, state->other_beta);
        state->other_intercept = self->intercept[0];
        memcpy(state->whole_eta, self->model.eta, (size_t)self->design->stride * sizeof(double));
        state->halved = true;
    }
    kernels->combine(0.5, self->beta, 0.5, state->old_beta, self->coords.stride, self->beta);
    kernels->combine(0.5, self->model.eta, 0.5, state->old_eta, self->design->stride, self->model.eta);
    self->intercept[0] = (self->intercept[0] + state->old_intercept) / 2;
    evaluate(self);
}

static void swap(double *one, double *other) {
    const double kept = *one;
    *one = *other;
    *other = kept;
}

/* If a point's last step was halved, glmnet reports the coefficients of the whole step, but takes
 * the deviance, and starts the next point, from the halved one. */
static void swap_with_whole_step(fit *self) {
    reweighted *state = self->state;
    if (!state->halved) return;
    swap(self->intercept, &state->other_intercept);
    for (int32_t at = 0; at < self->coords.active_count; at++)
        swap(self->beta + self->coords.active[at], state->other_beta + self->coords.active[at]);
}

typedef enum { NOT_FINITE, NOT_VALID, NOT_BETTER } fault;

/* glmnet accepts a small rise, within which Fisher scoring can cycle for ever. A rise that several
 * halvings do not cure is rounding. */
static double allowed_rise(const fit *self, int32_t halvings) {
    if (self->settings->accepts_rises && !self->settings->exact) return INFINITY;
    return self->settings->exact && halvings < 8 ? 0 : 1e-7;
}

static bool has_fault(const fit *self, fault kind, double old_objective, int32_t halvings) {
    if (kind == NOT_VALID) return !((const reweighted *)self->state)->valid;
    if (kind == NOT_BETTER) return objective(self) > old_objective + allowed_rise(self, halvings);
    return !(objective(self) <= MAX(self->settings->big, old_objective));
}

static void undo_halving(fit *self) {
    reweighted *state = self->state;
    swap_with_whole_step(self);
    memcpy(self->model.eta, state->whole_eta, (size_t)self->design->stride * sizeof(double));
    state->halved = false;
    evaluate(self);
}

static bool halving_cures(fit *self, double old_objective) {
    const fault last = self->problem->custom->is_cox ? NOT_FINITE : NOT_BETTER;
    for (fault kind = NOT_FINITE; kind <= last; kind++) {
        for (int32_t halvings = 0; has_fault(self, kind, old_objective, halvings); halvings++) {
            if (halvings == self->settings->mxitnr) return false;
            halve_step(self);
        }
    }
    return true;
}

static void reweight_until_converged(fit *self, double lambda) {
    const enp_settings *settings = self->settings;
    const reweighted *state = self->state;
    double old_objective = objective(self);
    for (int32_t iteration = 0; iteration < settings->mxitnr; iteration++) {
        const bool is_first = !state->has_solved;
        take_step(self, lambda, iteration);
        const bool overshot = !state->valid || !isfinite(state->deviance);
        if (!halving_cures(self, old_objective)) {
            /* The start is a fit that ignores the limits, so it may be too good to match. */
            if (!is_first || overshot) fail(&self->ctx, ENP_DIVERGED);
            undo_halving(self);
        }
        const double reached = objective(self);
        const double change = fabs(reached - old_objective) / (0.1 + fabs(reached));
        if (is_below(self->model.rounding, change, settings->epsnr)) {
            self->at_boundary |= overshot;
            return;
        }
        old_objective = reached;
    }
    self->unconverged = true;
}

static void solve(fit *self, double lambda, double previous) {
    (void)previous;
    if (!self->settings->exact) swap_with_whole_step(self);
    fit_set_penalty(self, lambda);
    reweight_until_converged(self, lambda);
    if (!self->settings->exact) swap_with_whole_step(self);
}

static double deviance_ratio(fit *self) {
    const reweighted *state = self->state;
    if (state->in_step) { /* maxit ran out, and the unfinished point is being kept */
        quadratic_settle(&self->model);
        evaluate(self);
    }
    return 1 - state->deviance / (2 * self->null_loss);
}

/* Taken at the starting mean, where an unpenalised column counts as having factor 1. */
static double largest_gradient(fit *self) {
    const enp_design *design = self->design;
    double *score = NEW(&self->ctx, double, design->stride), *gradient = self->model.amounts;
    const int64_t given = design->data.summary ? design->stride : design->n;
    memcpy(score, self->problem->custom->start_score, (size_t)given * sizeof *score);
    design->ops->products(&self->user, self->eligible, score, gradient);
    double largest = 0;
    for (int32_t at = 0; at < self->eligible.count; at++) {
        const double factor = self->coords.factor[self->eligible.items[at]];
        largest = MAX(largest, fabs(gradient[at]) / (factor > 0 ? factor : 1));
    }
    return largest;
}

const schedule reweighted_schedule = {start, solve, deviance_ratio, largest_gradient};
