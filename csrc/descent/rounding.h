/* Descent on rounded columns, which halves the bytes that a pass reads.
 *
 * Passes read only the leading 32 bits of each entry. The remainder's share of eta and of each
 * gradient is brought in whenever the coefficients have moved a little. What error is left is
 * estimated, and a path that could have felt it is fitted again in float64. */
#ifndef ENP_ROUNDING_H
#define ENP_ROUNDING_H

#include "descent/coordinates.h"

/* One linear predictor's. */
typedef struct {
    double *anchor;     /* the coefficients for which eta has the remainder's share */
    double *correction; /* the remainder's share of each gradient */
    bool *is_corrected;
} remainders;

typedef struct {
    design_user *user;
    remainders *classes, *current;
    double closeness;              /* of two changes, below which rounding could order them */
    double error, intercept_error; /* the largest estimates along the path, in the caller's units */
    bool in_doubt;
} rounding;

/* NULL if the fit does not use rounded columns. */
rounding *rounding_open(design_user *user, int32_t classes, double thresh);

/* Before a full pass through the residual: each listed column's correction. */
void rounding_correct_gradients(rounding *self, index_list columns, const double *residual);

/* After the passes of a Newton step. */
void rounding_correct_eta(rounding *self, const coordinates *coords, double *eta);

/* After a point, which took `passes` for each class. */
void rounding_estimate(rounding *self, const coordinates *coords, const double *residual, double passes);

/* Given the largest coefficient and intercept of the whole path. */
bool rounding_is_harmless(const rounding *self, double coefficient, double intercept);

/* value < threshold, noting a call that rounding could have decided. `self` may be NULL. */
static inline bool is_below(rounding *self, double value, double threshold) {
    if (self && fabs(value - threshold) < self->closeness * threshold) self->in_doubt = true;
    return value < threshold;
}

/* The gradient with its correction. Whether a variable enters fixes the order of later passes. */
static inline double corrected(rounding *self, const coordinates *coords, int32_t j, double gradient) {
    gradient += self->current->correction[j];
    if (!coords->is_active[j] &&
        fabs(fabs(gradient) - coords->lasso * coords->factor[j]) < 1e-9 * coords->curvature[j])
        self->in_doubt = true;
    return gradient;
}

#endif
