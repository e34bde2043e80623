/* The path: the sequence of penalties, the rules that end it early, and its results.
 * See docs/algorithm.md, section 2. */
#include "schedule/fit.h"
#include "sparse/left_out.h"

/* glmnet's default `big`, which stands for infinity. */
static const double DEFAULT_BIG = 9.9e35;

typedef struct {
    double lambda, deviance_ratio;
    int32_t active_count, df;
    double *values; /* for each channel, the intercept and then the active coefficients */
    int32_t first_channel_df;
    int64_t passes; /* so far */
} point;

typedef struct {
    fit fit;
    const schedule *schedule;
    point *points;
    int32_t count;
    arena large_points; /* freed as the result is written, so that a path is never held twice */
    double lambda; /* being solved */
    left_out_rows *left_out; /* if the points keep predictions for these */
    double *passing_values;  /* and then, the room for one point's coefficients */
    enp_path *result;
} path;

static size_t point_bytes(int64_t channels, int32_t active_count) {
    return (size_t)(channels * (active_count + 1)) * sizeof(double);
}

static double *room_for_point(path *self, int32_t count) {
    context *ctx = &self->fit.ctx;
    const int64_t channels = self->fit.problem->channels;
    arena *memory = point_bytes(channels, count) >= ARENA_OWN_BLOCK ? &self->large_points : &ctx->memory;
    return UNCLEARED_IN(ctx, memory, double, channels * (count + 1));
}

static void turn_to_predictions(path *self, point *kept) {
    const fit *fit = &self->fit;
    const index_list active = {fit->coords.active, kept->active_count};
    kept->active_count = fit->design->left_out.count;
    kept->values = room_for_point(self, kept->active_count);
    for (int64_t k = 0; k < fit->problem->channels; k++) {
        const double *from = self->passing_values + k * (active.count + 1);
        double *to = kept->values + k * (kept->active_count + 1);
        to[0] = from[0];
        left_out_predict(self->left_out, active, from + 1, to + 1);
    }
}

/* Keeps the current coefficients, in the caller's units. */
static void store_point(path *self) {
    fit *fit = &self->fit;
    const enp_design *design = fit->design;
    const int32_t count = fit->coords.active_count, channels = fit->problem->channels;
    point new_point = {self->lambda * fit->lambda_unit, self->schedule->deviance_ratio(fit), count, 0,
                       self->left_out ? self->passing_values : room_for_point(self, count), 0,
                       fit->passes};
    for (int32_t k = 0; k < channels; k++)
        new_point.values[k * ((int64_t)count + 1)] = fit->origin[k] + fit->unit[k] * fit->intercept[k];
    for (int32_t at = 0; at < count; at++) {
        const int32_t j = fit->coords.active[at];
        bool nonzero = false;
        for (int32_t k = 0; k < channels; k++) {
            double *values = new_point.values + k * ((int64_t)count + 1);
            double value = fit->beta[k * design->padded_p + j] * fit->unit[k] * design->scale[j];
            /* Changing units must not round a coefficient past its limit. */
            if (fit->problem->lower && fit->coords.factor[j] > 0)
                value = MAX(fit->problem->lower[j], MIN(fit->problem->upper[j], value));
            values[1 + at] = value;
            if (fit->problem->intercept) values[0] -= design->centre[j] * value;
            nonzero |= value != 0;
        }
        new_point.df += nonzero;
        new_point.first_channel_df += new_point.values[1 + at] != 0;
    }
    if (!isfinite(new_point.deviance_ratio + new_point.values[0])) fail(&fit->ctx, ENP_DIVERGED);
    if (self->left_out) turn_to_predictions(self, &new_point);
    self->points[self->count++] = new_point;
    fit->ctx.points_done = self->count;
}

static double last_gain(const path *self, int32_t window) {
    const point *last = &self->points[self->count - 1];
    const double explained = last->deviance_ratio;
    const enp_gain_rule rule = self->fit.settings->gain_rule;
    const int32_t back = rule == ENP_GAIN_OVER_WINDOW ? window - 1 : 1;
    double gain = explained - (back < self->count ? last[-back].deviance_ratio : 0);
    /* Rounding on a stalled path is no loss, and must not end it when fdev is 0. */
    if (fabs(gain) < 1e-14) gain = 0;
    if (rule == ENP_GAIN_ABSOLUTE) return gain;
    if (rule == ENP_GAIN_OF_UNEXPLAINED) return gain / (1 - explained);
    return fabs(explained) < 1e-14 ? INFINITY : gain / explained;
}

static bool should_stop(const path *self) {
    const enp_settings *settings = self->fit.settings;
    const int32_t least = MAX(1, MIN(settings->mnlam, settings->nlambda));
    const point *last = &self->points[self->count - 1];
    /* For groups glmnet counts the first channel, which has fewer variables if a limit is 0. */
    const int32_t df = self->fit.coords.channels > 1 ? last->first_channel_df : last->df;
    return self->count >= least &&
           (df > settings->dfmax || last->deviance_ratio > settings->devmax ||
            self->fit.collapsed || last_gain(self, least) < settings->min_gain);
}

/* The first point fits only what is unpenalised. It is labelled with lambda max. */
static void solve_first_point(path *self) {
    fit *fit = &self->fit;
    const enp_settings *settings = fit->settings;
    /* Unscaled data can have gradients beyond `big`. Only ridge results depend on its value. */
    self->lambda = settings->alpha > 1e-20 && settings->big >= DEFAULT_BIG ? 1e290 : settings->big;
    self->schedule->solve(fit, self->lambda, 0);
    self->lambda = self->schedule->largest_gradient(fit) / MAX(settings->alpha, 1e-3);
    if (!(self->lambda > 0)) fail(&fit->ctx, ENP_NO_LAMBDA_MAX);
}

/* Near separation the steps feel the least error, so such a path gives up its rounded columns. */
static void watch_rounding(path *self) {
    fit *fit = &self->fit;
    const point *last = &self->points[self->count - 1];
    const double passes = (double)(last->passes - (self->count > 1 ? last[-1].passes : 0));
    rounding_estimate(fit->model.rounding, &fit->coords, fit->model.residual,
                      passes / fit->problem->channels);
    if (fit->model.rounding->in_doubt || last->deviance_ratio > 0.9 || fit->capped || fit->collapsed)
        fail(&fit->ctx, ENP_TOO_COARSE);
}

static bool rounding_did_no_harm(const path *self, enp_status status) {
    double largest[2] = {0, 0}; /* of the intercepts, and of the coefficients */
    if (status != ENP_OK && status != ENP_PMAX) return false;
    for (const point *each = self->points; each < self->points + self->count; each++) {
        for (int64_t k = 0, at = 0; k < self->fit.problem->channels; k++)
            for (int32_t place = 0; place <= each->active_count; place++, at++)
                largest[place > 0] = MAX(largest[place > 0], fabs(each->values[at]));
    }
    return rounding_is_harmless(self->fit.model.rounding, largest[1],
                                self->fit.problem->intercept ? largest[0] : INFINITY);
}

static void follow_path(path *self) {
    fit *fit = &self->fit;
    const enp_settings *settings = fit->settings;
    self->schedule->start(fit);
    for (int32_t m = self->count; m < settings->nlambda; m++) {
        if (m == 0 && !settings->lambda) {
            solve_first_point(self);
        } else {
            const double previous = self->lambda;
            self->lambda = settings->lambda ? settings->lambda[m] / fit->lambda_unit
                                            : previous * settings->lambda_step;
            self->schedule->solve(fit, self->lambda, previous);
        }
        store_point(self);
        if (fit->model.rounding) watch_rounding(self);
        if (!settings->lambda && should_stop(self)) return;
    }
}

static void begin_path(void *argument) {
    path *self = argument;
    if (!self->schedule) fail(&self->fit.ctx, ENP_UNKNOWN_FAMILY);
    self->points = UNCLEARED(&self->fit.ctx, point, self->fit.settings->nlambda);
    fit_prepare(&self->fit);
    if (self->fit.settings->predicts_left_out) {
        const int64_t values = self->fit.problem->channels * (self->fit.eligible.count + (int64_t)1);
        self->left_out = left_out_open(&self->fit.ctx, self->fit.design);
        self->passing_values = UNCLEARED(&self->fit.ctx, double, values);
    }
    follow_path(self);
}

static point last_point(const path *self) {
    return self->count ? self->points[self->count - 1] : (point){0};
}

/* glmnet's Cox steps can overshoot, or cycle at one point until maxit runs out. */
static bool needs_safe_steps(const path *self, enp_status status) {
    const fit *fit = &self->fit;
    if (fit->problem->family != ENP_COX || !fit->problem->risk_sets->safeguarded ||
        self->schedule == &safeguarded_schedule)
        return false;
    return status == ENP_DIVERGED ||
           (status == ENP_MAXIT && fit->passes - last_point(self).passes > 1000);
}

/* Goes back to the last point, and carries on from there. */
static void resume_safely(void *argument) {
    path *self = argument;
    fit *fit = &self->fit;
    const point last = last_point(self);
    for (int32_t at = 0; at < fit->coords.active_count; at++) {
        const int32_t j = fit->coords.active[at];
        fit->coords.is_active[j] = at < last.active_count;
        fit->beta[j] = at < last.active_count ? last.values[1 + at] / fit->design->scale[j] : 0;
        fit->coords.curvature[j] = 0;
    }
    fit->coords.active_count = last.active_count;
    fit->passes = last.passes;
    fit->capped = true;
    self->lambda = last.lambda;
    self->schedule = &safeguarded_schedule;
    follow_path(self);
}

static void keep_unfinished(void *argument) { store_point(argument); }

/* glmnet reports lambda max as extrapolated from the next two. That is the same but for rounding,
 * which decides whether a refit that starts there lets a variable in. */
static void round_first_lambda(path *self) {
    point *points = self->points;
    if (self->fit.settings->lambda || self->fit.problem->family == ENP_CUSTOM) return;
    if (self->count <= 2) self->result->unsolved_first = self->fit.settings->big * self->fit.lambda_unit;
    else if (points[2].lambda > 0)
        points[0].lambda = exp(2 * log(points[1].lambda) - log(points[2].lambda));
}

static void write_result(void *argument) {
    path *self = argument;
    fit *fit = &self->fit;
    enp_path *result = self->result;
    const int64_t points = self->count, channels = fit->problem->channels;
    const int64_t used = self->points[points - 1].active_count;
    const int32_t *kept = self->left_out ? fit->design->left_out.items : fit->coords.active;
    int32_t *position = NEW(&fit->ctx, int32_t, self->left_out ? fit->design->n : fit->design->p);
    int32_t *order = UNCLEARED(&fit->ctx, int32_t, used);

    round_first_lambda(self);
    const int64_t entries = points * (3 + channels * (1 + used)) + used;
    result->bytes = entries * (int64_t)sizeof(double);
    result->lambda = allocate_block(&fit->ctx.runtime->allocator, (size_t)result->bytes);
    if (!result->lambda) fail(&fit->ctx, ENP_NO_MEMORY);
    result->points = (int32_t)points;
    result->used = (int32_t)used;
    result->deviance_ratio = result->lambda + points;
    result->intercepts = result->deviance_ratio + points;
    result->coefficients = result->intercepts + channels * points;
    result->df = (int64_t *)(result->coefficients + channels * points * used);
    result->columns = result->df + points;

    for (int32_t at = 0; at < used; at++) position[kept[at]] = 1 + at;
    for (int32_t j = 0, at = 0; at < used; j++) {
        if (!position[j]) continue;
        result->columns[at] = j;
        order[at++] = position[j];
    }
    for (int64_t m = points - 1; m >= 0; m--) {
        const point *from = &self->points[m];
        result->lambda[m] = fit->settings->lambda ? fit->settings->lambda[m] : from->lambda;
        result->deviance_ratio[m] = from->deviance_ratio;
        result->df[m] = from->df;
        for (int64_t k = 0; k < channels; k++) {
            const double *values = from->values + k * (from->active_count + 1);
            double *to = result->coefficients + (k * points + m) * used;
            result->intercepts[k * points + m] = values[0];
            for (int64_t at = 0; at < used; at++) {
                const bool entered = order[at] <= from->active_count;
                to[at] = values[entered * order[at]] * entered + 0.0;
            }
        }
        const size_t bytes = point_bytes(channels, from->active_count);
        if (bytes < ARENA_OWN_BLOCK) continue;
        discard_pages(from->values, bytes);
        arena_release_last(&self->large_points);
    }
}

static bool returns_points(enp_status status) { return status < ENP_NO_MEMORY; }

static enp_status fit_path(enp_design *design, const enp_problem *problem,
                           const enp_settings *settings, const enp_runtime *runtime, bool rounds,
                           enp_path *result) {
    path self = {
        .fit = {.design = design, .problem = problem, .settings = settings},
        .schedule = method_for(problem, settings).schedule,
        .large_points = {.allocator = runtime->allocator},
        .result = result,
    };
    context *ctx = &self.fit.ctx;
    self.fit.user = (design_user){.design = design, .ctx = ctx, .rounds = rounds};
    context_open(ctx, runtime);
    enp_status status = context_run(ctx, begin_path, &self), later = ENP_OK;
    if (self.fit.model.rounding && status != ENP_CANCELLED && status != ENP_NO_MEMORY &&
        !rounding_did_no_harm(&self, status))
        status = ENP_TOO_COARSE;
    if (needs_safe_steps(&self, status)) status = context_run(ctx, resume_safely, &self);
    if (status == ENP_DIVERGED && problem->family == ENP_COX && self.fit.passes > 0) {
        status = ENP_OVERSHOT;
        self.fit.passes = settings->maxit + 1; /* glmnet's count: it runs on to maxit */
    }
    if (status == ENP_DIVERGED && problem->family == ENP_CUSTOM) status = ENP_NO_STEP;
    *result = (enp_path){
        .passes = self.fit.passes,
        .null_deviance = 2 * design->total_weight * self.fit.null_loss,
        .precision = self.fit.model.rounding ? ENP_ROUNDED : ENP_UNROUNDED,
        .unconverged = self.fit.unconverged,
        .at_boundary = self.fit.at_boundary,
        .capped = self.fit.capped,
        .unbounded = self.fit.unbounded,
    };
    if (status == ENP_MAXIT && settings->keep_unfinished)
        later = context_run(ctx, keep_unfinished, &self);
    if (later == ENP_OK && returns_points(status) && self.count)
        later = context_run(ctx, write_result, &self);
    arena_release(&self.large_points);
    context_close(ctx);
    return later == ENP_OK ? status : later;
}

enp_status enp_fit(enp_design *design, const enp_problem *problem, const enp_settings *settings,
                   const enp_runtime *runtime, enp_path *result) {
    /* A tighter tolerance would be too near the rounding. */
    const bool rounds = settings->may_round && design->can_round && !settings->exact &&
                        settings->thresh >= 1e-10;
    enp_status status = fit_path(design, problem, settings, runtime, rounds, result);
    if (status != ENP_TOO_COARSE) return status;
    status = fit_path(design, problem, settings, runtime, false, result);
    result->precision = ENP_REFITTED;
    return status;
}
