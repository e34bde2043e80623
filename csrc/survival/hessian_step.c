/* Passes of coordinate descent find which coefficients are free. Conjugate gradients then move
 * those together, which descent cannot do when one row dominates several columns. */
#include "survival/hessian_step.h"

#include <string.h>

enum { MOST_ROUNDS = 40, MOST_ITERATIONS = 30 };

typedef struct {
    int32_t j;
    double *values, *bent; /* by row: the column, and the Hessian times it */
    double start, damping; /* a flat column is held back by damping * (beta - start)^2 / 2 */
    bool is_free;
    double slope, direction;
} variable;

typedef struct {
    context *ctx;
    coordinates *coords;
    int64_t stride;
    variable *variables;
    int32_t count;
    double *score, *eta_change;
    double *moved, *bent; /* by row, for a direction in several variables */
} step;

void read_column(const enp_design *design, int32_t j, double *out) {
    memset(out, 0, (size_t)design->stride * sizeof *out);
    design->ops->read_column(&design->data.x, j, out);
    double origin = INFINITY;
    for (int32_t i = 0; i < design->n; i++)
        if (design->weight[i] > 0 && fabs(out[i]) < fabs(origin)) origin = out[i];
    for (int32_t i = 0; i < design->n; i++)
        out[i] = design->weight[i] > 0 ? (out[i] - origin) * design->scale[j] : 0;
}

static double dot(const step *self, const double *one, const double *other) {
    return self->ctx->kernels->dot(one, other, self->stride);
}

static void add(const step *self, double amount, const double *vector, double *to) {
    self->ctx->kernels->combine(1, to, amount, vector, self->stride, to);
}

static double gradient(const step *self, const variable *each) {
    return dot(self, each->values, self->score) -
           each->damping * (self->coords->beta[each->j] - each->start);
}

/* What the penalty and the limits leave unbalanced. */
static double unbalanced(const coordinates *coords, int32_t j, double gradient) {
    const double beta = coords->beta[j], lasso = coords->lasso * coords->factor[j];
    const double pull = gradient - coords->ridge * coords->factor[j] * beta;
    const double left = beta != 0 ? pull - copysign(lasso, beta)
                                  : copysign(MAX(0, fabs(pull) - lasso), pull);
    const bool held = coords->lower && (left > 0 ? beta >= coords->upper[j] : beta <= coords->lower[j]);
    return held ? 0 : left;
}

static double stiffness_of(const coordinates *coords, int32_t j) {
    return coords->curvature[j] + coords->ridge * coords->factor[j];
}

/* Sets the curvature, with damping where a step would be over ten times what beta has reached.
 * Returns false for a column that the likelihood does not depend on. */
static bool measure(step *self, pools *likelihood, variable *each, step_report *report) {
    coordinates *coords = self->coords;
    const int32_t j = each->j;
    double largest = 0, least = INFINITY, rounding = 0;
    for (int64_t i = 0; i < self->stride; i++) {
        const double size = fabs(each->values[i]);
        largest = MAX(largest, size);
        least = size > 0 ? MIN(least, size) : least;
        rounding += 1e-14 * size * fabs(self->score[i]);
    }
    const double curvature = pools_curvature(likelihood, each->values, each->bent);
    const double excess = fabs(unbalanced(coords, j, gradient(self, each))) - rounding;
    const double stiffness = curvature + coords->ridge * coords->factor[j];
    if (excess > 0)
        each->damping = MAX(0, excess / (10 * (fabs(each->start) + 1 / largest)) - stiffness);
    if (each->damping > 0 || stiffness < 0.6 * stiffness_of(coords, j)) {
        report->flattening = true;
        report->wildness = MAX(report->wildness, largest / least);
    }
    coords->curvature[j] = curvature + each->damping;
    return stiffness + each->damping > 1e-300;
}

static double descend(step *self) {
    coordinates *coords = self->coords;
    double gain = 0;
    for (variable *each = self->variables; each < self->variables + self->count; each++) {
        const double move = coordinate_step(coords, each->j, gradient(self, each));
        if (move == 0) continue;
        add(self, -move, each->bent, self->score);
        add(self, move, each->values, self->eta_change);
        gain += stiffness_of(coords, each->j) * move * move;
    }
    return gain;
}

/* The value at which a coefficient that moves this way stops being free. */
static double wall(const coordinates *coords, int32_t j, double direction) {
    if (coords->lasso * coords->factor[j] > 0 && (coords->beta[j] > 0) != (direction > 0)) return 0;
    if (!coords->lower) return copysign(INFINITY, direction);
    return direction > 0 ? coords->upper[j] : coords->lower[j];
}

/* Returns the squared size of the free variables' slopes, each over its own curvature. */
static double find_slopes(step *self) {
    const coordinates *coords = self->coords;
    double size = 0;
    for (variable *each = self->variables; each < self->variables + self->count; each++) {
        const int32_t j = each->j;
        const double beta = coords->beta[j];
        each->is_free =
            beta != 0 && !(coords->lower && (beta <= coords->lower[j] || beta >= coords->upper[j]));
        each->slope = each->is_free ? unbalanced(coords, j, gradient(self, each)) : 0;
        size += each->slope * each->slope / stiffness_of(coords, j);
    }
    return size;
}

static double move_together(step *self, double tolerance) {
    coordinates *coords = self->coords;
    variable *const end = self->variables + self->count;
    double gain = 0, last_size = INFINITY;
    for (int32_t iteration = 0; iteration < MIN(self->count + 3, MOST_ITERATIONS); iteration++) {
        const double size = find_slopes(self);
        if (!(size > MAX(1e-12 * tolerance, 1e-30))) break;
        memset(self->moved, 0, (size_t)self->stride * sizeof(double));
        memset(self->bent, 0, (size_t)self->stride * sizeof(double));
        double slope = 0, curvature = 0, apart = 0, room = INFINITY;
        variable *blocked = NULL;
        for (variable *each = self->variables; each < end; each++) {
            const int32_t j = each->j;
            const double fresh = each->slope / stiffness_of(coords, j);
            const double direction = each->direction =
                each->is_free ? fresh + size / last_size * each->direction : 0;
            if (direction == 0) continue;
            add(self, direction, each->values, self->moved);
            add(self, direction, each->bent, self->bent);
            slope += direction * each->slope;
            curvature += (each->damping + coords->ridge * coords->factor[j]) * direction * direction;
            apart += stiffness_of(coords, j) * direction * direction;
            const double to_wall = (wall(coords, j, direction) - coords->beta[j]) / direction;
            if (to_wall < room) room = to_wall, blocked = each;
        }
        curvature += dot(self, self->moved, self->bent);
        /* Along collinear columns the curvature is only rounding. */
        const double wanted = slope / MAX(curvature, 1e-15 * apart), length = MIN(wanted, room);
        if (!(length > 0) || (curvature < 1e-15 * apart && wanted < room)) break;
        for (variable *each = self->variables; each < end; each++)
            coords->beta[each->j] = each == blocked && room <= wanted
                                        ? wall(coords, each->j, each->direction)
                                        : coords->beta[each->j] + length * each->direction;
        add(self, -length, self->bent, self->score);
        add(self, length, self->moved, self->eta_change);
        gain += length * slope;
        last_size = room <= wanted ? INFINITY : size;
        checkpoint(self->ctx, 2.0 * self->count * (double)self->stride);
    }
    return gain;
}

step_report hessian_step(const enp_design *design, context *ctx, pools *likelihood,
                         coordinates *coords, index_list columns, double tolerance, double *score,
                         double *eta_change) {
    const scratch_mark mark = scratch_now(ctx);
    const int64_t stride = design->stride;
    step self = {ctx, coords, stride, SCRATCH(ctx, variable, columns.count), 0, score,
                 eta_change, CLEARED_SCRATCH(ctx, double, stride), CLEARED_SCRATCH(ctx, double, stride)};
    double *space = CLEARED_SCRATCH(ctx, double, 2 * stride * columns.count);
    step_report report = {0, false, 1};
    memset(eta_change, 0, (size_t)stride * sizeof *eta_change);
    for (int32_t at = 0; at < columns.count; at++, space += 2 * stride) {
        const int32_t j = columns.items[at];
        variable *each = &self.variables[self.count];
        *each = (variable){.j = j, .values = space, .bent = space + stride, .start = coords->beta[j]};
        read_column(design, j, each->values);
        self.count += measure(&self, likelihood, each, &report);
    }
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double gain = descend(&self);
        gain += move_together(&self, tolerance);
        report.gain += gain;
        if (!(gain > MAX(1e-2 * tolerance, 1e-3 * report.gain))) break;
    }
    scratch_release(ctx, mark);
    return report;
}
