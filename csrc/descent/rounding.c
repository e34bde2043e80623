#include "descent/rounding.h"

#include <string.h>

/* The share of their norm by which the coefficients may move before the remainder is brought in. */
static const double MOST_DRIFT = 0.03;
/* The estimate leaves the remainder out, so the true error is some hundred times smaller. */
static const double MOST_ESTIMATED_ERROR = 2e-8;
static const double UNIFORM_SPREAD = 0.29; /* of a rounding error, in steps */

rounding *rounding_open(design_user *user, int32_t classes, double thresh) {
    if (!user->rounds) return NULL;
    context *ctx = user->ctx;
    const int64_t width = user->design->padded_p;
    rounding *self = NEW(ctx, rounding, 1);
    self->user = user;
    self->closeness = 1e-9 / sqrt(thresh);
    self->current = self->classes = NEW(ctx, remainders, classes);
    for (int32_t k = 0; k < classes; k++)
        self->classes[k] =
            (remainders){NEW(ctx, double, width), NEW(ctx, double, width), NEW(ctx, bool, width)};
    return self;
}

void rounding_correct_gradients(rounding *self, index_list columns, const double *residual) {
    context *ctx = self->user->ctx;
    remainders *own = self->current;
    const scratch_mark mark = scratch_now(ctx);
    int32_t *stale = SCRATCH(ctx, int32_t, columns.count), count = 0;
    for (int32_t at = 0; at < columns.count; at++)
        if (!own->is_corrected[columns.items[at]]) stale[count++] = columns.items[at];
    double *products = SCRATCH(ctx, double, count);
    if (count)
        self->user->design->ops->remainder_products(self->user, (index_list){stale, count}, residual,
                                                    products);
    for (int32_t at = 0; at < count; at++) {
        own->correction[stale[at]] = products[at];
        own->is_corrected[stale[at]] = true;
    }
    scratch_release(ctx, mark);
}

void rounding_correct_eta(rounding *self, const coordinates *coords, double *eta) {
    context *ctx = self->user->ctx;
    remainders *own = self->current;
    const index_list active = active_list(coords);
    const scratch_mark mark = scratch_now(ctx);
    double *moves = SCRATCH(ctx, double, active.count), drift = 0, size = 0;
    for (int32_t at = 0; at < active.count; at++) {
        const double value = coords->beta[active.items[at]];
        moves[at] = value - own->anchor[active.items[at]];
        drift += moves[at] * moves[at];
        size += value * value;
    }
    if (drift > MOST_DRIFT * MOST_DRIFT * size) {
        self->user->design->ops->remainder_add(self->user, active, moves, eta);
        coordinates_remember(coords, own->anchor);
        memset(own->is_corrected, 0, (size_t)self->user->design->p);
    }
    scratch_release(ctx, mark);
}

/* A gradient is off by the rounding times the residual's norm, and each pass can add a step of that. */
void rounding_estimate(rounding *self, const coordinates *coords, const double *residual, double passes) {
    const enp_design *design = self->user->design;
    const double norm = sqrt(self->user->ctx->kernels->dot(residual, residual, design->stride));
    double intercept_squares = 0;
    for (int32_t at = 0; at < coords->active_count; at++) {
        const int32_t j = coords->active[at];
        const double step = design->whole->rounding_step[j] * design->scale[j];
        const double error = UNIFORM_SPREAD * step * norm * passes * design->scale[j] /
                             (coords->curvature[j] + coords->ridge * coords->factor[j]);
        self->in_doubt |= !isfinite(error);
        self->error = MAX(self->error, error);
        intercept_squares += (error * design->centre[j]) * (error * design->centre[j]);
    }
    self->intercept_error = MAX(self->intercept_error, sqrt(intercept_squares));
}

bool rounding_is_harmless(const rounding *self, double coefficient, double intercept) {
    return !self->in_doubt && self->error <= MOST_ESTIMATED_ERROR * coefficient &&
           self->intercept_error <= MOST_ESTIMATED_ERROR * intercept;
}
