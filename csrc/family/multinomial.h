/* The multinomial likelihood. It keeps exp(eta) for each class and their total, and a class is
 * brought up to date on its own, as glmnet's schedules need.
 * See docs/algorithm.md, section 3.6. */
#ifndef ENP_MULTINOMIAL_H
#define ENP_MULTINOMIAL_H

#include "family/family.h"

typedef struct multinomial multinomial;

struct multinomial {
    /* Takes up the class's eta. */
    void (*refresh)(multinomial *self, int32_t class_index);
    /* One class's working weights and score, as for a binomial. Returns the sum of the weights. */
    double (*reweight)(multinomial *self, int32_t class_index, double *weight, double *score);
    /* The score of every class, classes by rows. */
    void (*scores)(multinomial *self, double *scores);
    /* The largest p (1 - p). */
    double (*largest_variance)(multinomial *self);
    /* Adds the same vector to the eta of every class. */
    void (*shift)(multinomial *self, const double *shift);
    /* Half the mean deviance. */
    double (*loss)(multinomial *self);

    double *eta;     /* classes by rows */
    bool near_limit; /* some eta has come near `exmx`, where a shift common to the classes shows */
};

/* Starts at the null model, whose intercepts it writes. */
multinomial *multinomial_open(const observations *data, double *intercepts);

#endif
