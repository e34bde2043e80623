#include "descent/strong_set.h"

#include <math.h>
#include <string.h>

enum { CARRIED_OVER, BOUNDED, EXACT };

static const double UNKNOWN = 1e300;

void strong_open(strong_set *self, design_user *user, index_list eligible, const double *factor,
                 int32_t channels, bool euclidean) {
    context *ctx = user->ctx;
    const enp_design *design = user->design;
    const int64_t width = design->padded_p;
    *self = (strong_set){
        .user = user,
        .factor = factor,
        .channels = channels,
        .euclidean = euclidean,
        .members = UNCLEARED(ctx, int32_t, width),
        .outside = eligible.count,
        .size = UNCLEARED(ctx, double, width),
        .precision = NEW(ctx, uint8_t, width),
        .candidates = UNCLEARED(ctx, int32_t, width + PADDING),
        .batch = UNCLEARED(ctx, int32_t, width),
        .products = UNCLEARED(ctx, double, width),
        .combined = UNCLEARED(ctx, double, width),
    };
    for (int64_t j = 0; j < width; j++) self->size[j] = NAN;
    for (int32_t at = 0; at < eligible.count; at++) self->size[eligible.items[at]] = UNKNOWN;
}

static void prepare_to_observe(strong_set *self) {
    context *ctx = self->user->ctx;
    const enp_design *design = self->user->design;
    self->residual = NEW(ctx, double, self->channels * design->stride);
    self->dots = NEW(ctx, double, 3 * (int64_t)self->channels);
    self->inverse_weight = NEW(ctx, double, design->stride);
    self->column_norm = NEW(ctx, double, design->padded_p);
    for (int32_t i = 0; i < design->n; i++)
        if (design->weight[i] > 0) self->inverse_weight[i] = 1 / design->weight[i];
    for (int32_t j = 0; j < design->p; j++) self->column_norm[j] = sqrt(design->norm[j]);
}

static double join(const strong_set *self, double so_far, double next) {
    return self->euclidean ? so_far + next * next : MAX(so_far, fabs(next));
}

static double finish(const strong_set *self, double joined) {
    return self->euclidean ? sqrt(joined) : joined;
}

/* What the design's mean sizes multiply, for the change from a multiple of the old residual. */
static double largest_change(const strong_set *self, const double *residual, double multiple) {
    const int64_t stride = self->user->design->stride;
    double joined = 0;
    for (int32_t k = 0; k < self->channels; k++) {
        const double *now = residual + k * stride, *old = self->residual + k * stride;
        double largest = 0, sum = 0;
        for (int64_t i = 0; i < stride; i++) {
            const double change = now[i] - multiple * old[i];
            largest = MAX(largest, fabs(change) * self->inverse_weight[i]);
            sum += change;
        }
        joined = join(self, joined, largest + fabs(sum));
    }
    return finish(self, joined) * (1 + 1e-9);
}

static void widen_bounds(strong_set *self, const double *residual, double multiple, double distance) {
    const enp_design *design = self->user->design;
    const double *growth = self->column_norm;
    if (design->mean_size) {
        const double ratio = largest_change(self, residual, multiple) / distance;
        for (int64_t j = 0; j < design->padded_p; j++)
            self->products[j] = MIN(ratio * design->mean_size[j], growth[j]);
        growth = self->products;
    }
    self->user->ctx->kernels->combine(fabs(multiple), self->size, distance, growth, design->padded_p,
                                      self->size);
}

/* |<z, r>| <= |a| |<z, old>| + |z| |r - a old|, where a is the multiple that makes the last least. */
void strong_observe(strong_set *self, const double *residual) {
    if (self->outside == 0) return;
    const kernel_table *kernels = self->user->ctx->kernels;
    const enp_design *design = self->user->design;
    if (!self->residual) prepare_to_observe(self);
    double *dots = self->dots;
    double overlap = 0, old_square = 0, distance = 0;
    for (int32_t k = 0; k < self->channels; k++) {
        kernels->weighted_dots(residual + k * design->stride, self->residual + k * design->stride,
                               self->inverse_weight, design->stride, dots + 3 * k);
        overlap += dots[3 * k + 1];
        old_square += dots[3 * k + 2];
    }
    double multiple = overlap / old_square;
    for (const double *dot = dots; dot < dots + 3 * self->channels; dot += 3) {
        const double rounding = 1e-12 * dot[0];
        double squared = dot[0] + multiple * (multiple * dot[2] - 2 * dot[1]);
        distance = join(self, distance, sqrt(fabs(squared) + rounding));
    }
    distance = finish(self, distance);
    /* Sums give no distance, but they hold every size already. */
    if (self->has_residual && !design->data.summary && isfinite(distance) && isfinite(multiple) &&
        multiple != 0) {
        widen_bounds(self, residual, multiple, distance);
    } else {
        for (int32_t j = 0; j < design->p; j++)
            if (!isnan(self->size[j])) self->size[j] = UNKNOWN;
    }
    memset(self->precision, CARRIED_OVER, (size_t)design->p);
    memcpy(self->residual, residual, (size_t)(self->channels * design->stride) * sizeof *residual);
    self->has_residual = true;
}

void strong_know(strong_set *self, const double *gradient, const double *residual) {
    const enp_design *design = self->user->design;
    if (residual) strong_observe(self, residual);
    for (int32_t j = 0; self->outside && j < design->p; j++) {
        if (isnan(self->size[j])) continue;
        double joined = 0;
        for (int32_t k = 0; k < self->channels; k++)
            joined = join(self, joined, gradient[k * design->padded_p + j]);
        self->size[j] = finish(self, joined);
    }
    memset(self->precision, EXACT, (size_t)design->p);
    self->has_residual = residual != NULL;
}

/* Raises the candidates to a precision, and returns how many are still above the threshold. */
static int32_t refine(strong_set *self, int32_t count, uint8_t precision, double threshold) {
    const enp_design *design = self->user->design;
    index_list batch = {self->batch, 0};
    for (int32_t at = 0; at < count; at++) {
        int32_t j = self->batch[batch.count] = self->candidates[at];
        batch.count += self->precision[j] < precision;
    }
    if (precision == BOUNDED && design->bounds_all_from && batch.count >= design->bounds_all_from) {
        batch.count = 0;
        for (int32_t j = 0; j < design->p; j++)
            if (!isnan(self->size[j]) && self->precision[j] < precision) self->batch[batch.count++] = j;
    }
    for (int32_t k = 0; batch.count && k < self->channels; k++) {
        (precision == EXACT ? design->ops->products : design->ops->bounds)(
            self->user, batch, self->residual + k * design->stride, self->products);
        for (int32_t at = 0; at < batch.count; at++)
            self->combined[at] = join(self, k ? self->combined[at] : 0, self->products[at]);
    }
    for (int32_t at = 0; at < batch.count; at++) {
        self->size[self->batch[at]] = finish(self, self->combined[at]);
        self->precision[self->batch[at]] = precision;
    }
    int32_t kept = 0;
    for (int32_t at = 0; at < count; at++) {
        int32_t j = self->candidates[kept] = self->candidates[at];
        kept += self->size[j] > threshold * self->factor[j];
    }
    return kept;
}

/* Lists the columns above the threshold, by sizes of the given precision or better. */
static int32_t find_above(strong_set *self, double threshold, uint8_t precision) {
    const enp_design *design = self->user->design;
    if (self->outside == 0) return 0;
    int32_t count = self->user->ctx->kernels->select(self->size, self->factor, threshold,
                                                     design->padded_p, self->candidates);
    if ((design->has_cheap_bounds || self->user->rounds) && (threshold > 0 || precision == BOUNDED))
        count = refine(self, count, BOUNDED, threshold);
    else precision = EXACT;
    return precision == EXACT ? refine(self, count, EXACT, threshold) : count;
}

static double ratio_of(const strong_set *self, int32_t j) {
    return self->factor[j] > 0 ? self->size[j] / self->factor[j] : 0;
}

bool strong_admit(strong_set *self, double threshold) {
    const double doubt = self->user->rounds && threshold > 0 ? 1e-10 * threshold : 0;
    const int32_t count = find_above(self, threshold - doubt, EXACT);
    for (int32_t at = 0; doubt && at < count; at++)
        if (self->size[self->candidates[at]] < (threshold + doubt) * self->factor[self->candidates[at]])
            fail(self->user->ctx, ENP_TOO_COARSE);
    int32_t old = self->count, to = self->count + count;
    for (int32_t at = count - 1; at >= 0; at--) {
        const int32_t j = self->candidates[at];
        while (old > 0 && self->members[old - 1] > j) self->members[--to] = self->members[--old];
        self->members[--to] = j;
        self->admitted_ratio = MAX(self->admitted_ratio, ratio_of(self, j));
        self->size[j] = NAN;
    }
    self->count += count;
    self->outside -= count;
    return count > 0;
}

double strong_largest_ratio(strong_set *self) {
    int32_t count = find_above(self, 0, BOUNDED), best = 0;
    if (count == 0) return self->admitted_ratio;
    for (int32_t at = 1; at < count; at++)
        if (ratio_of(self, self->candidates[at]) > ratio_of(self, self->candidates[best])) best = at;
    /* The exact size of the likeliest column rules out nearly all the others. */
    const int32_t likeliest = self->candidates[0] = self->candidates[best];
    refine(self, 1, EXACT, 0);
    double largest = MAX(self->admitted_ratio, ratio_of(self, likeliest));
    count = find_above(self, largest, EXACT);
    for (int32_t at = 0; at < count; at++)
        largest = MAX(largest, ratio_of(self, self->candidates[at]));
    return largest;
}
