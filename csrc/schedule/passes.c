/* Passes, phases and checks. See docs/algorithm.md, sections 3.1 to 3.3. */
#include "schedule/fit.h"

/* The releases that lack this test can loop for ever, so it is only put off. */
void check_maxit(fit *self) {
    const int64_t maxit = self->settings->maxit;
    if (self->passes - (self->settings->tests_maxit_late ? maxit + 100 : 0) > maxit)
        fail(&self->ctx, ENP_MAXIT);
}

void screen(fit *self, double lambda, double previous) {
    strong_admit(&self->strong, self->settings->alpha * (2 * lambda - previous));
}

bool satisfies_kkt(fit *self, double lambda) {
    return !strong_admit(&self->strong, self->settings->alpha * lambda);
}

double largest_stored_gradient(fit *self) { return strong_largest_ratio(&self->strong); }

void observe_quadratic(fit *self) {
    const double *gradient = quadratic_gradient(&self->model);
    if (gradient) {
        strong_know(&self->strong, gradient, NULL);
    } else if (self->strong.outside) {
        quadratic_settle(&self->model);
        strong_observe(&self->strong, self->model.residual);
    }
}

static bool pass_converges(fit *self, bool full) {
    coordinates *coords = &self->coords;
    coords->largest_change = 0;
    self->passes += self->pass_weight;
    quadratic_pass(&self->model, self->screens ? strong_list(&self->strong) : self->eligible, full);
    if (coords->active_count > self->settings->pmax) fail(&self->ctx, ENP_PMAX);
    if (self->moving_intercept) {
        double step = quadratic_fit_intercept(&self->model);
        *self->moving_intercept += step;
        coords->largest_change = MAX(coords->largest_change, self->model.total_weight * step * step);
    }
    if (!isfinite(coords->largest_change)) fail(&self->ctx, ENP_DIVERGED);
    if (is_below(self->model.rounding, coords->largest_change, self->tolerance)) return true;
    if (self->passes > self->settings->maxit) fail(&self->ctx, ENP_MAXIT);
    return false;
}

static void active_phase(fit *self) {
    self->has_cycled = true;
    while (!pass_converges(self, false)) {}
}

void solve_from_full_pass(fit *self) {
    while (!pass_converges(self, true)) active_phase(self);
}

void solve_from_active_phase(fit *self, double lambda) {
    if (self->has_cycled) active_phase(self);
    for (;;) {
        if (self->screens) check_maxit(self);
        if (!pass_converges(self, true)) {
            active_phase(self);
            continue;
        }
        if (!self->screens) return;
        observe_quadratic(self);
        if (satisfies_kkt(self, lambda)) return;
    }
}

/* Active phases double in length, so few passes are spent on the wrong set and few on checks. */
void solve_with_early_checks(fit *self, double lambda) {
    for (int64_t length = 1;; length = MIN(2 * length, 64)) {
        check_maxit(self);
        const bool converged = pass_converges(self, true);
        for (int64_t pass = 0; !converged && pass < length && !pass_converges(self, false); pass++) {}
        if (self->screens) observe_quadratic(self);
        if ((!self->screens || satisfies_kkt(self, lambda)) && converged) return;
    }
}
