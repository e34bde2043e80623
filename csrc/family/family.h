/* A family with one linear predictor. It sees eta and nothing of x. */
#ifndef ENP_FAMILY_H
#define ENP_FAMILY_H

#include "support/context.h"

/* Vectors have `stride` entries. Rows that are padding or left out have weight 0, and any finite
 * eta. */
typedef struct {
    context *ctx;
    const enp_problem *problem;
    const enp_settings *settings;
    const enp_summary *summary; /* if the rows lie elsewhere */
    int32_t n;
    int64_t stride;
    const double *weight; /* sums to 1 */
    const bool *included;
    const double *response, *offset; /* channels by stride */
} observations;

/* A copy of `count` vectors of `length` entries, `stride` apart. NULL gives zeros. */
double *padded_vectors(context *ctx, const double *vectors, int32_t count, int64_t length, int64_t stride);

typedef struct family family;

struct family {
    /* The intercept of the null model. Not called if the model has none. */
    double (*null_intercept)(family *self);
    /* Sets the working weights and the score, and returns the sum of the weights. */
    double (*reweight)(family *self, const double *eta, double *weight, double *score);
    /* Half the mean deviance, at the eta of the last reweighting. */
    double (*loss)(family *self, const double *eta);

    double tolerance_scale; /* the tolerance is thresh * null loss * this */
    double collapse;        /* a fit whose weights sum to no more has collapsed */
    bool tests_score;       /* Newton steps end on a small change in the score, not the step */
    bool strained;          /* at the last reweighting, a Cox risk passed the cap or a sum failed */
};

typedef family *family_maker(const observations *data);

family_maker cox_family;

/* Enough of a reweighting for `loss`. */
void cox_sum_risk(family *self, const double *eta);
/* After a reweighting: whether row i is an event with next to no risk. */
bool cox_is_wild_event(const family *self, int32_t i);
/* By row, after a reweighting: the log of the cumulative baseline hazard at its stop time. */
void cox_log_hazard(const family *self, double *out);

/* ln of a tenth of the largest double */
#define LARGEST_ETA 707.4801278003899

/* Sum of weight * y * log(y), with 0 log 0 = 0; of 1 - y instead, if `complement`. */
double weighted_y_log_y(const observations *data, const double *y, bool complement);

static inline double collapsed_weight(double pmin) { return pmin * (1 - pmin * pmin); }

#endif
