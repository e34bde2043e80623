/* The grouped multinomial. One bound on the curvature serves every class and row, so each step is
 * a least-squares problem with the same weights.
 * See docs/algorithm.md, section 3.7. */
#include "family/multinomial.h"
#include "schedule/fit.h"

typedef struct {
    multinomial *family;
    double *old_beta;
} majorised;

static void root_null_gradients(fit *self) {
    const int64_t width = self->coords.stride, classes = self->problem->channels;
    double *gradient = NEW(&self->ctx, double, classes * width), *products = self->model.amounts;
    for (int32_t k = 0; k < classes; k++) {
        self->design->ops->products(&self->user, self->eligible,
                                    self->model.residual + k * self->design->stride, products);
        for (int32_t at = 0; at < self->eligible.count; at++)
            gradient[self->eligible.items[at]] += products[at] * products[at];
    }
    for (int64_t j = 0; j < width; j++) gradient[j] = sqrt(sqrt(gradient[j]));
    strong_know(&self->strong, gradient, NULL);
}

static void start(fit *self) {
    const int32_t classes = self->problem->channels;
    majorised *state = self->state = NEW(&self->ctx, majorised, 1);
    state->family = multinomial_open(fit_observations(self), self->intercept);
    state->old_beta = NEW(&self->ctx, double, classes * self->coords.stride);
    self->pass_weight = classes;
    fit_open_descent(self, classes, true);
    fit_set_null_loss(self, state->family->loss(state->family), 1);
    if (self->design->n > 4 * self->design->p) fit_plan(self, NULL);
    self->model.eta = state->family->eta;
    state->family->scores(state->family, self->model.residual);
    strong_observe(&self->strong, self->model.residual);
    if (self->settings->roots_null_gradients) root_null_gradients(self);
}

/* Turns the scores into residuals, and returns the largest squared step of an intercept. */
static double step_intercepts(fit *self, double bound) {
    const kernel_table *kernels = self->ctx.kernels;
    const enp_design *design = self->design;
    double largest = 0;
    for (int32_t k = 0; k < self->problem->channels; k++) {
        double *residual = self->model.residual + k * design->stride;
        double step = self->problem->intercept ? sum_over_rows(&self->user, residual) / bound : 0;
        kernels->combine(1 / bound, residual, -step, design->weight, design->stride, residual);
        for (int32_t i = 0; i < design->n; i++) self->model.eta[k * design->stride + i] += step;
        self->intercept[k] += step;
        largest = MAX(largest, step * step);
    }
    return largest;
}

static void solve(fit *self, double lambda, double previous) {
    const majorised *state = self->state;
    quadratic *model = &self->model;
    screen(self, lambda, previous);
    for (int32_t stage = 0;; stage += stage < 2) {
        check_maxit(self);
        const double bound = 2 * state->family->largest_variance(state->family);
        if (bound / 2 < self->settings->eps) fail(&self->ctx, ENP_SATURATED);
        coordinates_remember(&self->coords, state->old_beta);
        const double intercept_change = step_intercepts(self, bound);
        fit_set_penalty(self, lambda / bound);
        quadratic_load(model, stage, NULL);
        solve_from_full_pass(self);
        quadratic_settle(model);
        for (int32_t k = 0; k < self->problem->channels; k++) state->family->refresh(state->family, k);
        state->family->scores(state->family, model->residual);
        if (MAX(intercept_change, coordinates_moved_since(&self->coords, state->old_beta)) >
            self->tolerance)
            continue;
        strong_observe(&self->strong, model->residual);
        if (satisfies_kkt(self, lambda)) return;
    }
}

static double deviance_ratio(fit *self) {
    multinomial *family = ((majorised *)self->state)->family;
    return 1 - family->loss(family) / self->null_loss;
}

const schedule majorised_schedule = {start, solve, deviance_ratio, largest_stored_gradient};
