/* A weighted least-squares problem in the coefficients, which every schedule reduces to.
 *
 * The order of the updates is the schedule's. How a gradient is kept current is free, and is left
 * to a sweeper: through the residual, or through a Gram matrix, whichever costs less. */
#ifndef ENP_QUADRATIC_H
#define ENP_QUADRATIC_H

#include "descent/rounding.h"

typedef struct sweeper sweeper;

typedef struct quadratic {
    design_user *user;
    coordinates *coords;
    rounding *rounding; /* NULL unless the columns are rounded */

    /* The schedule fills these, and then calls quadratic_load. */
    double *weight;   /* the design's own, if `fixed_weights` */
    double *residual; /* channels by rows, weighted */
    double *eta;      /* channels by rows, or NULL if the schedule needs none */
    bool fixed_weights;

    double total_weight;
    double *residual_sum; /* one a channel */

    /* What has changed since the residual and eta were last brought up to date. */
    double *settled_beta;
    double intercept_move;

    sweeper *direct, *gram, *current;
    bool tracks_all; /* the Gram sweeper covers every column, and stays in use */
    index_list eligible, full;
    int32_t *moved;
    double *amounts;

    /* For choosing a sweeper. */
    double spent, spent_ever;
    int32_t passes_at_stage[3], stage, expected_passes, sharing_fits;
} quadratic;

void quadratic_open(quadratic *self, design_user *user, coordinates *coords, index_list eligible,
                    bool fixed_weights, int32_t sharing_fits);

/* With fixed weights: what the whole path is likely to need. `visits` counts gradients, and
 * `updates` the steps taken, by `movers` different variables. */
void quadratic_plan(quadratic *self, double visits, double updates, double movers);

/* Starts from the weights and residual just written. `stage` counts the loads at this penalty,
 * and `gradient` (channels by columns) is optional. */
void quadratic_load(quadratic *self, int32_t stage, const double *gradient);

/* Updates each coordinate of `all` in turn or, unless `full`, each active one. `all` is in column
 * order, holds the active variables, and only ever grows. */
void quadratic_pass(quadratic *self, index_list all, bool full);

/* With one channel: takes the intercept's step, and returns it. */
double quadratic_fit_intercept(quadratic *self);

/* Brings the residual and eta up to date. */
void quadratic_settle(quadratic *self);

/* The gradient of every column, channels by columns, or NULL if it is not being kept. */
const double *quadratic_gradient(const quadratic *self);

#endif
