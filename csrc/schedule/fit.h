/* The state of one path, and the interface of a schedule: the order of operations that solves one
 * penalty. glmnet stops well short of the optimum, so that order is part of the answer. */
#ifndef ENP_FIT_H
#define ENP_FIT_H

#include "descent/quadratic.h"
#include "descent/strong_set.h"
#include "family/family.h"

typedef struct fit fit;

typedef struct {
    /* Sets up the null model, the tolerance and the null deviance. */
    void (*start)(fit *self);
    /* `previous` is the penalty that screening looks back to. */
    void (*solve)(fit *self, double lambda, double previous);
    double (*deviance_ratio)(fit *self);
    /* Just after the first point: the largest gradient size over its penalty factor. */
    double (*largest_gradient)(fit *self);
} schedule;

extern const schedule least_squares_schedule, newton_schedule, classwise_schedule,
    majorised_schedule, reweighted_schedule, safeguarded_schedule;

typedef struct {
    const schedule *schedule;
    family_maker *family; /* for Newton's schedule */
} method;

/* Its schedule is NULL for a family that it does not know. */
method method_for(const enp_problem *problem, const enp_settings *settings);

struct fit {
    context ctx;
    enp_design *design;
    design_user user;
    const enp_problem *problem;
    const enp_settings *settings;
    void *state; /* the schedule's own */

    index_list eligible;
    coordinates coords;
    strong_set strong;
    quadratic model;

    /* Channel k's results are unit[k] times the working values, plus origin[k] for its intercept. */
    double *beta, *intercept, *unit, *origin;
    double lambda_unit;

    double tolerance, null_loss;
    double *moving_intercept; /* takes a step after every pass; NULL for none */
    int64_t passes;
    int32_t pass_weight; /* what a pass adds to the count */
    bool screens;        /* full passes cover the strong set, and not all eligible columns */
    bool has_cycled;     /* an active phase has been run */
    bool collapsed, unconverged, at_boundary, capped, unbounded;
};

/* Columns, penalty factors, limits and coefficients. */
void fit_prepare(fit *self);

/* `joint` channels are updated together. */
void fit_open_descent(fit *self, int32_t joint, bool fixed_weights);

/* Holds each column's curvature at a multiple of its weighted square. */
void fit_fix_curvature(fit *self, double multiple);

const observations *fit_observations(fit *self);
void fit_set_penalty(fit *self, double lambda);
double fit_penalty(const fit *self); /* its value at the coefficients of one channel */
void fit_set_null_loss(fit *self, double loss, double tolerance_scale);

/* With fixed weights, lets the quadratic choose its method. `gradient` may be NULL. */
void fit_plan(fit *self, const double *gradient);

/* ---- Steps that the schedules share (passes.c) */

void check_maxit(fit *self);

/* The strong rule. */
void screen(fit *self, double lambda, double previous);

/* The KKT check, on the sizes that the strong set was last given. Violators are admitted. */
bool satisfies_kkt(fit *self, double lambda);

/* Gives the strong set the quadratic's present gradients. */
void observe_quadratic(fit *self);

/* Full passes, with an active phase after each, until a full pass converges. */
void solve_from_full_pass(fit *self);

/* The gaussian schedule: an active phase first, and a KKT check after each converged full pass. */
void solve_from_active_phase(fit *self, double lambda);
/* Not one of glmnet's orders. It suits a single penalty, far from the last solution. */
void solve_with_early_checks(fit *self, double lambda);

double largest_stored_gradient(fit *self);

#endif
