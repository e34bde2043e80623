/* The design's operations, on vectors that are coefficients or sums. */
#include <string.h>

#include "descent/sweeper.h"
#include "summed/summed.h"

static void measure(context *ctx, enp_design *self) {
    (void)ctx;
    const enp_summary *summary = self->data.summary;
    for (int32_t j = 0; j < self->p; j++) {
        self->mean[j] = summary->mean[j];
        self->variance[j] = summary->variance[j];
        self->shape[j] = summary->varies[j] ? VARIES : summary->constant[j] ? CONSTANT : FLAT;
    }
}

/* With no room for a Gram matrix of its own, a quadratic always turns to the sweeper below. */
static void finish(context *ctx, enp_design *self) {
    (void)ctx;
    self->gram_entries = 0;
    self->column_cost = 1;
    self->most_expanded = self->p;
}

static void products(design_user *user, index_list columns, const double *sums, double *out) {
    (void)user;
    for (int32_t at = 0; at < columns.count; at++) out[at] = sums[ENP_FIRST_COLUMN + item_at(columns, at)];
}

static void add(design_user *user, index_list columns, const double *amounts, double *eta) {
    (void)user;
    for (int32_t at = 0; at < columns.count; at++) eta[ENP_FIRST_COLUMN + item_at(columns, at)] += amounts[at];
}

static void expand(design_user *user, const expansion_request *request) {
    const enp_summary *summary = user->design->data.summary;
    const cross_request *cross = &request->cross;
    checkpoint(user->ctx, 2 * COST_BETWEEN_POLLS);
    if (!summary->cross(summary->handle, cross->left.items, cross->left.count, cross->stride,
                        cross->out, request->totals))
        fail(user->ctx, ENP_CANCELLED);
    products(user, cross->left, request->residual, request->gradient);
}

/* Runs the Gram sweeper on the full list, however that grows. */
typedef struct {
    sweeper base, *gram;
    double *movement, *weighed;
} summed_sweep;

static void begin(sweeper *base) {
    sweeper *gram = ((summed_sweep *)base)->gram;
    if (base->model->full.count == 0) return;
    gram_form(gram, GRAM_OF_LIST);
    gram->begin(gram);
}

static void pass(sweeper *base, index_list list, bool full) {
    sweeper *gram = ((summed_sweep *)base)->gram;
    if (gram_size(gram) != base->model->full.count) {
        quadratic_settle(base->model);
        begin(base);
    }
    gram->pass(gram, list, full);
}

static void move_intercept(sweeper *base, double step) {
    sweeper *gram = ((summed_sweep *)base)->gram;
    gram->move_intercept(gram, step);
}

static void settle(sweeper *base) {
    const summed_sweep *self = (summed_sweep *)base;
    quadratic *model = base->model;
    const coordinates *coords = model->coords;
    context *ctx = model->user->ctx;
    const enp_summary *summary = model->user->design->data.summary;
    const int64_t stride = model->user->design->stride;
    for (int32_t k = 0; k < coords->channels; k++) {
        const int64_t first = k * coords->stride;
        double *eta = model->eta + k * stride;
        self->movement[0] = model->intercept_move;
        for (int32_t at = 0; at < coords->active_count; at++) {
            const int32_t j = coords->active[at];
            self->movement[ENP_FIRST_COLUMN + j] = coords->beta[first + j] - model->settled_beta[first + j];
        }
        ctx->kernels->combine(1, eta, 1, self->movement, stride, eta);
    }
    if (!summary->weigh) return;
    if (!summary->weigh(summary->handle, self->movement, self->weighed)) fail(ctx, ENP_CANCELLED);
    ctx->kernels->combine(1, model->residual, -1, self->weighed, stride, model->residual);
    model->residual_sum[0] = model->residual[0];
}

static sweeper *summed_sweeper(quadratic *model) {
    context *ctx = model->user->ctx;
    summed_sweep *self = NEW(ctx, summed_sweep, 1);
    *self = (summed_sweep){
        .base = {model, begin, pass, move_intercept, settle},
        .gram = gram_sweeper(model),
        .movement = NEW(ctx, double, model->user->design->stride),
        .weighed = NEW(ctx, double, model->user->design->stride),
    };
    return &self->base;
}

const design_ops summed_ops = {
    .measure = measure,
    .finish = finish,
    .products = products,
    .add = add,
    .expand = expand,
    .sweeper = summed_sweeper,
};

void enp_design_units(const enp_design *design, double *centre, double *scale) {
    memcpy(centre, design->centre, (size_t)design->p * sizeof *centre);
    memcpy(scale, design->scale, (size_t)design->p * sizeof *scale);
}
