/* Passes over dense columns, through the residual.
 *
 * Columns go in blocks. One reading of the rows applies the last block's steps and takes the next
 * block's gradients; the cross products within a block then give each coordinate the gradient that
 * it would have had alone. The change in eta is kept in place of the residual, so eta is free. */
#include "descent/sweeper.h"
#include "dense/dense.h"
#include "support/team.h"

/* Sums that depend only on the weights, kept while a block holds the same columns. */
typedef struct {
    int32_t columns[BLOCK];
    double total[BLOCK], cross[BLOCK * (BLOCK + 1) / 2];
} block_memo;

typedef struct {
    block_memo *memos;
    int32_t filled;
} memo_list;

typedef struct {
    _Alignas(CACHE_LINE) block_sums sums;
} tile_sums;

typedef struct {
    sweeper base;
    const kernel_table *kernels;
    int32_t channels;
    row_tiling tiling;
    double *movement;  /* channels by rows */
    block_move *moves; /* not yet applied to the movement; one a channel */
    tile_sums *tiles;  /* tiles by channels */
    double *group_values;
    _Alignas(CACHE_LINE) block next;
    bool has_move, measuring, upwards;
    _Alignas(CACHE_LINE) memo_list of_full;
    memo_list of_active;
} dense_sweep;

static void clear_moves(dense_sweep *self) {
    const double *weight = self->base.model->weight;
    for (int32_t k = 0; k < self->channels; k++)
        self->moves[k] = (block_move){.columns.values = {weight, weight, weight, weight}};
    self->has_move = false;
}

static void begin(sweeper *base) {
    dense_sweep *self = (dense_sweep *)base;
    clear_moves(self);
    if (!base->model->fixed_weights) self->of_full.filled = self->of_active.filled = 0;
}

static void sweep_tile(void *argument, int32_t tile, int32_t worker) {
    (void)worker;
    const dense_sweep *self = argument;
    const quadratic *model = self->base.model;
    for (int32_t k = 0; k < self->channels; k++) {
        const int64_t first = k * self->tiling.end;
        lazy_residual residual = {model->residual + first, model->weight, self->movement + first};
        self->kernels->sweep(&residual, self->has_move ? &self->moves[k] : NULL, &self->next,
                             self->measuring && k == 0, tile_start(self->tiling, tile + self->upwards),
                             tile_start(self->tiling, tile + !self->upwards),
                             &self->tiles[tile * self->channels + k].sums);
    }
}

static void memorise(const dense_sweep *self, block_memo *memo, const double *scale) {
    block_sums sums = self->tiles[0].sums;
    for (int32_t tile = 1; tile < self->tiling.count; tile++) {
        const block_sums *part = &self->tiles[tile * self->channels].sums;
        for (int at = 0; at < BLOCK; at++) sums.total[at] += part->total[at];
        for (int at = 0; at < BLOCK * (BLOCK + 1) / 2; at++) sums.cross[at] += part->cross[at];
    }
    for (int a = 0, at = 0; a < BLOCK; a++) {
        memo->total[a] = sums.total[a] * scale[a];
        for (int b = 0; b <= a; b++, at++) memo->cross[at] = sums.cross[at] * scale[a] * scale[b];
    }
}

/* `values` is channels by BLOCK. Each holds a gradient until its turn, and then a step. */
ALWAYS_INLINE void update_block(dense_sweep *self, const int32_t channels, const block_memo *memo,
                                const double *scale, int count, double *restrict values) {
    quadratic *model = self->base.model;
    coordinates *coords = model->coords;
    for (int32_t k = 0; k < channels; k++) {
        for (int a = 0; a < BLOCK; a++) values[k * BLOCK + a] = self->tiles[k].sums.gradient[a];
        for (int32_t tile = 1; tile < self->tiling.count; tile++)
            for (int a = 0; a < BLOCK; a++)
                values[k * BLOCK + a] += self->tiles[tile * channels + k].sums.gradient[a];
        self->moves[k].shift = 0;
    }
    bool has_moved[BLOCK];
    int mover = 0;
    UNROLLED for (int a = 0; a < BLOCK; a++) {
        const double *cross = memo->cross + a * (a + 1) / 2;
        if (coords->follow_weights && a < count) coords->curvature[memo->columns[a]] = cross[a];
        for (int32_t k = 0; k < channels; k++) {
            double gradient = values[k * BLOCK + a] * scale[a];
            for (int b = 0; b < a; b++) gradient -= cross[b] * values[k * BLOCK + b];
            coords->gradient[k] = gradient;
        }
        if (model->rounding && a < count)
            coords->gradient[0] = corrected(model->rounding, coords, memo->columns[a], coords->gradient[0]);
        const bool moved = a < count && coordinates_update(coords, channels, memo->columns[a]);
        for (int32_t k = 0; k < channels; k++) {
            const double step = values[k * BLOCK + a] = moved ? coords->step[k] : 0;
            self->moves[k].step[a] = step * scale[a];
            model->residual_sum[k] -= step * memo->total[a];
        }
        if (moved) mover = a;
        has_moved[a] = moved;
    }
    /* A column that does not move is replaced by one that is being read anyway. */
    self->has_move = has_moved[mover];
    block *columns = &self->moves[0].columns;
    *columns = self->next;
    UNROLLED for (int a = 0; a < BLOCK; a++) {
        columns->values[a] = self->next.values[has_moved[a] ? a : mover];
        columns->element[a] = self->next.element[has_moved[a] ? a : mover];
    }
    for (int32_t k = 1; k < channels; k++) self->moves[k].columns = *columns;
}

/* Each reading starts where the last ended, among rows that are still in the cache. */
static void read_rows(dense_sweep *self, context *ctx, double cost) {
    self->upwards = !self->upwards;
    if (self->tiling.count > 1) {
        (self->upwards ? pin_tasks_in_reverse : pin_tasks)(ctx, sweep_tile, self, self->tiling.count,
                                                           cost);
    } else {
        sweep_tile(self, 0, 0);
        checkpoint(ctx, cost);
    }
}

static void pass(sweeper *base, index_list list, bool full) {
    dense_sweep *self = (dense_sweep *)base;
    design_user *user = base->model->user;
    const enp_design *design = user->design;
    memo_list *known = full ? &self->of_full : &self->of_active;
    if (full) dense_cache_columns(user, list);
    if (full && user->rounds) rounding_correct_gradients(base->model->rounding, list, base->model->residual);
    for (int32_t first = 0, number = 0; first < list.count; first += BLOCK, number++) {
        const int count = MIN(BLOCK, list.count - first);
        block_memo *memo = &known->memos[number];
        bool is_new = number >= known->filled;
        double scale[BLOCK], values[BLOCK];
        for (int a = 0; a < BLOCK; a++) {
            const int32_t j = list.items[first + (a < count ? a : 0)];
            is_new = is_new || memo->columns[a] != j;
            memo->columns[a] = j;
            scale[a] = place_column(design, layer_of(user), j, a, &self->next);
        }
        self->measuring = is_new;
        read_rows(self, user->ctx, BLOCK * self->channels * design->column_cost);
        if (is_new) memorise(self, memo, scale);
        known->filled = MAX(known->filled, number + 1);
        if (self->channels == 1) update_block(self, 1, memo, scale, count, values);
        else update_block(self, self->channels, memo, scale, count, self->group_values);
    }
}

static void move_intercept(sweeper *base, double step) {
    dense_sweep *self = (dense_sweep *)base;
    self->moves[0].shift += step;
    self->has_move = true;
}

static void settle_tile(void *argument, int32_t tile, int32_t worker) {
    (void)worker;
    const dense_sweep *self = argument;
    const quadratic *model = self->base.model;
    const int64_t top = tile_start(self->tiling, tile), bottom = tile_start(self->tiling, tile + 1);
    for (int32_t k = 0; k < self->channels; k++) {
        const int64_t first = k * self->tiling.end;
        if (self->has_move) self->kernels->move(&self->moves[k], self->movement + first, top, bottom);
        self->kernels->settle(self->movement + first + top, model->weight + top, bottom - top,
                              model->residual + first + top,
                              model->eta ? model->eta + first + top : NULL);
    }
}

static void settle(sweeper *base) {
    dense_sweep *self = (dense_sweep *)base;
    design_user *user = base->model->user;
    pin_tasks(user->ctx, settle_tile, self, self->tiling.count,
              BLOCK * self->channels * user->design->column_cost);
    clear_moves(self);
}

sweeper *dense_sweeper(quadratic *model) {
    context *ctx = model->user->ctx;
    const enp_design *design = model->user->design;
    const int32_t channels = model->coords->channels;
    const row_tiling tiling = dense_row_tiling(design);
    const int64_t blocks = divide_up(model->eligible.count, BLOCK);
    dense_sweep *self = NEW(ctx, dense_sweep, 1);
    *self = (dense_sweep){
        .base = {model, begin, pass, move_intercept, settle},
        .kernels = ctx->kernels,
        .channels = channels,
        .tiling = tiling,
        .movement = NEW(ctx, double, channels * design->stride),
        .moves = NEW(ctx, block_move, channels),
        .tiles = NEW(ctx, tile_sums, (int64_t)tiling.count * channels),
        .group_values = UNCLEARED(ctx, double, (int64_t)BLOCK * channels),
        .of_full.memos = UNCLEARED(ctx, block_memo, blocks),
        .of_active.memos = UNCLEARED(ctx, block_memo, blocks),
    };
    return &self->base;
}
