#include "survival/pools.h"

#include <math.h>
#include <string.h>

/* Pool 0 is empty, pool 1 + i is row i, and each later one joins two earlier ones. */
enum { NOBODY };

typedef struct {
    int32_t first, second;
    double first_share, second_share; /* of the risk */
} junction;

/* A term of the likelihood. Its junction joins those who outlast a time with `kept` of its events. */
typedef struct {
    int32_t time;
    double weight, kept;
} term;

struct pools {
    const observations *data;
    const enp_risk_sets *sets;
    int32_t count, first_junction, first_term;
    junction *junctions; /* by pool; NULL while the pools are only being counted */
    term *terms;
    int32_t *failing;     /* by time: the pool of its events */
    double *event_weight; /* by time */

    /* By pool. Its risk is sum * exp(top), and `expected` is the weight of events due to it. */
    double *top, *sum, *expected, *forward, *backward;
};

static int32_t add_pool(pools *self, int32_t first, int32_t second) {
    if (self->count == INT32_MAX) fail(self->data->ctx, ENP_NO_MEMORY);
    if (self->junctions) self->junctions[self->count] = (junction){first, second, 0, 0};
    return self->count++;
}

static void join(pools *self, int32_t *pool, int32_t other) {
    if (other != NOBODY) *pool = *pool == NOBODY ? other : add_pool(self, *pool, other);
}

static bool fails(const observations *data, int32_t i) {
    return data->weight[i] * data->response[i] > 0;
}

/* Rows at risk from the start go down a chain, and late entrants down a segment tree of times. */
static void build(pools *self) {
    const observations *data = self->data;
    const enp_risk_sets *sets = self->sets;
    const int64_t times = sets->first_time[sets->strata];
    int32_t *tree = NEW(data->ctx, int32_t, 2 * times), *chain = NEW(data->ctx, int32_t, times);
    int32_t *ties = NEW(data->ctx, int32_t, times);
    self->failing = NEW(data->ctx, int32_t, times);
    self->event_weight = NEW(data->ctx, double, times);
    self->count = self->first_junction;
    for (int32_t i = 0; i < data->n; i++) {
        const int32_t enter = sets->enter[i], end = sets->leave[i] - fails(data, i);
        if (fails(data, i)) {
            join(self, &self->failing[end], 1 + i);
            self->event_weight[end] += data->weight[i];
            ties[end]++;
        }
        if (data->weight[i] == 0 || enter >= end) continue;
        if (enter == sets->first_time[sets->stratum[i]]) {
            join(self, &chain[end - 1], 1 + i);
            continue;
        }
        for (int64_t low = times + enter, high = times + end; low < high; low /= 2, high /= 2) {
            if (low % 2) join(self, &tree[low++], 1 + i);
            if (high % 2) join(self, &tree[--high], 1 + i);
        }
    }
    for (int64_t node = 2; node < 2 * times; node++) join(self, &tree[node], tree[node / 2]);
    for (int32_t stratum = 0; stratum < sets->strata; stratum++)
        for (int32_t t = sets->first_time[stratum + 1] - 1; t > sets->first_time[stratum]; t--)
            join(self, &chain[t - 1], chain[t]);
    for (int32_t t = 0; t < times; t++) join(self, &chain[t], tree[times + t]);

    self->first_term = self->count;
    for (int32_t t = 0; t < times; t++) {
        const int32_t parts = sets->method == ENP_EFRON ? ties[t] : ties[t] > 0;
        for (int32_t part = 0; part < parts; part++)
            self->terms[add_pool(self, chain[t], self->failing[t]) - self->first_term] =
                (term){t, self->event_weight[t] / parts, 1 - (double)part / parts};
    }
}

pools *pools_open(const observations *data) {
    context *ctx = data->ctx;
    pools *self = NEW(ctx, pools, 1);
    *self = (pools){.data = data, .sets = data->problem->risk_sets, .first_junction = 1 + data->n,
                    .terms = UNCLEARED(ctx, term, data->n)};
    build(self);
    self->junctions = UNCLEARED(ctx, junction, self->count);
    build(self);
    double **by_pool[] = {&self->top, &self->sum, &self->expected, &self->forward, &self->backward};
    for (size_t at = 0; at < sizeof by_pool / sizeof *by_pool; at++)
        *by_pool[at] = NEW(ctx, double, self->count);
    self->top[NOBODY] = -INFINITY;
    memcpy(self->sum + 1, data->weight, (size_t)data->n * sizeof(double));
    return self;
}

static const term *term_of(const pools *self, int32_t pool) {
    return &self->terms[pool - self->first_term];
}

double pools_loss(pools *self, const double *eta) {
    const observations *data = self->data;
    double *top = self->top, *sum = self->sum, loss = 0;
    memcpy(top + 1, eta, (size_t)data->n * sizeof *eta);
    for (int32_t pool = self->first_junction; pool < self->count; pool++) {
        junction *parts = &self->junctions[pool];
        const double lead = top[parts->first] - top[parts->second], shrink = exp(-fabs(lead));
        const bool is_term = pool >= self->first_term;
        const double events = sum[parts->second] * (is_term ? term_of(self, pool)->kept : 1);
        const double first = sum[parts->first] * (lead > 0 ? 1 : shrink);
        const double second = events * (lead > 0 ? shrink : 1);
        top[pool] = top[lead > 0 ? parts->first : parts->second];
        sum[pool] = first + second;
        parts->first_share = first / sum[pool];
        parts->second_share = second / sum[pool];
        if (is_term)
            loss += term_of(self, pool)->weight *
                    (lead > 0 ? lead + log(sum[pool] / events) : log1p(first / second));
    }
    /* Tied events also compete with each other. Only rounding can make that part negative. */
    double among_ties = 0;
    for (int32_t i = 0; i < data->n; i++) {
        if (!fails(data, i)) continue;
        const int32_t t = self->sets->leave[i] - 1, tied = self->failing[t];
        if (tied != 1 + i)
            among_ties +=
                data->weight[i] * ((top[tied] - eta[i]) + log(sum[tied] / self->event_weight[t]));
    }
    checkpoint(data->ctx, 50.0 * self->count);
    return loss + (among_ties < 0 ? 0 : among_ties);
}

void pools_derivatives(pools *self, double *score, double *diagonal) {
    const observations *data = self->data;
    double *expected = self->expected, *squared = self->forward, *slope = self->backward;
    double *cleared[] = {expected, squared, slope};
    for (int at = 0; at < 3; at++) memset(cleared[at], 0, (size_t)self->count * sizeof(double));
    for (int32_t pool = self->count - 1; pool >= self->first_junction; pool--) {
        const junction parts = self->junctions[pool];
        if (pool >= self->first_term) {
            expected[pool] = squared[pool] = term_of(self, pool)->weight;
            slope[parts.first] += expected[pool] * parts.first_share;
            slope[parts.second] -= expected[pool] * parts.first_share;
        }
        for (int side = 0; side < 2; side++) {
            const int32_t part = side ? parts.second : parts.first;
            const double share = side ? parts.second_share : parts.first_share;
            expected[part] += share * expected[pool];
            squared[part] += share * share * squared[pool];
            slope[part] += share * slope[pool];
        }
    }
    for (int32_t i = 0; i < data->n; i++) {
        score[i] = -slope[1 + i];
        diagonal[i] = MAX(0, expected[1 + i] - squared[1 + i]);
        if (!fails(data, i)) continue;
        const int32_t t = self->sets->leave[i] - 1, tied = self->failing[t];
        score[i] += data->weight[i] * (1 - self->event_weight[t] / self->sum[tied] *
                                               exp(self->top[1 + i] - self->top[tied]));
    }
}

/* A risk set's variance is the sum, over its junctions, of the variance between their two parts. */
double pools_curvature(pools *self, const double *direction, double *out) {
    const size_t row_bytes = (size_t)self->data->n * sizeof(double);
    double *mean = self->forward, *product = self->backward, total = 0;
    mean[NOBODY] = 0;
    memcpy(mean + 1, direction, row_bytes);
    memset(product, 0, (size_t)self->count * sizeof *product);
    for (int32_t pool = self->first_junction; pool < self->first_term; pool++) {
        const junction parts = self->junctions[pool];
        const double first = mean[parts.first], second = mean[parts.second];
        /* From the larger part, so that equal values, and a part without a share, leave no trace. */
        mean[pool] = parts.first_share > 0.5 ? first + parts.second_share * (second - first)
                                             : second + parts.first_share * (first - second);
    }
    for (int32_t pool = self->count - 1; pool >= self->first_junction; pool--) {
        const junction parts = self->junctions[pool];
        const double gap = mean[parts.first] - mean[parts.second];
        const double pull = self->expected[pool] * parts.first_share * parts.second_share * gap;
        product[parts.first] += parts.first_share * product[pool] + pull;
        product[parts.second] += parts.second_share * product[pool] - pull;
        total += pull * gap;
    }
    memcpy(out, product + 1, row_bytes);
    checkpoint(self->data->ctx, 20.0 * self->count);
    return total;
}

static double log_of_sum(double one, double other) {
    return MAX(one, other) + log1p(exp(-fabs(one - other)));
}

void pools_log_hazard(const pools *self, double *out) {
    const enp_risk_sets *sets = self->sets;
    double *by_time = UNCLEARED(self->data->ctx, double, sets->first_time[sets->strata]);
    for (int32_t stratum = 0, pool = self->first_term; stratum < sets->strata; stratum++) {
        double running = -INFINITY;
        for (int32_t t = sets->first_time[stratum]; t < sets->first_time[stratum + 1]; t++) {
            for (; pool < self->count && term_of(self, pool)->time == t; pool++)
                running = log_of_sum(
                    running, log(term_of(self, pool)->weight / self->sum[pool]) - self->top[pool]);
            by_time[t] = running;
        }
    }
    for (int32_t i = 0; i < self->data->n; i++)
        out[i] = sets->leave[i] > sets->first_time[sets->stratum[i]] ? by_time[sets->leave[i] - 1]
                                                                     : -INFINITY;
}
