/* One way to run passes over a quadratic. */
#ifndef ENP_SWEEPER_H
#define ENP_SWEEPER_H

#include "descent/quadratic.h"

struct sweeper {
    quadratic *model;
    /* Takes up the model's weights and residual. */
    void (*begin)(sweeper *self);
    /* Keeps the model's residual_sum current too. */
    void (*pass)(sweeper *self, index_list list, bool full);
    void (*move_intercept)(sweeper *self, double step);
    /* Writes the model's residual and eta. */
    void (*settle)(sweeper *self);
};

typedef enum {
    GRAM_OF_LIST,  /* the model's full list, with its current weights */
    GRAM_OF_ALL,   /* the design's own */
    GRAM_ON_DEMAND /* the design's columns, formed in batches as variables enter */
} gram_scope;

sweeper *gram_sweeper(quadratic *model);
void gram_form(sweeper *self, gram_scope scope);
int32_t gram_size(const sweeper *self);
double *gram_gradient(const sweeper *self);

#endif
