/* Gaussian responses, one or several. The problem is a single quadratic.
 * See docs/algorithm.md, sections 3.2, 3.3 and 3.8. */
#include "schedule/fit.h"

typedef struct {
    double null_squares; /* of the working responses */
} least_squares;

static double spread_of_target(const fit *self, int32_t k) {
    const double off_centre = self->design->target_mean[k] - self->origin[k];
    return self->design->target_variance[k] + off_centre * off_centre;
}

static void choose_units(fit *self) {
    const enp_design *design = self->design;
    const bool gaussian = self->problem->family == ENP_GAUSSIAN;
    double spread = 0, working_spread = 0;
    for (int32_t k = 0; k < self->problem->channels; k++) {
        if (self->problem->intercept) self->origin[k] = design->target_mean[k];
        const double squares =
            self->settings->centred_scale ? design->target_variance[k] : spread_of_target(self, k);
        if (gaussian) self->lambda_unit = self->unit[k] = sqrt(squares);
        else if (self->settings->standardize_response) self->unit[k] = sqrt(design->target_variance[k]);
        if (self->unit[k] == 0) fail(&self->ctx, ENP_CONSTANT_RESPONSE);
        spread += squares;
        working_spread += squares / (self->unit[k] * self->unit[k]);
    }
    fit_set_null_loss(self, spread / 2, 1);
    self->tolerance = self->settings->thresh * working_spread / self->problem->channels;
    least_squares *state = self->state = NEW(&self->ctx, least_squares, 1);
    state->null_squares = working_spread;

    coordinates *coords = &self->coords;
    for (int32_t j = 0; coords->lower && self->problem->channels == 1 && j < design->p; j++) {
        coords->lower[j] /= self->unit[0];
        coords->upper[j] /= self->unit[0];
    }
}

/* A pass with both limits at the start lands on it, and keeps every gradient in step. */
static void move_to_warm_start(fit *self) {
    coordinates *coords = &self->coords;
    double *start = NEW(&self->ctx, double, coords->stride);
    for (int32_t at = 0; at < self->eligible.count; at++) {
        int32_t j = self->eligible.items[at];
        start[j] = self->problem->start[j] / (self->design->scale[j] * self->unit[0]);
    }
    strong_know(&self->strong, start, NULL);
    strong_admit(&self->strong, 0);
    double *lower = coords->lower, *upper = coords->upper;
    coords->lower = coords->upper = start;
    quadratic_pass(&self->model, strong_list(&self->strong), true);
    coords->lower = lower;
    coords->upper = upper;
    observe_quadratic(self);
}

static void start(fit *self) {
    const enp_design *design = self->design;
    const int32_t channels = self->problem->channels;
    choose_units(self);
    self->screens = !self->settings->covariance;
    fit_open_descent(self, channels, true);

    double *gradient = NEW(&self->ctx, double, channels * design->padded_p);
    for (int32_t k = 0; k < channels; k++) {
        const double *target = design->data.targets + (int64_t)k * design->n;
        const double scale = 1 / self->unit[k], off_centre = design->target_mean[k] - self->origin[k];
        double *residual = self->model.residual + k * design->stride;
        for (int32_t i = 0; i < design->n; i++)
            residual[i] = design->weight[i] * (target[i] - self->origin[k]) * scale;
        for (int32_t j = 0; j < design->p; j++) {
            double column_mean = (design->mean[j] - design->centre[j]) * design->scale[j];
            int64_t at = k * design->padded_p + j;
            gradient[at] = (design->target_product[at] + column_mean * off_centre) * scale;
        }
    }
    fit_plan(self, gradient);
    quadratic_load(&self->model, 0, gradient);
    strong_know(&self->strong, gradient, self->model.tracks_all ? NULL : self->model.residual);
    if (self->problem->start) move_to_warm_start(self);
}

static void solve(fit *self, double lambda, double previous) {
    fit_set_penalty(self, lambda);
    if (self->screens) screen(self, lambda, previous);
    if (self->settings->checks_early) solve_with_early_checks(self, lambda);
    else solve_from_active_phase(self, lambda);
}

static double deviance_ratio(fit *self) {
    return self->coords.gain / ((least_squares *)self->state)->null_squares;
}

static double largest_gradient(fit *self) {
    if (!self->screens) observe_quadratic(self);
    return largest_stored_gradient(self);
}

const schedule least_squares_schedule = {start, solve, deviance_ratio, largest_gradient};
