/* The strong set, and the gradient sizes of the columns outside it.
 *
 * Only comparisons with a threshold are ever asked of those sizes. So each is held as an upper
 * bound, and is worked out, from a copy of the residual, only when its bound is too high. */
#ifndef ENP_STRONG_SET_H
#define ENP_STRONG_SET_H

#include "design/design.h"

typedef struct {
    design_user *user;
    const double *factor;
    int32_t channels;
    bool euclidean; /* a size is the norm over channels, and otherwise the largest */

    int32_t *members; /* in column order */
    int32_t count, outside;
    double admitted_ratio; /* the largest size / factor of a penalised member, when admitted */

    double *size; /* NaN unless eligible and outside, so that comparisons pass it by */
    uint8_t *precision;
    double *residual, *inverse_weight, *column_norm;
    bool has_residual;
    int32_t *candidates, *batch;
    double *products, *combined, *dots;
} strong_set;

void strong_open(strong_set *self, design_user *user, index_list eligible, const double *factor,
                 int32_t channels, bool euclidean);

static inline index_list strong_list(const strong_set *self) {
    return (index_list){self->members, self->count};
}

/* The sizes become those at this residual, channels by rows. */
void strong_observe(strong_set *self, const double *residual);

/* The same, given every gradient, channels by columns. The residual is optional. */
void strong_know(strong_set *self, const double *gradient, const double *residual);

/* Admits each column whose size exceeds threshold * factor, and says whether there was one. */
bool strong_admit(strong_set *self, double threshold);

/* The largest size / factor, over penalised columns. */
double strong_largest_ratio(strong_set *self);

#endif
