/* The Cox partial likelihood at any linear predictor, however wild.
 *
 * Running sums overflow, and cancel when rows enter late or one row holds nearly all the risk. Here
 * every risk set is built by joining pools of rows two at a time, each on its own scale, and nothing
 * is ever taken out of a pool. It is several times slower, so it serves only where the sums fail. */
#ifndef ENP_POOLS_H
#define ENP_POOLS_H

#include "family/family.h"

typedef struct pools pools;

pools *pools_open(const observations *data);

/* Half the deviance. The functions below work at the eta last given here. */
double pools_loss(pools *self, const double *eta);

/* By row: the score, and the diagonal of the Hessian. */
void pools_derivatives(pools *self, double *score, double *diagonal);

/* After pools_derivatives: sets out = Hessian * direction, and returns <direction, out>. */
double pools_curvature(pools *self, const double *direction, double *out);

/* By row: the log of the cumulative baseline hazard at its stop time. */
void pools_log_hazard(const pools *self, double *out);

#endif
