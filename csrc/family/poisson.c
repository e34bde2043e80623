/* The Poisson likelihood. See docs/algorithm.md, section 3.5. */
#include <math.h>

#include "family/family.h"

typedef struct {
    family base;
    const observations *data;
    double *counts; /* weight * y */
    double total_count, total_mean, saturated;
} poisson;

static double null_intercept(family *base) {
    const poisson *self = (poisson *)base;
    const observations *data = self->data;
    const kernel_table *kernels = data->ctx->kernels;
    double *exposure = UNCLEARED(data->ctx, double, data->stride);
    kernels->exp(data->offset, LARGEST_ETA, data->stride, exposure);
    return log(self->total_count / kernels->dot(data->weight, exposure, data->stride));
}

static double reweight(family *base, const double *eta, double *weight, double *score) {
    poisson *self = (poisson *)base;
    const observations *data = self->data;
    const kernel_table *kernels = data->ctx->kernels;
    kernels->exp(eta, LARGEST_ETA, data->stride, weight);
    kernels->product(data->weight, weight, data->stride, weight);
    kernels->combine(1, self->counts, -1, weight, data->stride, score);
    return self->total_mean = kernels->sum(weight, data->stride);
}

static double loss(family *base, const double *eta) {
    const poisson *self = (poisson *)base;
    const observations *data = self->data;
    return self->saturated - data->ctx->kernels->dot(self->counts, eta, data->stride) +
           (self->total_mean - self->total_count);
}

family *poisson_family(const observations *data) {
    context *ctx = data->ctx;
    poisson *self = NEW(ctx, poisson, 1);
    *self = (poisson){
        .base = {null_intercept, reweight, loss, 1, -INFINITY, false, false},
        .data = data,
        .counts = UNCLEARED(ctx, double, data->stride),
        .saturated = weighted_y_log_y(data, data->response, false),
    };
    ctx->kernels->product(data->weight, data->response, data->stride, self->counts);
    self->total_count = ctx->kernels->sum(self->counts, data->stride);
    return &self->base;
}
