/* What runs where the rows are: the usual families and products, on one block of them. */
#include <string.h>

#include "schedule/fit.h"
#include "summed/summed.h"

typedef struct {
    context ctx;
    const enp_problem *problem;
    const enp_settings *settings;
    const enp_share *share;
    observations data;
    double *intercepts;
    /* For terms: */
    enp_design view; /* the block's design, in the units of the fit */
    design_user user;
    const enp_position *at;
    enp_terms *terms;
} job;

static void observe(job *self) {
    const int32_t n = self->share->rows;
    const int64_t stride = round_up(n, PADDING);
    self->data = (observations){
        .ctx = &self->ctx,
        .problem = self->problem,
        .settings = self->settings,
        .n = n,
        .stride = stride,
        .weight = padded_vectors(&self->ctx, self->share->weights, 1, n, stride),
        .response = padded_vectors(&self->ctx, self->problem->response, self->problem->channels, n, stride),
        .offset = padded_vectors(&self->ctx, self->problem->offset, self->problem->channels, n, stride),
    };
}

static family *open_family(job *self) {
    return method_for(self->problem, self->settings).family(&self->data);
}

static void fit_null(void *argument) {
    job *self = argument;
    observe(self);
    if (self->problem->channels > 1) {
        multinomial_open(&self->data, self->intercepts);
        return;
    }
    family *family = open_family(self);
    self->intercepts[0] = family->null_intercept(family);
}

/* Each channel's eta over the rows, with the offset, from its coefficients. */
static double *over_rows(job *self, const double *coefficients) {
    const enp_design *view = &self->view;
    double *etas = NEW(&self->ctx, double, self->problem->channels * view->stride);
    int32_t *used = UNCLEARED(&self->ctx, int32_t, view->p);
    double *amounts = UNCLEARED(&self->ctx, double, view->p);
    for (int32_t k = 0; k < self->problem->channels; k++, coefficients += summed_length(view->padded_p)) {
        double *eta = etas + k * view->stride;
        int32_t count = 0;
        for (int32_t j = 0; j < view->p; j++) {
            used[count] = j;
            amounts[count] = coefficients[ENP_FIRST_COLUMN + j];
            count += amounts[count] != 0;
        }
        for (int32_t i = 0; i < view->n; i++) eta[i] = coefficients[0] + self->data.offset[k * view->stride + i];
        view->ops->add(&self->user, (index_list){used, count}, amounts, eta);
    }
    return etas;
}

/* Adds a vector's sum, and its products with the usable columns but for those `done`. */
static void add_products(job *self, const double *vector, index_list done, double *sums) {
    const enp_design *view = &self->view;
    int32_t *columns = UNCLEARED(&self->ctx, int32_t, view->p), count = 0;
    double *products = UNCLEARED(&self->ctx, double, view->p);
    for (int32_t j = 0, at = 0; j < view->p; j++) {
        if (at < done.count && done.items[at] == j) at++;
        else if (view->scale[j] > 0) columns[count++] = j;
    }
    view->ops->products(&self->user, (index_list){columns, count}, vector, products);
    for (int32_t at = 0; at < count; at++) sums[ENP_FIRST_COLUMN + columns[at]] += products[at];
    sums[0] += self->ctx.kernels->sum(vector, view->stride);
}

static void add_quadratic(job *self, const double *weight, const double *score) {
    context *ctx = &self->ctx;
    enp_terms *terms = self->terms;
    const index_list list = {self->share->columns, self->share->count};
    const int64_t width = round_up(list.count, PADDING);
    terms->weight[0] += ctx->kernels->sum(weight, self->view.stride);
    add_products(self, score, list, terms->score);
    if (list.count == 0) return;
    const expansion_request request = {{weight, list, {NULL, 0}, NEW(ctx, double, width * width), width},
                                       score, NEW(ctx, double, width), NEW(ctx, double, width)};
    design_expand(&self->user, &request);
    for (int32_t a = 0; a < list.count; a++) {
        terms->weight[ENP_FIRST_COLUMN + list.items[a]] += request.totals[a];
        terms->score[ENP_FIRST_COLUMN + list.items[a]] += request.gradient[a];
        for (int32_t b = 0; b < list.count; b++)
            terms->cross[(int64_t)a * list.count + b] += request.cross.out[a * width + b];
    }
}

/* The etas before the last cycle, with each class as low as the cycles before it would allow. */
static const double *earlier_etas(job *self) {
    const int32_t count = self->problem->channels;
    const int64_t stride = self->view.stride;
    const double least = log(self->settings->pmin / (1 - self->settings->pmin));
    double *etas = over_rows(self, self->at->eta + count * summed_length(self->view.padded_p));
    for (int32_t i = 0; i < self->view.n; i++) {
        double largest = etas[i];
        for (int32_t k = 1; k < count; k++) largest = MAX(largest, etas[k * stride + i]);
        for (int32_t k = 0; k < count; k++) etas[k * stride + i] = MAX(etas[k * stride + i], largest + least);
    }
    return etas;
}

/* The family holds each class's odds within limits as it takes that class up, so its state depends
 * on the last cycle over the classes. That cycle is run again. */
static multinomial *replay_classes(job *self) {
    context *ctx = &self->ctx;
    const int32_t count = self->problem->channels, last = self->at->last_moved;
    const int64_t stride = self->view.stride;
    const double *latest = over_rows(self, self->at->eta);
    enp_problem *problem = NEW(ctx, enp_problem, 1);
    observations *data = NEW(ctx, observations, 1);
    *problem = *self->problem;
    problem->intercept = false;
    *data = self->data;
    data->problem = problem;
    data->offset = last == ENP_NO_CHANNEL ? latest : earlier_etas(self);
    multinomial *family = multinomial_open(data, NEW(ctx, double, count));
    memcpy(family->eta, latest, (size_t)(count * stride) * sizeof *latest);
    for (int32_t turn = 1; last != ENP_NO_CHANNEL && turn <= count; turn++)
        family->refresh(family, (last + turn) % count);
    return family;
}

static void add_classes(job *self, double *weight, double *score) {
    enp_terms *terms = self->terms;
    const int64_t stride = self->view.stride;
    multinomial *family = replay_classes(self);
    if (self->at->channel != ENP_NO_CHANNEL) {
        family->reweight(family, self->at->channel, weight, score);
        add_quadratic(self, weight, score);
    } else if (self->share->count) {
        add_quadratic(self, self->data.weight, score);
    }
    if (!self->at->all_classes) return;
    double *scores = UNCLEARED(&self->ctx, double, self->problem->channels * stride);
    family->scores(family, scores);
    for (int32_t k = 0; k < self->problem->channels; k++)
        add_products(self, scores + k * stride, (index_list){NULL, 0},
                     terms->scores + k * summed_length(self->view.padded_p));
    terms->loss += family->loss(family);
    const double variance = family->largest_variance(family);
    terms->largest_variance = MAX(terms->largest_variance, variance);
}

static void add_terms(void *argument) {
    job *self = argument;
    context *ctx = &self->ctx;
    enp_design *view = &self->view;
    const enp_custom_family *custom = self->problem->custom;
    observe(self);
    view->centre = padded_vectors(ctx, self->share->centre, 1, view->p, view->padded_p);
    view->scale = padded_vectors(ctx, self->share->scale, 1, view->p, view->padded_p);
    double *weight = NEW(ctx, double, view->stride), *score = NEW(ctx, double, view->stride);
    if (self->problem->channels > 1) {
        add_classes(self, weight, score);
        return;
    }
    const double *eta = over_rows(self, self->at->eta);
    if (custom) {
        double deviance;
        bool valid;
        if (!custom->deviance(custom->handle, eta, &deviance, &valid) ||
            !custom->reweight(custom->handle, eta, weight, score))
            fail(ctx, ENP_CANCELLED);
        self->terms->loss += deviance / 2;
        self->terms->invalid |= !valid;
    } else {
        family *family = open_family(self);
        family->reweight(family, eta, weight, score);
        self->terms->loss += family->loss(family, eta);
    }
    add_quadratic(self, weight, score);
}

static enp_status run(job *self, const enp_runtime *runtime, void (*work)(void *argument)) {
    context_open(&self->ctx, runtime);
    const enp_status status = context_run(&self->ctx, work, self);
    context_close(&self->ctx);
    return status;
}

enp_status enp_null_intercepts(const enp_problem *problem, const enp_settings *settings,
                               const enp_share *share, const enp_runtime *runtime, double *intercepts) {
    job self = {.problem = problem, .settings = settings, .share = share, .intercepts = intercepts};
    return run(&self, runtime, fit_null);
}

enp_status enp_add_terms(enp_design *block, const enp_problem *problem, const enp_settings *settings,
                         const enp_share *share, const enp_position *at, const enp_runtime *runtime,
                         enp_terms *terms) {
    job self = {.problem = problem, .settings = settings, .share = share, .at = at, .terms = terms};
    self.view = *block;
    self.user = (design_user){.design = &self.view, .ctx = &self.ctx};
    return run(&self, runtime, add_terms);
}
