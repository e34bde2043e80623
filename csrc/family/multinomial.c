#include "family/multinomial.h"

#include <float.h>
#include <math.h>

#include "summed/summed.h"

typedef struct {
    multinomial base;
    const observations *data;
    int32_t classes;
    double *exp_eta, *counts; /* classes by rows */
    double *total, *is_weighted, *chance, *spare;
    int32_t *large_rows;
    double saturated;
} on_rows;

static double *of_class(const on_rows *self, double *vectors, int32_t class_index) {
    return vectors + class_index * self->data->stride;
}

/* Rows without weight count as having eta = 0, so that nothing in them can overflow. */
static void exponentiate(on_rows *self, const double *eta, double *out) {
    const observations *data = self->data;
    const kernel_table *kernels = data->ctx->kernels;
    const double limit = MIN(data->settings->exmx, LARGEST_ETA - 30);
    kernels->product(self->is_weighted, eta, data->stride, self->spare);
    kernels->exp(self->spare, limit, data->stride, out);
    kernels->product(self->spare, self->spare, data->stride, self->spare);
    self->base.near_limit |= kernels->select(self->spare, self->is_weighted, limit * limit / 16,
                                        data->stride, self->large_rows) > 0;
}

static void set_null_class(on_rows *self, int32_t k, double intercept) {
    const observations *data = self->data;
    double *eta = of_class(self, self->base.eta, k);
    for (int32_t i = 0; i < data->n; i++) eta[i] = intercept + data->offset[k * data->stride + i];
    exponentiate(self, eta, of_class(self, self->exp_eta, k));
}

static void sum_classes(on_rows *self) {
    for (int32_t k = 0; k < self->classes; k++)
        self->data->ctx->kernels->combine(k > 0, self->total, 1, of_class(self, self->exp_eta, k),
                                          self->data->stride, self->total);
}

static void set_null(on_rows *self, const double *intercepts) {
    for (int32_t k = 0; k < self->classes; k++) set_null_class(self, k, intercepts[k]);
    sum_classes(self);
}

static double class_terms(on_rows *self, int32_t k, double low, double high, double *weight,
                          double *score) {
    const observations *data = self->data;
    const kernel_table *kernels = data->ctx->kernels;
    kernels->share(of_class(self, self->exp_eta, k), self->total, low, high, data->stride,
                   self->chance);
    return kernels->bernoulli(self->chance, data->response + k * data->stride, data->weight,
                              data->stride, weight, score);
}

/* One Newton step for each class in turn. Where that ends depends on the steps taken, so they are
 * shortened only if full ones fail. */
static bool fit_null_with_offset(on_rows *self, double longest_step, double *intercepts) {
    const observations *data = self->data;
    for (int32_t k = 0; k < self->classes; k++) intercepts[k] = 0;
    set_null(self, intercepts);
    for (int cycle = 0; cycle < 5000; cycle++) {
        double largest = 0;
        for (int32_t k = 0; k < self->classes; k++) {
            double curvature = class_terms(self, k, 0, 1, self->spare, self->chance);
            double step = data->ctx->kernels->sum(self->chance, data->stride) / curvature;
            step = MAX(-longest_step, MIN(longest_step, step));
            if (!(fabs(step) < 100)) return false;
            largest = MAX(largest, fabs(step));
            set_null_class(self, k, intercepts[k] += step);
            sum_classes(self);
            checkpoint(data->ctx, 10.0 * data->n);
        }
        if (largest < 1e-7) return true;
    }
    return false;
}

static void fit_null(on_rows *self, double *intercepts) {
    const observations *data = self->data;
    if (!data->problem->offset) {
        for (int32_t k = 0; k < self->classes; k++)
            intercepts[k] = log(data->ctx->kernels->sum(of_class(self, self->counts, k), data->stride));
    } else if (!fit_null_with_offset(self, INFINITY, intercepts) &&
               !fit_null_with_offset(self, 1, intercepts)) {
        fail(data->ctx, ENP_DIVERGED);
    }
    double mean = 0;
    for (int32_t k = 0; k < self->classes; k++) mean += intercepts[k] / self->classes;
    for (int32_t k = 0; k < self->classes; k++) intercepts[k] -= mean;
}

static void refresh(multinomial *base, int32_t class_index) {
    on_rows *self = (on_rows *)base;
    const observations *data = self->data;
    const double pmin = data->settings->pmin;
    exponentiate(self, of_class(self, self->base.eta, class_index), self->chance);
    data->ctx->kernels->replace_part(self->chance, pmin / (1 - pmin), data->stride,
                                     of_class(self, self->exp_eta, class_index), self->total);
    /* The running total loses digits whenever it shrinks, and could in the end turn negative. */
    if (class_index == self->classes - 1) sum_classes(self);
}

static double reweight(multinomial *base, int32_t class_index, double *weight, double *score) {
    on_rows *self = (on_rows *)base;
    const double pmin = self->data->settings->pmin;
    return class_terms(self, class_index, pmin * (1 + pmin), (1 - pmin) * (1 - pmin), weight, score);
}

static void class_scores(multinomial *base, double *scores) {
    on_rows *self = (on_rows *)base;
    for (int32_t k = 0; k < self->classes; k++)
        class_terms(self, k, -INFINITY, INFINITY, self->spare, of_class(self, scores, k));
}

static double largest_variance(multinomial *base) {
    on_rows *self = (on_rows *)base;
    const observations *data = self->data;
    double largest = 0;
    for (int32_t k = 0; k < self->classes; k++) {
        data->ctx->kernels->share(of_class(self, self->exp_eta, k), self->total, 0, 1, data->stride,
                                  self->chance);
        for (int32_t i = 0; i < data->n; i++)
            largest = MAX(largest, self->is_weighted[i] * self->chance[i] * (1 - self->chance[i]));
    }
    return largest;
}

static void shift_classes(multinomial *base, const double *shift) {
    on_rows *self = (on_rows *)base;
    const kernel_table *kernels = self->data->ctx->kernels;
    const int64_t stride = self->data->stride;
    kernels->product(self->is_weighted, shift, stride, self->chance);
    kernels->exp(self->chance, LARGEST_ETA, stride, self->chance);
    kernels->product(self->chance, self->total, stride, self->total);
    for (int32_t k = 0; k < self->classes; k++) {
        double *eta = of_class(self, self->base.eta, k), *exp_eta = of_class(self, self->exp_eta, k);
        kernels->combine(1, eta, 1, shift, stride, eta);
        kernels->product(self->chance, exp_eta, stride, exp_eta);
    }
}

static double half_deviance(multinomial *base) {
    on_rows *self = (on_rows *)base;
    const kernel_table *kernels = self->data->ctx->kernels;
    const int64_t stride = self->data->stride;
    double loss = self->saturated;
    for (int32_t k = 0; k < self->classes; k++) {
        kernels->share(of_class(self, self->exp_eta, k), self->total, 0, INFINITY, stride, self->chance);
        loss -= kernels->log_sum(of_class(self, self->counts, k), self->chance, DBL_MIN, DBL_MAX, 0, 1,
                                 stride);
    }
    return loss;
}

multinomial *multinomial_open(const observations *data, double *intercepts) {
    if (data->summary) return summed_multinomial(data, intercepts);
    context *ctx = data->ctx;
    const int32_t classes = data->problem->channels;
    on_rows *self = NEW(ctx, on_rows, 1);
    *self = (on_rows){
        .base = {refresh, reweight, class_scores, largest_variance, shift_classes, half_deviance,
                 .eta = NEW(ctx, double, classes * data->stride)},
        .data = data,
        .classes = classes,
        .exp_eta = NEW(ctx, double, classes * data->stride),
        .counts = NEW(ctx, double, classes * data->stride),
        .total = NEW(ctx, double, data->stride),
        .is_weighted = NEW(ctx, double, data->stride),
        .chance = NEW(ctx, double, data->stride),
        .spare = NEW(ctx, double, data->stride),
        .large_rows = NEW(ctx, int32_t, data->stride + PADDING),
    };
    for (int32_t i = 0; i < data->n; i++) self->is_weighted[i] = data->weight[i] > 0;
    for (int32_t k = 0; k < classes; k++) {
        const double *y = data->response + k * data->stride;
        ctx->kernels->product(data->weight, y, data->stride, of_class(self, self->counts, k));
        self->saturated += weighted_y_log_y(data, y, false);
    }
    if (data->problem->intercept) fit_null(self, intercepts);
    set_null(self, intercepts);
    return &self->base;
}
