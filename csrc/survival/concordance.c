/* Counts concordant pairs in n log n, with the pool held in a Fenwick tree over ranks. */
#include <string.h>

#include "support/context.h"

typedef struct {
    context ctx;
    const enp_sweep *sweep;
    const double *scores;
    const int64_t *order;
    int32_t models;
    double *out;
} counting;

/* Ranks count from 1, and equal scores share one. Returns the largest. */
static int32_t rank_scores(const double *scores, const int64_t *order, int32_t n, int32_t *rank) {
    int32_t ranks = 0;
    for (int32_t at = 0; at < n; at++)
        rank[order[at]] = ranks += at == 0 || scores[order[at]] != scores[order[at - 1]];
    return ranks;
}

static double concordant(const enp_sweep *sweep, const int32_t *rank, int32_t ranks, double *tree,
                         double *at_rank) {
    memset(tree, 0, ((size_t)ranks + 1) * sizeof *tree);
    memset(at_rank, 0, ((size_t)ranks + 1) * sizeof *at_rank);
    double total = 0;
    for (int64_t step = 0; step < sweep->steps; step++) {
        const int32_t own = rank[sweep->row[step]];
        const double weight = sweep->weight[step];
        if (sweep->compares[step]) {
            double below = at_rank[own] / 2;
            for (int32_t node = own - 1; node > 0; node &= node - 1) below += tree[node];
            total += weight * below;
        } else {
            at_rank[own] += weight;
            for (int64_t node = own; node <= ranks; node += node & -node) tree[node] += weight;
        }
    }
    return total;
}

static void count_pairs(void *argument) {
    counting *self = argument;
    const int32_t n = self->sweep->rows;
    int32_t *rank = NEW(&self->ctx, int32_t, n);
    double *tree = NEW(&self->ctx, double, n + 1), *at_rank = NEW(&self->ctx, double, n + 1);
    for (int64_t m = 0; m < self->models; m++) {
        const int32_t ranks = rank_scores(self->scores + m * n, self->order + m * n, n, rank);
        self->out[m] = concordant(self->sweep, rank, ranks, tree, at_rank);
        checkpoint(&self->ctx, 50.0 * (double)self->sweep->steps);
    }
}

enp_status enp_concordant_weight(const enp_sweep *sweep, const double *scores, const int64_t *order,
                                 int32_t models, const enp_runtime *runtime, double *out) {
    counting self = {.sweep = sweep, .scores = scores, .order = order, .models = models, .out = out};
    context_open(&self.ctx, runtime);
    enp_status status = context_run(&self.ctx, count_pairs, &self);
    context_close(&self.ctx);
    return status;
}
