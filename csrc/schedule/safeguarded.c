/* Newton steps with a line search on the true Cox likelihood. This is not one of glmnet's
 * schedules: it takes over a path, at any coefficients, where glmnet's would cap the risks.
 * See docs/algorithm.md, section 3.13. */
#include <string.h>

#include "schedule/fit.h"
#include "survival/hessian_step.h"

typedef struct {
    pools *likelihood;
    double loss;
    double *old_beta, *whole_beta, *old_eta, *eta_change;
    double *gradient; /* of the eligible columns, in their order */
    int32_t *movers;
    double most_entries; /* of the dense columns that a step with the whole Hessian may hold */
} safeguarded;

static void differentiate(fit *self) {
    safeguarded *state = self->state;
    pools_derivatives(state->likelihood, self->model.residual, self->model.weight);
    self->design->ops->products(&self->user, self->eligible, self->model.residual, state->gradient);
}

static void start(fit *self) {
    context *ctx = &self->ctx;
    const enp_design *design = self->design;
    const observations *data = fit_observations(self);
    const int64_t *starts = design->data.x.column_starts;
    safeguarded *state = self->state = NEW(ctx, safeguarded, 1);
    *state = (safeguarded){
        .likelihood = pools_open(data),
        .old_beta = NEW(ctx, double, design->padded_p),
        .whole_beta = NEW(ctx, double, design->padded_p),
        .old_eta = NEW(ctx, double, design->stride),
        .eta_change = NEW(ctx, double, design->stride),
        .gradient = NEW(ctx, double, design->padded_p),
        .movers = NEW(ctx, int32_t, design->p),
        .most_entries = starts ? MAX(2e6, 4.0 * (double)starts[design->p]) : INFINITY,
    };
    fit_open_descent(self, 1, false);
    self->screens = false;
    self->moving_intercept = self->intercept;
    fit_set_null_loss(self, pools_loss(state->likelihood, data->offset), 1);
    /* An outlier in the offset can make the null loss as large as it likes. */
    self->tolerance = self->settings->thresh * MIN(1, self->null_loss);

    double *eta = self->model.eta = NEW(ctx, double, design->stride);
    memcpy(eta, data->offset, (size_t)design->stride * sizeof *eta);
    for (int32_t at = 0; at < self->coords.active_count; at++) {
        const int32_t j = self->coords.active[at];
        read_column(design, j, state->eta_change);
        ctx->kernels->combine(1, eta, self->beta[j], state->eta_change, design->stride, eta);
    }
    state->loss = pools_loss(state->likelihood, eta);
    differentiate(self);
}

static index_list likely_to_move(fit *self) {
    const safeguarded *state = self->state;
    int32_t count = 0;
    for (int32_t at = 0; at < self->eligible.count; at++) {
        const int32_t j = self->eligible.items[at];
        const double lasso = self->coords.lasso * self->coords.factor[j];
        if (self->beta[j] != 0 || fabs(state->gradient[at]) >= lasso) state->movers[count++] = j;
    }
    return (index_list){state->movers, count};
}

/* For sparse x with too many columns to hold densely. The intercept, which the likelihood ignores,
 * centres them where the curvature is. */
static step_report diagonal_step(fit *self, int32_t stage) {
    safeguarded *state = self->state;
    quadratic *model = &self->model;
    const kernel_table *kernels = self->ctx.kernels;
    const int64_t stride = self->design->stride;
    for (int32_t i = 0; i < self->design->n; i++)
        model->weight[i] =
            MAX(model->weight[i], fabs(model->residual[i]) / 10 + 1e-12 * self->design->weight[i]);
    quadratic_load(model, stage, NULL);
    solve_from_full_pass(self);
    quadratic_settle(model);
    self->intercept[0] = 0;
    kernels->combine(1, model->eta, -1, state->old_eta, stride, state->eta_change);
    return (step_report){coordinates_moved_since(&self->coords, state->old_beta), false, 1};
}

/* Halves the step until the objective does not rise, and says whether it then fell. */
static bool search_line(fit *self, double old_objective) {
    safeguarded *state = self->state;
    const coordinates *coords = &self->coords;
    coordinates_remember(coords, state->whole_beta);
    for (double length = 1;; length /= 2) {
        self->ctx.kernels->combine(1, state->old_eta, length, state->eta_change, self->design->stride,
                                   self->model.eta);
        for (int32_t at = 0; length < 1 && at < coords->active_count; at++) {
            const int32_t j = coords->active[at];
            self->beta[j] = state->old_beta[j] + length * (state->whole_beta[j] - state->old_beta[j]);
        }
        state->loss = pools_loss(state->likelihood, self->model.eta);
        const double objective = state->loss + fit_penalty(self);
        if (objective <= old_objective * (1 + 1e-13)) return objective < old_objective;
        if (length == 0) fail(&self->ctx, ENP_DIVERGED);
    }
}

/* While one row dominates a column, each step gains little and divides the curvature by e. That
 * lasts until the row gives way to the others, or for ever if there is no optimum. */
static int32_t patience(step_report report) {
    return 10 + (int32_t)(2 * log(MIN(report.wildness, 1e150)));
}

static bool is_penalised(const fit *self) {
    for (int32_t at = 0; at < self->coords.active_count; at++)
        if (self->coords.factor[self->coords.active[at]] == 0) return false;
    return self->coords.lasso + self->coords.ridge > 0;
}

static void solve(fit *self, double lambda, double previous) {
    (void)previous;
    safeguarded *state = self->state;
    const enp_design *design = self->design;
    fit_set_penalty(self, lambda);
    for (int32_t stage = 0, quiet_steps = 0;; stage++) {
        check_maxit(self);
        self->passes++;
        const double old_objective = state->loss + fit_penalty(self);
        coordinates_remember(&self->coords, state->old_beta);
        memcpy(state->old_eta, self->model.eta, (size_t)design->stride * sizeof(double));
        const index_list movers = likely_to_move(self);
        const step_report report =
            (double)movers.count * design->n > state->most_entries
                ? diagonal_step(self, stage)
                : hessian_step(design, &self->ctx, state->likelihood, &self->coords, movers,
                               self->tolerance, self->model.residual, state->eta_change);
        if (self->coords.active_count > self->settings->pmax) fail(&self->ctx, ENP_PMAX);
        const bool fell = search_line(self, old_objective);
        differentiate(self);
        if (stage == 0 || (fell && report.gain > self->tolerance)) continue;
        if (!report.flattening || self->unbounded) return;
        if (++quiet_steps < patience(report)) continue;
        self->unbounded = !is_penalised(self);
        return;
    }
}

static double deviance_ratio(fit *self) {
    return 1 - ((const safeguarded *)self->state)->loss / self->null_loss;
}

static double largest_gradient(fit *self) {
    const safeguarded *state = self->state;
    double largest = 0;
    for (int32_t at = 0; at < self->eligible.count; at++) {
        const double factor = self->coords.factor[self->eligible.items[at]];
        if (factor > 0) largest = MAX(largest, fabs(state->gradient[at]) / factor);
    }
    return largest;
}

const schedule safeguarded_schedule = {start, solve, deviance_ratio, largest_gradient};
