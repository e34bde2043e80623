/* The coefficients, their penalty, and the update of one coordinate. */
#ifndef ENP_COORDINATES_H
#define ENP_COORDINATES_H

#include <math.h>

#include "design/design.h"

typedef struct {
    int32_t channels; /* coefficients that a variable updates together */
    int64_t stride;
    double *beta;            /* channels by stride */
    double *factor;          /* penalty factors */
    double *lower, *upper;   /* both or neither */
    const double *unit;      /* channel k's limits are divided by unit[k] */
    double *curvature;
    bool follow_weights;     /* a full pass sets the curvature from the working weights */
    double lasso, ridge;     /* lambda alpha and lambda (1 - alpha) */

    /* Variables that have ever moved, in order of entry. */
    int32_t *active;
    int32_t active_count;
    bool *is_active;

    double largest_change; /* of curvature * step^2 */
    double gain;           /* the fall in the residual sum of squares */

    double *gradient, *step; /* one a channel, for coordinates_update */
    double *workspace;       /* three a channel */
    double prec;
    int32_t mxit;
    bool exact; /* a group within limits gets its true optimum */
} coordinates;

static inline index_list active_list(const coordinates *self) {
    return (index_list){self->active, self->active_count};
}

static inline void activate(coordinates *self, int32_t j) {
    if (self->is_active[j]) return;
    self->is_active[j] = true;
    self->active[self->active_count++] = j;
}

/* With one channel: moves coordinate j to its minimum, and returns the step. */
static inline double coordinate_step(coordinates *self, int32_t j, double gradient) {
    const double old = self->beta[j], curvature = self->curvature[j], factor = self->factor[j];
    const double pull = gradient + curvature * old, excess = fabs(pull) - self->lasso * factor;
    double updated = 0;
    if (excess > 0) {
        updated = copysign(excess, pull) * (1 / (curvature + self->ridge * factor));
        if (self->lower) updated = MAX(self->lower[j], MIN(self->upper[j], updated));
    }
    const double step = updated - old;
    if (step == 0) return 0;
    self->beta[j] = updated;
    activate(self, j);
    self->largest_change = MAX(self->largest_change, curvature * step * step);
    self->gain += step * (2 * gradient - curvature * step);
    return step;
}

/* With several channels: reads self->gradient, writes self->step, and says whether j moved. */
bool group_step(coordinates *self, int32_t j);

/* Either of the above, through self->gradient and self->step. */
ALWAYS_INLINE bool coordinates_update(coordinates *self, int32_t channels, int32_t j) {
    if (channels > 1) return group_step(self, j);
    return (self->step[0] = coordinate_step(self, j, self->gradient[0])) != 0;
}

/* Copies the active coefficients into an array laid out like beta. */
void coordinates_remember(const coordinates *self, double *copy);

/* The largest curvature * (change since the copy)^2. */
double coordinates_moved_since(const coordinates *self, const double *copy);

#endif
