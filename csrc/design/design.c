#include "design/design.h"

#include <float.h>
#include <math.h>

typedef struct {
    context ctx;
    const enp_data *data;
    enp_design *whole;
    index_list left_out;
    enp_design *design;
} opening;

static void weigh_rows(context *ctx, enp_design *self, index_list left_out) {
    const double *given = self->data.weights;
    int32_t *rows = NEW_IN(ctx, &self->memory, int32_t, left_out.count);
    self->left_out = (index_list){rows, left_out.count};
    self->included = NEW_IN(ctx, &self->memory, bool, self->stride);
    self->weight = NEW_IN(ctx, &self->memory, double, self->stride);
    for (int32_t i = 0; i < self->n; i++) {
        self->weight[i] = given ? given[i] : 1;
        self->included[i] = self->weight[i] > 0 || !self->data.drop_weightless;
    }
    for (int32_t at = 0; at < left_out.count; at++) {
        int32_t i = rows[at] = left_out.items[at];
        self->weight[i] = 0;
        self->included[i] = false;
    }
    self->total_weight = ctx->kernels->sum(self->weight, self->stride);
    if (!(self->total_weight > 0)) fail(ctx, ENP_NO_COLUMNS);
    for (int32_t i = 0; i < self->n; i++) self->weight[i] /= self->total_weight;
}

/* Sums are taken about one of the values, so that a constant target has no variance at all. */
static void measure_targets(context *ctx, enp_design *self) {
    self->target_mean = NEW_IN(ctx, &self->memory, double, self->data.target_count);
    self->target_variance = NEW_IN(ctx, &self->memory, double, self->data.target_count);
    int32_t first = 0;
    while (self->weight[first] == 0) first++;
    for (int32_t k = 0; k < self->data.target_count; k++) {
        const double *y = self->data.targets + (int64_t)k * self->n;
        double mean = 0, variance = 0;
        for (int32_t i = 0; i < self->n; i++) mean += self->weight[i] * (y[i] - y[first]);
        mean += y[first];
        for (int32_t i = 0; i < self->n; i++)
            variance += self->weight[i] * (y[i] - mean) * (y[i] - mean);
        self->target_mean[k] = mean;
        self->target_variance[k] = variance;
    }
}

static bool is_usable(const enp_design *self, int32_t j) {
    const enp_data *data = &self->data;
    if (self->shape[j] == VARIES) return true;
    return data->centring == ENP_UNCENTRED && !data->standardize && self->mean[j] != 0 &&
           (self->shape[j] == FLAT || data->keep_constant);
}

static void standardise(context *ctx, enp_design *self) {
    for (int32_t j = 0; j < self->p; j++) {
        double variance = self->variance[j];
        if (!isfinite(variance) || (self->shape[j] == VARIES && variance < DBL_MIN / DBL_EPSILON))
            fail(ctx, ENP_OUT_OF_RANGE);
        if (self->data.centring == ENP_CENTRED) self->centre[j] = self->mean[j];
        if (self->data.centring == ENP_CENTRED_ONCE) self->centre[j] = self->whole->mean[j];
        if (!is_usable(self, j)) continue;
        double scale = self->scale[j] = self->data.standardize ? 1 / sqrt(variance) : 1;
        double off_centre = (self->mean[j] - self->centre[j]) * scale;
        self->norm[j] = (self->data.standardize ? 1 : variance) + off_centre * off_centre;
    }
}

static void build(void *argument) {
    opening *open = argument;
    context *ctx = &open->ctx;
    arena memory = {.allocator = ctx->runtime->allocator};
    enp_design *self = open->design = NEW_IN(ctx, &memory, enp_design, 1);
    const enp_matrix *x = &open->data->x;
    *self = (enp_design){
        .ops = open->data->summary ? &summed_ops : ops_for(x),
        .data = *open->data,
        .whole = open->whole ? open->whole : self,
        .n = x->rows,
        .p = x->columns,
        .stride = round_up(x->rows, PADDING) + (open->data->summary ? round_up(x->columns, PADDING) : 0),
        .padded_p = round_up(x->columns, PADDING),
        .memory = memory,
        .cache_memory = {.allocator = memory.allocator},
    };
    double **by_column[] = {&self->mean, &self->variance, &self->centre, &self->scale, &self->norm};
    for (size_t at = 0; at < sizeof by_column / sizeof *by_column; at++)
        *by_column[at] = NEW_IN(ctx, &self->memory, double, self->padded_p);
    self->shape = NEW_IN(ctx, &self->memory, uint8_t, self->p);
    self->target_product =
        NEW_IN(ctx, &self->memory, double, self->data.target_count * self->padded_p);

    weigh_rows(ctx, self, open->left_out);
    measure_targets(ctx, self);
    self->ops->measure(ctx, self);
    standardise(ctx, self);
    self->ops->finish(ctx, self);
}

static enp_status open_design(opening *open, const enp_runtime *runtime, enp_design **design) {
    context_open(&open->ctx, runtime);
    enp_status status = context_run(&open->ctx, build, open);
    context_close(&open->ctx);
    if (status != ENP_OK) enp_design_close(open->design);
    *design = status == ENP_OK ? open->design : NULL;
    return status;
}

enp_status enp_design_open(const enp_data *data, const enp_runtime *runtime, enp_design **design) {
    return open_design(&(opening){.data = data}, runtime, design);
}

enp_status enp_design_without(enp_design *whole, const int32_t *rows, int32_t count,
                              const enp_runtime *runtime, enp_design **design) {
    opening open = {.data = &whole->data, .whole = whole, .left_out = {rows, count}};
    return open_design(&open, runtime, design);
}

void enp_design_retire(enp_design *design) {
    if (!design->data.x.column_starts) return; /* a dense design's folds share its caches */
    arena_release(&design->cache_memory);
    design->cache_memory = (arena){.allocator = design->memory.allocator};
}

void enp_design_close(enp_design *design) {
    if (!design) return;
    arena_release(&design->cache_memory);
    arena_release(&design->memory);
}

const double *design_gram(design_user *user) {
    enp_design *self = user->design;
    context *ctx = user->ctx;
    lock(ctx, &self->gram_lock);
    if (!self->gram) {
        double *gram = NEW_IN(ctx, &self->memory, double, self->padded_p * self->padded_p);
        if (self->gram_is_derived) {
            design_user whole = {.design = self->whole, .ctx = ctx};
            self->ops->derive_gram(user, design_gram(&whole), gram);
        } else {
            cross_request all = {self->weight, {NULL, self->p}, {NULL, 0}, gram, self->padded_p};
            self->ops->cross(user, &all);
        }
        self->gram = gram;
    }
    unlock(ctx);
    return self->gram;
}

void design_expand(design_user *user, const expansion_request *request) {
    const design_ops *ops = user->design->ops;
    const cross_request *cross = &request->cross;
    if (cross->left.count <= user->design->most_expanded) {
        ops->expand(user, request);
        return;
    }
    ops->cross(user, cross);
    ops->products(user, cross->left, cross->weight, request->totals);
    ops->products(user, cross->left, request->residual, request->gradient);
}

double expansion_cost(const enp_design *self, double size) {
    if (size <= self->most_expanded)
        return size * (self->product_cost + (size + BLOCK) * self->expanded_pair_cost / 2) + EXPANSION_SETUP_COST;
    return size * (LIST_PACK_MULTIPLE * self->pack_cost + 2 * self->product_cost +
                   size * (self->pair_cost / 2 + GRAM_ENTRY_COST));
}

void mirror(double *matrix, int32_t size, int64_t stride) {
    enum { BAND = 16 };
    for (int32_t first = 0; first < size; first += BAND)
        for (int32_t a = 0; a < MIN(first + BAND, size); a++)
            for (int32_t b = MAX(first, a + 1); b < MIN(first + BAND, size); b++)
                matrix[a * stride + b] = matrix[b * stride + a];
}
