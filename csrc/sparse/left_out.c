#include "sparse/left_out.h"

#include <string.h>

#include "sparse/sparse.h"

typedef struct {
    int32_t row, column; /* places among the rows left out, and among the active columns */
    double value;
} entry;

struct left_out_rows {
    const enp_design *design;
    int32_t *place; /* by row: 1 + its place, or 0 */
    entry *entries; /* of the columns that have been read */
    int64_t entry_count;
    int32_t columns_read;
};

left_out_rows *left_out_open(context *ctx, const enp_design *design) {
    const enp_matrix *x = &design->data.x;
    left_out_rows *self = NEW(ctx, left_out_rows, 1);
    self->design = design;
    self->place = NEW(ctx, int32_t, design->n);
    for (int32_t at = 0; at < design->left_out.count; at++)
        self->place[design->left_out.items[at]] = 1 + at;
    int64_t most = 0;
    for (int64_t at = 0; at < x->column_starts[x->columns]; at++)
        most += self->place[x->row_indices[at]] > 0;
    self->entries = UNCLEARED(ctx, entry, most + 1);
    return self;
}

static void read_column(left_out_rows *self, int32_t j) {
    const enp_matrix *x = &self->design->data.x;
    for (int64_t at = x->column_starts[j]; at < x->column_starts[j + 1]; at++) {
        const int32_t place = self->place[x->row_indices[at]];
        self->entries[self->entry_count] = (entry){place - 1, self->columns_read, stored_values(x)[at]};
        self->entry_count += place > 0;
    }
    self->columns_read++;
}

void left_out_predict(left_out_rows *self, index_list active, const double *coefficients,
                      double *out) {
    while (self->columns_read < active.count) read_column(self, active.items[self->columns_read]);
    memset(out, 0, (size_t)self->design->left_out.count * sizeof *out);
    for (const entry *each = self->entries; each < self->entries + self->entry_count; each++)
        out[each->row] += each->value * coefficients[each->column];
}
