/* One proximal Newton step on the Cox partial likelihood, with its whole Hessian.
 *
 * glmnet keeps only the diagonal. Beside an outlier that overstates the curvature so much that its
 * steps look converged far from the optimum. */
#ifndef ENP_HESSIAN_STEP_H
#define ENP_HESSIAN_STEP_H

#include "descent/coordinates.h"
#include "survival/pools.h"

typedef struct {
    double gain;      /* twice the fall in the objective that the step promises, roughly */
    bool flattening;  /* along some column the curvature has fallen sharply since the last step */
    double wildness;  /* of such columns: the largest ratio of one non-zero entry to another */
} step_report;

/* Moves the coefficients of `columns`, and sets `eta_change`. The pools hold the derivatives that
 * gave `score`, which is used up. */
step_report hessian_step(const enp_design *design, context *ctx, pools *likelihood,
                         coordinates *coords, index_list columns, double tolerance, double *score,
                         double *eta_change);

/* Column j, scaled, and 0 in rows without weight. Its origin is the entry nearest to 0, since a
 * mean that one row has dragged away would round off the others. */
void read_column(const enp_design *design, int32_t j, double *out);

#endif
