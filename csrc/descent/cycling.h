/* Long active phases, on the Gram matrix of the active variables alone.
 *
 * One update waits for the last, so a pass over few variables is bound by latency. But while no sign
 * changes, eight updates in turn are one small triangular solve, whose inverse can be kept. A group
 * in which a sign would change takes its updates one by one. */
#ifndef ENP_CYCLING_H
#define ENP_CYCLING_H

#include "descent/coordinates.h"

enum { MOST_CYCLED = 512 };

/* The larger matrix that the active variables are taken from. */
typedef struct {
    const double *const *columns;
    const int32_t *slot; /* NULL if a variable's place is its number */
    const double *totals;
    double *gradient;
    int64_t width;
} gram_view;

typedef struct {
    context *ctx;
    coordinates *coords;
    cycle_state state;
    int32_t count, copied; /* active variables, and those whose entries are in the matrix */
    double *start, shift;  /* the coefficients at the start, and the intercept's move since */
} cycling;

void cycling_begin(cycling *self, gram_view from);

/* Returns the sum of each step times its variable's total. */
double cycling_pass(cycling *self);

void cycling_move_intercept(cycling *self, double step);

/* Brings every gradient of the larger matrix up to date. */
void cycling_end(cycling *self, gram_view from);

#endif
