#include "family/multinomial.h"

#include <float.h>
#include <math.h>

static double *of_class(const multinomial *self, double *vectors, int32_t class_index) {
    return vectors + class_index * self->data->stride;
}

/* Rows without weight count as having eta = 0, so that nothing in them can overflow. */
static void exponentiate(multinomial *self, const double *eta, double *out) {
    const observations *data = self->data;
    const kernel_table *kernels = data->ctx->kernels;
    const double limit = MIN(data->settings->exmx, LARGEST_ETA - 30);
    kernels->product(self->is_weighted, eta, data->stride, self->spare);
    kernels->exp(self->spare, limit, data->stride, out);
    kernels->product(self->spare, self->spare, data->stride, self->spare);
    self->near_limit |= kernels->select(self->spare, self->is_weighted, limit * limit / 16,
                                        data->stride, self->large_rows) > 0;
}

static void set_null_class(multinomial *self, int32_t k, double intercept) {
    const observations *data = self->data;
    double *eta = of_class(self, self->eta, k);
    for (int32_t i = 0; i < data->n; i++) eta[i] = intercept + data->offset[k * data->stride + i];
    exponentiate(self, eta, of_class(self, self->exp_eta, k));
}

static void sum_classes(multinomial *self) {
    for (int32_t k = 0; k < self->classes; k++)
        self->data->ctx->kernels->combine(k > 0, self->total, 1, of_class(self, self->exp_eta, k),
                                          self->data->stride, self->total);
}

static void set_null(multinomial *self, const double *intercepts) {
    for (int32_t k = 0; k < self->classes; k++) set_null_class(self, k, intercepts[k]);
    sum_classes(self);
}

static double class_terms(multinomial *self, int32_t k, double low, double high, double *weight,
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
static bool fit_null_with_offset(multinomial *self, double longest_step, double *intercepts) {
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

static void fit_null(multinomial *self, double *intercepts) {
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

multinomial *multinomial_open(const observations *data, double *intercepts) {
    context *ctx = data->ctx;
    const int32_t classes = data->problem->channels;
    multinomial *self = NEW(ctx, multinomial, 1);
    *self = (multinomial){
        .data = data,
        .classes = classes,
        .eta = NEW(ctx, double, classes * data->stride),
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
    return self;
}

void multinomial_refresh(multinomial *self, int32_t class_index) {
    const observations *data = self->data;
    const double pmin = data->settings->pmin;
    exponentiate(self, of_class(self, self->eta, class_index), self->chance);
    data->ctx->kernels->replace_part(self->chance, pmin / (1 - pmin), data->stride,
                                     of_class(self, self->exp_eta, class_index), self->total);
    /* The running total loses digits whenever it shrinks, and could in the end turn negative. */
    if (class_index == self->classes - 1) sum_classes(self);
}

double multinomial_reweight(multinomial *self, int32_t class_index, double *weight, double *score) {
    const double pmin = self->data->settings->pmin;
    return class_terms(self, class_index, pmin * (1 + pmin), (1 - pmin) * (1 - pmin), weight, score);
}

void multinomial_scores(multinomial *self, double *scores) {
    for (int32_t k = 0; k < self->classes; k++)
        class_terms(self, k, -INFINITY, INFINITY, self->spare, of_class(self, scores, k));
}

double multinomial_largest_variance(multinomial *self) {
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

void multinomial_shift(multinomial *self, const double *shift) {
    const kernel_table *kernels = self->data->ctx->kernels;
    const int64_t stride = self->data->stride;
    kernels->product(self->is_weighted, shift, stride, self->chance);
    kernels->exp(self->chance, LARGEST_ETA, stride, self->chance);
    kernels->product(self->chance, self->total, stride, self->total);
    for (int32_t k = 0; k < self->classes; k++) {
        double *eta = of_class(self, self->eta, k), *exp_eta = of_class(self, self->exp_eta, k);
        kernels->combine(1, eta, 1, shift, stride, eta);
        kernels->product(self->chance, exp_eta, stride, exp_eta);
    }
}

double multinomial_loss(multinomial *self) {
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
