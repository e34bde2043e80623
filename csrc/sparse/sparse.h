/* A sparse x. Each design holds a scaled copy of its own rows, and z_j is that column minus
 * offset_j in every row. */
#ifndef ENP_SPARSE_H
#define ENP_SPARSE_H

#include "design/design.h"

/* Columns are padded with zeros to a multiple of this, so that loops need no remainder. */
enum { SPARSE_STEP = 4 };

typedef struct {
    int64_t start;
    double offset;
} sparse_column;

typedef struct {
    sparse_column *columns; /* p + 1 */
    int32_t *rows;
    double *values;
} sparse_storage;

static inline const double *stored_values(const enp_matrix *x) { return x->values; }

static inline sparse_storage *sparse_of(const enp_design *design) { return design->storage; }

/* Listed columns lie scattered, so fetch the entries of one soon needed, and where a later lies.
 * Unless this is forced inline, gcc drops it as having no effect. */
ALWAYS_INLINE void sparse_fetch(const sparse_storage *self, int32_t soon, int32_t later) {
    const int64_t start = self->columns[soon].start;
    PREFETCH(self->rows + start), PREFETCH(self->rows + start + 16);
    PREFETCH(self->values + start), PREFETCH(self->values + start + 8);
    PREFETCH(self->values + start + 16), PREFETCH(self->columns + later);
}

static inline double sparse_dot(const sparse_storage *self, int32_t j, const double *vector) {
    double sums[SPARSE_STEP] = {0};
    for (int64_t at = self->columns[j].start; at < self->columns[j + 1].start; at += SPARSE_STEP) {
        const int32_t *rows = self->rows + at;
        const double *values = self->values + at;
        sums[0] += values[0] * vector[rows[0]];
        sums[1] += values[1] * vector[rows[1]];
        sums[2] += values[2] * vector[rows[2]];
        sums[3] += values[3] * vector[rows[3]];
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void sparse_measure(context *ctx, enp_design *self);
void sparse_copy(context *ctx, enp_design *self);
void sparse_cross(design_user *user, const cross_request *request);
struct sweeper *sparse_sweeper(struct quadratic *model);
void sparse_predict(context *ctx, const prediction *request);

#endif
