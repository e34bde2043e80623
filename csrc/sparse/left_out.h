/* Predictions for the rows that a sparse design leaves out, point by point. A fold of wide data
 * keeps these in place of its coefficients, which can outweigh x. */
#ifndef ENP_LEFT_OUT_H
#define ENP_LEFT_OUT_H

#include "design/design.h"

typedef struct left_out_rows left_out_rows;

left_out_rows *left_out_open(context *ctx, const enp_design *design);

/* `active` must extend the list of the last call. Writes x times the coefficients, for each row. */
void left_out_predict(left_out_rows *self, index_list active, const double *coefficients,
                      double *out);

#endif
