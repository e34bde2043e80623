/* Exponential waiting times, with the log link, which is not the canonical one. */
#include <math.h>

#include "family/family.h"

typedef struct {
    family base;
    const observations *data;
} exponential;

static double null_intercept(family *base) {
    const observations *data = ((exponential *)base)->data;
    double mean = 0;
    for (int32_t i = 0; i < data->n; i++)
        mean += data->weight[i] * data->response[i] * exp(-data->offset[i]);
    return log(mean);
}

static double reweight(family *base, const double *eta, double *weight, double *score) {
    const observations *data = ((exponential *)base)->data;
    double total = 0;
    for (int32_t i = 0; i < data->n; i++) {
        weight[i] = data->weight[i] > 0 ? data->weight[i] * data->response[i] * exp(-eta[i]) : 0;
        score[i] = weight[i] - data->weight[i];
        total += weight[i];
    }
    return total;
}

static double loss(family *base, const double *eta) {
    const observations *data = ((exponential *)base)->data;
    double total = 0;
    for (int32_t i = 0; i < data->n; i++) {
        const double ratio = data->response[i] * exp(-eta[i]);
        if (data->weight[i] > 0) total += data->weight[i] * (ratio - log(ratio) - 1);
    }
    return total;
}

family *exponential_family(const observations *data) {
    exponential *self = NEW(data->ctx, exponential, 1);
    self->base = (family){.null_intercept = null_intercept, .reweight = reweight, .loss = loss,
                          .tolerance_scale = 1, .collapse = -INFINITY};
    self->data = data;
    return &self->base;
}
