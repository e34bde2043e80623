#include "descent/coordinates.h"

/* The norm e of the unpinned components solves e (curvature + lasso / sqrt(pinned + e^2)) = pull.
 * Stopping at e <= 0 is not the true root, but it is what glmnet's results show. */
static double unpinned_norm(const coordinates *self, double start, double pinned, double pull,
                            double curvature, double lasso, double tolerance) {
    if (pinned == 0) return MAX(0, (pull - lasso) / curvature);
    double norm = start;
    for (int32_t iteration = 0;; iteration++) {
        double squared = pinned + norm * norm, shrink = lasso / sqrt(squared);
        double residual = norm * (curvature + shrink) - pull;
        if (iteration > 0 && fabs(residual) <= tolerance) return norm;
        if (iteration > 0 && norm <= 0) return 0;
        if (iteration == self->mxit) return norm;
        norm -= residual / (curvature + shrink * pinned / squared);
    }
}

/* Pins the worst offender to its limit and solves for the rest, until all are within limits. */
static void hold_within_limits(const coordinates *self, int32_t j, const double *pull,
                               double *updated) {
    const double curvature = self->curvature[j] + self->ridge * self->factor[j];
    const double lasso = self->lasso * self->factor[j];
    double *is_pinned = self->workspace + 2 * self->channels, pinned = 0;
    for (int32_t k = 0; k < self->channels; k++) is_pinned[k] = 0;
    for (;;) {
        int32_t worst = -1;
        double worst_excess = 0, limit = 0, others = 0, free_pull = 0;
        for (int32_t k = 0; k < self->channels; k++) {
            double held = MAX(self->lower[j] / self->unit[k],
                              MIN(self->upper[j] / self->unit[k], updated[k]));
            if (fabs(updated[k] - held) > worst_excess)
                worst = k, worst_excess = fabs(updated[k] - held), limit = held;
        }
        if (worst < 0) return;
        is_pinned[worst] = 1;
        updated[worst] = limit;
        pinned += limit * limit;
        for (int32_t k = 0; k < self->channels; k++) {
            if (k != worst) others += updated[k] * updated[k];
            if (!is_pinned[k]) free_pull += pull[k] * pull[k];
        }
        double norm = unpinned_norm(self, sqrt(others), pinned, sqrt(free_pull), curvature, lasso,
                                    self->curvature[j] * self->prec);
        double squared = pinned + norm * norm;
        for (int32_t k = 0; k < self->channels; k++)
            if (!is_pinned[k])
                updated[k] = squared > 0 ? pull[k] / (curvature + lasso / sqrt(squared)) : 0;
    }
}

/* The group whose lasso term is weighed as if its norm were `norm`. Returns its actual norm. */
static double shrink_and_clip(const coordinates *self, int32_t j, const double *pull, double norm,
                              double *updated) {
    const double kept =
        norm / (norm * self->curvature[j] + (norm * self->ridge + self->lasso) * self->factor[j]);
    double squares = 0;
    for (int32_t k = 0; k < self->channels; k++) {
        updated[k] = MAX(self->lower[j] / self->unit[k],
                         MIN(self->upper[j] / self->unit[k], norm > 0 ? kept * pull[k] : 0));
        squares += updated[k] * updated[k];
    }
    return sqrt(squares);
}

/* The optimum is the group that has the norm assumed for it, and bisection finds that norm. */
static void optimise_within_limits(const coordinates *self, int32_t j, const double *pull,
                                   double unlimited_norm, double *updated) {
    double low = 0, high = 2 * unlimited_norm;
    for (int halving = 0; halving < 64; halving++) {
        const double middle = (low + high) / 2;
        if (shrink_and_clip(self, j, pull, middle, updated) > middle) low = middle;
        else high = middle;
    }
    shrink_and_clip(self, j, pull, low, updated);
}

bool group_step(coordinates *self, int32_t j) {
    const double curvature = self->curvature[j], factor = self->factor[j];
    double *beta = self->beta + j, *pull = self->workspace, *updated = pull + self->channels;
    double norm = 0;
    for (int32_t k = 0; k < self->channels; k++) {
        pull[k] = self->gradient[k] + curvature * beta[k * self->stride];
        norm += pull[k] * pull[k];
    }
    double kept = 1 - self->lasso * factor / sqrt(norm);
    kept = kept > 0 ? kept * (1 / (curvature + self->ridge * factor)) : 0;
    for (int32_t k = 0; k < self->channels; k++) updated[k] = kept * pull[k];
    if (self->lower && kept > 0) {
        if (self->exact) optimise_within_limits(self, j, pull, kept * sqrt(norm), updated);
        else hold_within_limits(self, j, pull, updated);
    }

    bool moved = false;
    for (int32_t k = 0; k < self->channels; k++) {
        double step = self->step[k] = updated[k] - beta[k * self->stride];
        if (step == 0) continue;
        moved = true;
        beta[k * self->stride] = updated[k];
        self->largest_change = MAX(self->largest_change, curvature * step * step);
        self->gain += step * (2 * self->gradient[k] - curvature * step);
    }
    if (moved) activate(self, j);
    return moved;
}

void coordinates_remember(const coordinates *self, double *copy) {
    for (int32_t k = 0; k < self->channels; k++) {
        for (int32_t at = 0; at < self->active_count; at++) {
            int64_t entry = k * self->stride + self->active[at];
            copy[entry] = self->beta[entry];
        }
    }
}

double coordinates_moved_since(const coordinates *self, const double *copy) {
    double largest = 0;
    for (int32_t k = 0; k < self->channels; k++) {
        for (int32_t at = 0; at < self->active_count; at++) {
            int32_t j = self->active[at];
            double change = self->beta[k * self->stride + j] - copy[k * self->stride + j];
            largest = MAX(largest, self->curvature[j] * change * change);
        }
    }
    return largest;
}
