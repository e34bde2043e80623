/* Families that ask for their terms. The real ones answer, in block.c. */
#include <string.h>

#include "summed/summed.h"

static void ask(const observations *data, const enp_position *at, enp_terms *terms) {
    if (!data->summary->terms(data->summary->handle, at, terms)) fail(data->ctx, ENP_CANCELLED);
}

typedef struct {
    family base;
    const observations *data;
    double loss;
} one_channel;

static double null_intercept(family *base) {
    return ((one_channel *)base)->data->summary->null_intercepts[0];
}

static double reweight(family *base, const double *eta, double *weight, double *score) {
    one_channel *self = (one_channel *)base;
    enp_terms terms = {.weight = weight, .score = score};
    ask(self->data, &(enp_position){.eta = eta}, &terms);
    self->loss = terms.loss;
    return weight[0];
}

static double loss(family *base, const double *eta) {
    (void)eta;
    return ((one_channel *)base)->loss;
}

family *summed_family(const observations *data, const family *on_rows) {
    one_channel *self = NEW(data->ctx, one_channel, 1);
    *self = (one_channel){*on_rows, data, 0};
    self->base.null_intercept = null_intercept;
    self->base.reweight = reweight;
    self->base.loss = loss;
    return &self->base;
}

typedef struct {
    multinomial base;
    const observations *data;
    double *taken_up; /* the eta of each class at its last refresh, and then at the one before */
    int64_t entries;  /* of each half */
    enp_position at;
    enp_terms terms;
    bool is_current;
} classes;

static size_t vector_bytes(const classes *self) { return (size_t)self->data->stride * sizeof(double); }

/* A round also brings what the schedule will want next: at the end of a cycle, the sums over all
 * the classes, and with those the first class's. */
static const enp_terms *terms_for(multinomial *base, int32_t channel) {
    classes *self = (classes *)base;
    const enp_problem *problem = self->data->problem;
    const bool wants_all = channel == ENP_NO_CHANNEL;
    if (self->is_current && (wants_all ? self->at.all_classes : self->at.channel == channel))
        return &self->terms;
    self->at.all_classes = wants_all || self->at.last_moved == problem->channels - 1;
    self->at.channel = wants_all && problem->family == ENP_MULTINOMIAL ? 0 : channel;
    ask(self->data, &self->at, &self->terms);
    self->is_current = true;
    return &self->terms;
}

static void refresh(multinomial *base, int32_t k) {
    classes *self = (classes *)base;
    double *latest = self->taken_up + k * self->data->stride;
    memcpy(latest + self->entries, latest, vector_bytes(self));
    memcpy(latest, base->eta + k * self->data->stride, vector_bytes(self));
    self->at.last_moved = k;
    self->is_current = false;
}

static double reweight_class(multinomial *base, int32_t k, double *weight, double *score) {
    const enp_terms *terms = terms_for(base, k);
    memcpy(weight, terms->weight, vector_bytes((classes *)base));
    memcpy(score, terms->score, vector_bytes((classes *)base));
    return weight[0];
}

static void scores(multinomial *base, double *out) {
    memcpy(out, terms_for(base, ENP_NO_CHANNEL)->scores, (size_t)((classes *)base)->entries * sizeof *out);
}

static double largest_variance(multinomial *base) {
    return terms_for(base, ENP_NO_CHANNEL)->largest_variance;
}

static void shift(multinomial *base, const double *by) {
    classes *self = (classes *)base;
    const int64_t stride = self->data->stride;
    for (int64_t first = 0; first < self->entries; first += stride) {
        double *etas[] = {base->eta + first, self->taken_up + first, self->taken_up + self->entries + first};
        for (int at = 0; at < 3; at++) self->data->ctx->kernels->combine(1, etas[at], 1, by, stride, etas[at]);
    }
}

static double class_loss(multinomial *base) { return terms_for(base, ENP_NO_CHANNEL)->loss; }

multinomial *summed_multinomial(const observations *data, double *intercepts) {
    context *ctx = data->ctx;
    const int32_t count = data->problem->channels;
    const int64_t entries = count * data->stride;
    classes *self = NEW(ctx, classes, 1);
    *self = (classes){
        /* A shift costs next to nothing here, so every one is asked for. */
        .base = {refresh, reweight_class, scores, largest_variance, shift, class_loss,
                 .eta = NEW(ctx, double, entries), .near_limit = true},
        .data = data,
        .taken_up = NEW(ctx, double, 2 * entries),
        .entries = entries,
        .terms = {.weight = NEW(ctx, double, data->stride),
                  .score = NEW(ctx, double, data->stride),
                  .scores = NEW(ctx, double, entries)},
    };
    self->at = (enp_position){.eta = self->taken_up, .last_moved = ENP_NO_CHANNEL};
    for (int32_t k = 0; k < count; k++)
        self->base.eta[k * data->stride] = self->taken_up[k * data->stride] = intercepts[k] =
            data->summary->null_intercepts[k];
    return &self->base;
}
