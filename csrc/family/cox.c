/* The Cox partial likelihood, in time linear in the rows.
 *
 * Sums over risk sets are running sums over slots. Each stratum has an empty slot and then one for
 * each event time, and a row is at risk in the slots after its `enter`, up to its `leave`.
 * See docs/algorithm.md, sections 3.9 and 3.12. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "family/family.h"

typedef struct {
    double mean; /* of eta */
    int32_t rows;
} stratum_total;

typedef struct {
    family base;
    const observations *data;
    const enp_risk_sets *sets;
    int64_t slots;
    int32_t *enter, *leave;
    bool has_late_entry;
    double saturated;

    double *events, *risk;                       /* by row: weight * status; weight * exp(eta) */
    double *centred_eta, *is_weighted;
    int32_t *high_rows, weighted_rows;
    int32_t *weightless, weightless_count;       /* included rows of weight 0 */
    stratum_total *totals;
    int32_t *ties;                               /* by slot, as are the rest */
    double *event_weight, *at_risk, *tied_risk;
    double *hazard, *spread, *tie_relief;
} cox;

static int64_t first_slot(const cox *self, int32_t stratum) {
    return (int64_t)self->sets->first_time[stratum] + stratum;
}

/* Rows of weight 0 count in glmnet's mean. Only with its cap may a wild one drag that away. */
static void add_weightless_rows(cox *self, const double *eta) {
    const double wild = self->sets->safeguarded || isinf(self->sets->eta_cap) ? 300 : INFINITY;
    for (int32_t at = 0; at < self->weightless_count; at++) {
        const int32_t i = self->weightless[at];
        stratum_total *total = &self->totals[self->sets->stratum[i]];
        if (fabs(eta[i] - total->mean) > wild) continue;
        total->mean += (eta[i] - total->mean) / ++total->rows;
    }
}

static void average_by_stratum(cox *self, const double *eta) {
    const observations *data = self->data;
    const int32_t *stratum = self->sets->stratum;
    stratum_total *totals = self->totals;
    memset(totals, 0, (size_t)self->sets->strata * sizeof *totals);
    if (self->sets->strata == 1)
        totals[0] = (stratum_total){data->ctx->kernels->dot(self->is_weighted, eta, data->stride),
                                    self->weighted_rows};
    for (int32_t i = 0; self->sets->strata > 1 && i < data->n; i++) {
        totals[stratum[i]].mean += self->is_weighted[i] * eta[i];
        totals[stratum[i]].rows += data->weight[i] > 0;
    }
    for (int32_t at = 0; at < self->sets->strata; at++) totals[at].mean /= MAX(1, totals[at].rows);
    add_weightless_rows(self, eta);
}

/* Centring guards against overflow, and glmnet's cap and its weights for Efron ties depend on it. */
static void set_risks(cox *self, const double *eta) {
    const observations *data = self->data;
    const kernel_table *kernels = data->ctx->kernels;
    const double cap = self->sets->eta_cap;
    average_by_stratum(self, eta);
    const double only_mean = self->totals[0].mean;
    double *restrict centred = self->centred_eta;
    if (self->sets->strata == 1)
        for (int32_t i = 0; i < data->n; i++) centred[i] = eta[i] - only_mean;
    else
        for (int32_t i = 0; i < data->n; i++)
            centred[i] = eta[i] - self->totals[self->sets->stratum[i]].mean;
    kernels->exp(centred, LARGEST_ETA, data->stride, self->risk);
    self->base.strained = false;
    const int32_t high = kernels->select(centred, self->is_weighted, cap, data->stride, self->high_rows);
    for (int32_t at = 0; at < high; at++) {
        if (data->weight[self->high_rows[at]] == 0) continue;
        self->risk[self->high_rows[at]] = exp(cap);
        self->base.strained = true;
    }
    kernels->product(data->weight, self->risk, data->stride, self->risk);
}

/* Whether a sum is too small to square, or has lost most of its digits as late entrants left it. */
static bool sums_fail(const cox *self, int32_t stratum) {
    const double lost_share = self->has_late_entry ? 1e-10 : 0;
    double largest = 0;
    for (int64_t t = first_slot(self, stratum + 1) - 1; t > first_slot(self, stratum); t--) {
        largest = MAX(largest, self->at_risk[t]);
        if (self->at_risk[t] < MAX(1e-130, lost_share * largest) && self->ties[t]) return true;
    }
    return false;
}

void cox_sum_risk(family *base, const double *eta) {
    cox *self = (cox *)base;
    const observations *data = self->data;
    const int32_t n = data->n;
    set_risks(self, eta);
    memset(self->at_risk, 0, (size_t)self->slots * sizeof(double));
    for (int32_t i = 0; i < n; i++) self->at_risk[self->leave[i]] += self->risk[i];
    for (int32_t i = 0; self->has_late_entry && i < n; i++)
        self->at_risk[self->enter[i]] -= self->risk[i];
    for (int32_t stratum = 0; stratum < self->sets->strata; stratum++) {
        double running = 0;
        for (int64_t t = first_slot(self, stratum + 1) - 1; t > first_slot(self, stratum); t--)
            self->at_risk[t] = running += self->at_risk[t];
        if (self->sets->safeguarded) base->strained |= sums_fail(self, stratum);
    }
    if (self->sets->method != ENP_EFRON) return;
    memset(self->tied_risk, 0, (size_t)self->slots * sizeof(double));
    for (int32_t i = 0; i < n; i++)
        self->tied_risk[self->leave[i]] += self->events[i] > 0 ? self->risk[i] : 0;
}

static void breslow_terms(cox *self, int32_t stratum) {
    double hazard = 0, spread = 0;
    for (int64_t t = first_slot(self, stratum) + 1; t < first_slot(self, stratum + 1); t++) {
        double inverse = 1 / MAX(self->at_risk[t], DBL_MIN), step = self->event_weight[t] * inverse;
        self->hazard[t] = hazard += step;
        self->spread[t] = spread += step * inverse;
    }
}

/* `spread` is glmnet's term, not the Hessian's. The optimum is the same, but not the digits. */
static void efron_terms(cox *self, int32_t stratum) {
    double hazard = 0;
    for (int64_t t = first_slot(self, stratum) + 1; t < first_slot(self, stratum + 1); t++) {
        const double each = 1.0 / MAX(1, self->ties[t]), weight = self->event_weight[t] * each;
        double relief = 0, spread = 0;
        for (int32_t tie = 0; tie < self->ties[t]; tie++) {
            double s = tie * each, inverse = 1 / (self->at_risk[t] - s * self->tied_risk[t]);
            hazard += weight * inverse;
            relief += weight * s * inverse;
            spread += weight * ((1 + s * s) * inverse - 2 * s * s) * inverse;
        }
        self->hazard[t] = hazard;
        self->tie_relief[t] = relief;
        self->spread[t] = spread;
    }
}

ALWAYS_INLINE void set_row(const cox *self, int32_t i, double hazard, double spread,
                           double *restrict weight, double *restrict score) {
    const double risk = self->risk[i], expected = risk * hazard;
    weight[i] = expected - risk * spread * risk;
    score[i] = self->events[i] - expected;
}

static double reweight(family *base, const double *eta, double *weight, double *score) {
    cox *self = (cox *)base;
    const observations *data = self->data;
    const kernel_table *kernels = data->ctx->kernels;
    const enp_cox_method method = self->sets->method;
    cox_sum_risk(base, eta);
    for (int32_t stratum = 0; stratum < self->sets->strata; stratum++)
        (method == ENP_EFRON ? efron_terms : breslow_terms)(self, stratum);

    const bool is_plain = method == ENP_BRESLOW && !self->has_late_entry;
    for (int32_t i = 0; is_plain && i < data->n; i++)
        set_row(self, i, self->hazard[self->leave[i]], self->spread[self->leave[i]], weight, score);
    for (int32_t i = 0; !is_plain && i < data->n; i++) {
        const int32_t enter = self->enter[i], leave = self->leave[i];
        double hazard = self->hazard[leave] - self->hazard[enter], spread;
        if (method == ENP_EFRON) {
            const double is_event = self->events[i] > 0;
            hazard -= is_event * self->tie_relief[leave];
            spread = is_event * self->spread[leave];
        } else {
            spread = self->spread[leave] - self->spread[enter];
        }
        set_row(self, i, hazard, spread, weight, score);
        if (method == ENP_BRESLOW_4_1 && weight[i] <= 0 && data->weight[i] > 0 && hazard > 0)
            fail(data->ctx, ENP_NO_CURVATURE);
    }
    return kernels->sum(weight, data->stride);
}

bool cox_is_wild_event(const family *base, int32_t i) {
    const cox *self = (const cox *)base;
    const double hazard = self->hazard[self->leave[i]] - self->hazard[self->enter[i]];
    return self->centred_eta[i] < -10 && self->risk[i] * hazard < self->events[i] / 2;
}

void cox_log_hazard(const family *base, double *out) {
    const cox *self = (const cox *)base;
    for (int32_t i = 0; i < self->data->n; i++)
        out[i] = log(self->hazard[self->leave[i]]) - self->totals[self->sets->stratum[i]].mean;
}

/* Sum over event times of the event weight times the mean log of (whole - share * part). */
static double log_risk(const cox *self, const double *whole, const double *part) {
    double total = self->data->ctx->kernels->log_sum(self->event_weight, whole, DBL_MIN, DBL_MAX, 0,
                                                     1, self->slots);
    for (int64_t t = 0; self->sets->method == ENP_EFRON && t < self->slots; t++)
        for (int32_t tie = 1; tie < self->ties[t]; tie++)
            total += self->event_weight[t] / self->ties[t] *
                     log1p(-tie * part[t] / (self->ties[t] * whole[t]));
    return total;
}

static double loss(family *base, const double *eta) {
    (void)eta;
    const cox *self = (cox *)base;
    const observations *data = self->data;
    return self->saturated - data->ctx->kernels->dot(self->events, self->centred_eta, data->stride) +
           log_risk(self, self->at_risk, self->tied_risk);
}

family *cox_family(const observations *data) {
    context *ctx = data->ctx;
    const enp_risk_sets *sets = data->problem->risk_sets;
    const bool current = sets->method != ENP_BRESLOW_4_1;
    cox *self = NEW(ctx, cox, 1);
    *self = (cox){
        .base = {NULL, reweight, loss, current ? 2 : 1, -INFINITY, current, false},
        .data = data,
        .sets = sets,
        .enter = NEW(ctx, int32_t, data->n),
        .leave = NEW(ctx, int32_t, data->n),
        .events = NEW(ctx, double, data->stride),
        .centred_eta = NEW(ctx, double, data->stride),
        .is_weighted = NEW(ctx, double, data->stride),
        .high_rows = UNCLEARED(ctx, int32_t, data->stride + PADDING),
        .risk = NEW(ctx, double, data->stride),
        .weightless = UNCLEARED(ctx, int32_t, data->n),
        .totals = NEW(ctx, stratum_total, sets->strata),
    };
    self->slots = round_up(first_slot(self, sets->strata), PADDING);
    self->ties = NEW(ctx, int32_t, self->slots);
    double **by_slot[] = {&self->event_weight, &self->at_risk, &self->tied_risk,
                          &self->hazard,       &self->spread,  &self->tie_relief};
    for (size_t at = 0; at < sizeof by_slot / sizeof *by_slot; at++)
        *by_slot[at] = NEW(ctx, double, self->slots);

    for (int32_t i = 0; i < data->n; i++) {
        const int32_t stratum = sets->stratum[i];
        self->enter[i] = sets->enter[i] + stratum;
        self->leave[i] = sets->leave[i] + stratum;
        self->has_late_entry |= sets->enter[i] > sets->first_time[stratum];
        if (data->included[i] && data->weight[i] == 0 && !(sets->stray && sets->stray[i]))
            self->weightless[self->weightless_count++] = i;
        self->is_weighted[i] = data->weight[i] > 0;
        self->weighted_rows += data->weight[i] > 0;
        self->events[i] = data->weight[i] * data->response[i];
        self->event_weight[self->leave[i]] += self->events[i];
        self->ties[self->leave[i]] += self->events[i] > 0;
    }
    self->saturated = -log_risk(self, self->event_weight, self->event_weight);
    return &self->base;
}
