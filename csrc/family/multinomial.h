/* The multinomial likelihood. It keeps exp(eta) for each class and their total, and a class is
 * brought up to date on its own, as glmnet's schedules need.
 * See docs/algorithm.md, section 3.6. */
#ifndef ENP_MULTINOMIAL_H
#define ENP_MULTINOMIAL_H

#include "family/family.h"

typedef struct {
    const observations *data;
    int32_t classes;
    double *eta, *exp_eta, *counts; /* classes by rows */
    double *total, *is_weighted, *chance, *spare;
    int32_t *large_rows;
    double saturated;
    bool near_limit; /* some eta has come near `exmx`, where a shift common to the classes shows */
} multinomial;

/* Starts at the null model, whose intercepts it writes. */
multinomial *multinomial_open(const observations *data, double *intercepts);

/* Takes up the class's eta. */
void multinomial_refresh(multinomial *self, int32_t class_index);

/* One class's working weights and score, as for a binomial. Returns the sum of the weights. */
double multinomial_reweight(multinomial *self, int32_t class_index, double *weight, double *score);

/* The score of every class, classes by rows. */
void multinomial_scores(multinomial *self, double *scores);

/* The largest p (1 - p). */
double multinomial_largest_variance(multinomial *self);

/* Adds the same vector to the eta of every class. */
void multinomial_shift(multinomial *self, const double *shift);

/* Half the mean deviance. */
double multinomial_loss(multinomial *self);

#endif
