/* Penalty factors, limits and the state that the schedules share. See docs/algorithm.md, section 1.4. */
#include "schedule/fit.h"

/* Factors are rescaled to sum to p. Excluded columns count in that sum, with factor 1. */
static double *penalty_factors(fit *self) {
    const enp_design *design = self->design;
    const enp_problem *problem = self->problem;
    double *factor = NEW(&self->ctx, double, design->padded_p), total = 0;
    for (int32_t j = 0; j < design->p; j++) {
        bool left_out = (problem->excluded && problem->excluded[j] &&
                         !self->settings->counts_excluded_factors) ||
                        (problem->family == ENP_CUSTOM && design->scale[j] == 0);
        factor[j] = left_out || !problem->penalty_factor ? 1 : problem->penalty_factor[j];
        total += factor[j];
    }
    for (int32_t j = 0; total != design->p && j < design->p; j++)
        factor[j] = factor[j] / total * design->p;
    return factor;
}

static double *working_limits(fit *self, const double *limits) {
    if (!limits) return NULL;
    double *working = NEW(&self->ctx, double, self->design->p);
    for (int32_t at = 0; at < self->eligible.count; at++) {
        int32_t j = self->eligible.items[at];
        working[j] = limits[j] / self->design->scale[j];
    }
    return working;
}

void fit_prepare(fit *self) {
    context *ctx = &self->ctx;
    const enp_design *design = self->design;
    const enp_problem *problem = self->problem;
    int32_t *eligible = UNCLEARED(ctx, int32_t, design->p), count = 0;
    for (int32_t j = 0; j < design->p; j++)
        if (design->scale[j] > 0 && !(problem->excluded && problem->excluded[j])) eligible[count++] = j;
    if (count == 0) fail(ctx, ENP_NO_COLUMNS);
    self->eligible = (index_list){eligible, count};

    const int32_t channels = problem->channels;
    self->beta = NEW(ctx, double, channels * design->padded_p);
    self->intercept = NEW(ctx, double, channels);
    self->origin = NEW(ctx, double, channels);
    self->unit = NEW(ctx, double, channels);
    for (int32_t k = 0; k < channels; k++) self->unit[k] = 1;
    self->lambda_unit = 1;
    self->pass_weight = 1;
    self->screens = true;
    self->coords = (coordinates){
        .stride = design->padded_p,
        .beta = self->beta,
        .factor = penalty_factors(self),
        .lower = working_limits(self, problem->lower),
        .upper = working_limits(self, problem->upper),
        .unit = self->unit,
        .curvature = NEW(ctx, double, design->padded_p),
        .active = UNCLEARED(ctx, int32_t, count),
        .is_active = NEW(ctx, bool, design->p),
        .gradient = NEW(ctx, double, channels),
        .step = NEW(ctx, double, channels),
        .workspace = NEW(ctx, double, 3 * (int64_t)channels),
        .prec = self->settings->prec,
        .mxit = self->settings->mxit,
        .exact = self->settings->exact,
    };
}

void fit_fix_curvature(fit *self, double multiple) {
    self->coords.follow_weights = false;
    for (int32_t j = 0; j < self->design->p; j++)
        self->coords.curvature[j] = multiple * self->design->norm[j];
}

void fit_open_descent(fit *self, int32_t joint, bool fixed_weights) {
    self->coords.channels = joint;
    self->coords.follow_weights = true;
    if (fixed_weights) fit_fix_curvature(self, 1);
    else if (self->settings->modified_newton) fit_fix_curvature(self, 0.25);
    strong_open(&self->strong, &self->user, self->eligible, self->coords.factor,
                self->problem->channels, joint > 1);
    quadratic_open(&self->model, &self->user, &self->coords, self->eligible, fixed_weights,
                   self->settings->sharing_fits);
    if (fixed_weights) self->user.rounds = false;
    self->model.rounding = rounding_open(&self->user, self->problem->channels, self->settings->thresh);
}

static const double *padded(fit *self, const double *vectors) {
    const enp_design *design = self->design;
    return padded_vectors(&self->ctx, vectors, self->problem->channels, design->n, design->stride);
}

const observations *fit_observations(fit *self) {
    observations *data = NEW(&self->ctx, observations, 1);
    *data = (observations){
        .ctx = &self->ctx,
        .problem = self->problem,
        .settings = self->settings,
        .summary = self->design->data.summary,
        .n = self->design->n,
        .stride = self->design->stride,
        .weight = self->design->weight,
        .included = self->design->included,
        .response = padded(self, self->problem->response),
        .offset = padded(self, self->problem->offset),
    };
    return data;
}

void fit_set_penalty(fit *self, double lambda) {
    self->coords.lasso = lambda * self->settings->alpha;
    self->coords.ridge = lambda * (1 - self->settings->alpha);
}

double fit_penalty(const fit *self) {
    const coordinates *coords = &self->coords;
    double penalty = 0;
    for (int32_t at = 0; at < coords->active_count; at++) {
        const int32_t j = coords->active[at];
        const double size = fabs(coords->beta[j]);
        penalty += coords->factor[j] * size * (coords->lasso + coords->ridge * size / 2);
    }
    return penalty;
}

void fit_set_null_loss(fit *self, double loss, double tolerance_scale) {
    if (!isfinite(loss)) fail(&self->ctx, ENP_DIVERGED);
    if (loss <= 0) fail(&self->ctx, ENP_CONSTANT_RESPONSE);
    self->null_loss = loss;
    self->tolerance = self->settings->thresh * loss * tolerance_scale;
}

/* Variables whose first gradient exceeds the last penalty: a rough count of those that will enter. */
static double likely_movers(const fit *self, const double *gradient) {
    const enp_settings *settings = self->settings;
    if (!gradient) return self->eligible.count;
    double largest = 0, count = 0;
    for (int32_t at = 0; at < self->eligible.count; at++)
        largest = MAX(largest, fabs(gradient[self->eligible.items[at]]));
    const double last =
        settings->lambda
            ? settings->alpha * settings->lambda[settings->nlambda - 1] / self->lambda_unit
            : (settings->alpha > 0) * largest * pow(settings->lambda_step, settings->nlambda - 1);
    for (int32_t at = 0; at < self->eligible.count; at++) {
        int32_t j = self->eligible.items[at];
        count += fabs(gradient[j]) > last * self->coords.factor[j];
    }
    return MIN(count, settings->lambda ? settings->pmax : MIN(settings->pmax, 1.2 * settings->dfmax));
}

void fit_plan(fit *self, const double *gradient) {
    const double digits = MAX(0, MIN(12, log10(1e-7 / self->settings->thresh)));
    const double points = MIN(self->settings->nlambda, 100);
    const double passes = (points + 1) * (PASSES_A_POINT + PASSES_A_DIGIT * digits);
    const double movers = likely_movers(self, gradient);
    const double updates = passes * movers * (points > 1 ? 0.5 : 1);
    const double checks = (self->screens ? points / 2 : passes / 2) * self->eligible.count;
    quadratic_plan(&self->model, updates + checks, updates, movers);
}
