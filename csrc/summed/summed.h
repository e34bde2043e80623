/* Fits to rows that lie elsewhere, and are known only by sums over them. See enp_summary.
 *
 * The schedules take such a design for one of a single row, which holds the intercept's entry of
 * each vector. The columns' entries follow that row's padding, where only this folder looks. */
#ifndef ENP_SUMMED_H
#define ENP_SUMMED_H

#include "design/design.h"
#include "family/multinomial.h"

_Static_assert((int)ENP_FIRST_COLUMN == (int)PADDING, "the columns follow one padded row");

static inline int64_t summed_length(int64_t padded_p) { return ENP_FIRST_COLUMN + padded_p; }

/* Stands in for `on_rows`, and has its thresholds. */
family *summed_family(const observations *data, const family *on_rows);

multinomial *summed_multinomial(const observations *data, double *intercepts);

#endif
