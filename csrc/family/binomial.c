/* The binomial likelihood. See docs/algorithm.md, section 3.4. */
#include <float.h>
#include <math.h>

#include "family/family.h"

typedef struct {
    family base;
    const observations *data;
    double *chance, *successes, *failures;
    double eta_limit, saturated;
} binomial;

static double reweight(family *base, const double *eta, double *weight, double *score) {
    binomial *self = (binomial *)base;
    const observations *data = self->data;
    const kernel_table *kernels = data->ctx->kernels;
    kernels->logistic(eta, self->eta_limit, data->stride, self->chance);
    return kernels->bernoulli(self->chance, data->response, data->weight, data->stride, weight, score);
}

/* Newton steps no longer than 1 converge from anywhere, whatever the offset. */
static double null_intercept(family *base) {
    const binomial *self = (binomial *)base;
    const observations *data = self->data;
    context *ctx = data->ctx;
    const double share = ctx->kernels->sum(self->successes, data->stride);
    double intercept = log(share / (1 - share));
    if (!data->problem->offset) return intercept;
    intercept -= ctx->kernels->dot(data->weight, data->offset, data->stride);
    double *eta = NEW(ctx, double, 3 * data->stride);
    double *weight = eta + data->stride, *score = weight + data->stride;
    for (int iteration = 0; iteration < 2000; iteration++) {
        for (int32_t i = 0; i < data->n; i++) eta[i] = intercept + data->offset[i];
        double curvature = reweight(base, eta, weight, score);
        double step = ctx->kernels->sum(score, data->stride) / curvature;
        intercept += MAX(-1, MIN(1, step));
        if (fabs(step) < 1e-7) return intercept;
        checkpoint(ctx, 10.0 * data->n);
    }
    fail(ctx, ENP_DIVERGED);
}

static double loss(family *base, const double *eta) {
    (void)eta;
    const binomial *self = (binomial *)base;
    const observations *data = self->data;
    const kernel_table *kernels = data->ctx->kernels;
    const double low = MAX(data->settings->pmin, DBL_EPSILON), high = 1 - low;
    return self->saturated -
           kernels->log_sum(self->successes, self->chance, low, high, 0, 1, data->stride) -
           kernels->log_sum(self->failures, self->chance, low, high, 1, -1, data->stride);
}

family *binomial_family(const observations *data) {
    context *ctx = data->ctx;
    const double pmin = data->settings->pmin;
    binomial *self = NEW(ctx, binomial, 1);
    *self = (binomial){
        .base = {null_intercept, reweight, loss, 1, collapsed_weight(pmin), false, false},
        .data = data,
        .chance = UNCLEARED(ctx, double, data->stride),
        .successes = UNCLEARED(ctx, double, data->stride),
        .failures = UNCLEARED(ctx, double, data->stride),
        .eta_limit = MIN(log(1 / pmin - 1), LARGEST_ETA),
        .saturated = weighted_y_log_y(data, data->response, false) +
                     weighted_y_log_y(data, data->response, true),
    };
    ctx->kernels->product(data->weight, data->response, data->stride, self->successes);
    ctx->kernels->combine(1, data->weight, -1, self->successes, data->stride, self->failures);
    return &self->base;
}
