/* The Cox partial likelihood at given linear predictors, outside any fit. */
#include <string.h>

#include "survival/pools.h"

typedef struct {
    context ctx;
    const enp_survival *data;
    const double *eta;
    int32_t models;
    double *deviance, *score, *weight, *log_hazard;
    bool *capped;
    pools *exact; /* opened on first use */
    enp_problem problem;
    observations rows;
} evaluation;

static family *open_family(evaluation *self) {
    const enp_survival *data = self->data;
    const int64_t stride = round_up(data->rows, PADDING);
    double *weight = NEW(&self->ctx, double, stride);
    for (int32_t i = 0; i < data->rows; i++) weight[i] = data->included[i] * data->weights[i];
    self->problem.risk_sets = data->risk_sets;
    self->rows = (observations){.ctx = &self->ctx, .problem = &self->problem, .n = data->rows,
                                .stride = stride, .weight = weight, .included = data->included,
                                .response = data->status};
    return cox_family(&self->rows);
}

static bool needs_pools(evaluation *self, const family *cox) {
    if (!cox->strained || !self->data->risk_sets->safeguarded) return false;
    if (!self->exact) self->exact = pools_open(&self->rows);
    return true;
}

static void find_deviances(void *argument) {
    enum { TOGETHER = 8 }; /* models to a cache line */
    evaluation *self = argument;
    family *cox = open_family(self);
    const int64_t n = self->rows.n, stride = self->rows.stride;
    double *columns = NEW(&self->ctx, double, MIN(TOGETHER, self->models) * stride);
    for (int32_t first = 0; first < self->models; first += TOGETHER) {
        const int32_t count = MIN(TOGETHER, self->models - first);
        for (int64_t i = 0; i < n; i++)
            for (int32_t m = 0; m < count; m++)
                columns[m * stride + i] = self->eta[i * self->models + first + m];
        for (int32_t m = 0; m < count; m++) {
            const double *eta = columns + m * stride;
            cox_sum_risk(cox, eta);
            *self->capped |= cox->strained;
            double loss = cox->loss(cox, eta);
            /* Rounding can take a perfect fit's loss below 0. */
            cox->strained |= loss < 0;
            if (needs_pools(self, cox)) loss = pools_loss(self->exact, eta);
            self->deviance[first + m] = 2 * loss;
        }
        checkpoint(&self->ctx, 20.0 * count * (double)n);
    }
}

static void find_terms(void *argument) {
    evaluation *self = argument;
    family *cox = open_family(self);
    double *weight = NEW(&self->ctx, double, self->rows.stride);
    double *padded_eta = NEW(&self->ctx, double, self->rows.stride);
    memcpy(padded_eta, self->eta, (size_t)self->rows.n * sizeof *padded_eta);
    cox->reweight(cox, padded_eta, weight, self->score);
    if (needs_pools(self, cox)) {
        pools_loss(self->exact, self->eta);
        pools_derivatives(self->exact, self->score, self->weight);
        pools_log_hazard(self->exact, self->log_hazard);
    } else {
        memcpy(self->weight, weight, (size_t)self->rows.n * sizeof *weight);
        cox_log_hazard(cox, self->log_hazard);
    }
}

static enp_status run(evaluation *self, void (*work)(void *), const enp_runtime *runtime) {
    context_open(&self->ctx, runtime);
    enp_status status = context_run(&self->ctx, work, self);
    context_close(&self->ctx);
    return status;
}

enp_status enp_cox_deviance(const enp_survival *data, const double *eta, int32_t models,
                            const enp_runtime *runtime, double *deviance, bool *capped) {
    evaluation self = {.data = data, .eta = eta, .models = models, .deviance = deviance,
                       .capped = capped};
    return run(&self, find_deviances, runtime);
}

enp_status enp_cox_terms(const enp_survival *data, const double *eta, const enp_runtime *runtime,
                         double *score, double *weight, double *log_hazard) {
    evaluation self = {.data = data, .eta = eta, .score = score, .weight = weight,
                       .log_hazard = log_hazard};
    return run(&self, find_terms, runtime);
}
