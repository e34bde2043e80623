/* Passes over dense columns, through the residual.
 *
 * Columns go in blocks. One reading of the rows applies the last block's steps and takes the next
 * block's gradients; the cross products within a block then give each coordinate the gradient that
 * it would have had alone. The change in eta is kept in place of the residual, so eta is free.
 *
 * With rounded columns a reading does less still. The movement starts at -residual / weight, so that
 * it is the only vector besides the weights, and the sums are centred afterwards. */
#include "descent/sweeper.h"
#include "dense/dense.h"
#include "support/team.h"

/* Beyond this, a row's residual over its weight would leave its movement too few digits. */
static const double LARGEST_RATIO = 1e6;

/* Below this, reading a column that did not move costs less than leaving it out. */
enum { LEAST_SPARED_ROWS = 512 };

/* Kept while a block holds the same columns. The last two depend on the weights too. */
typedef struct {
    int32_t columns[BLOCK];
    block view;
    double scale[BLOCK], centre[BLOCK]; /* the centre that a reading leaves in a column */
    double total[BLOCK], cross[BLOCK * (BLOCK + 1) / 2];
} block_memo;

typedef struct {
    block_memo *memos;
    int32_t length, filled; /* of the list that they describe, and the blocks whose sums hold */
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
    double *totals; /* by column: <z, weight>, known after a full pass */
    bool rounds, holds_residual;
    _Alignas(CACHE_LINE) const block *next;
    measured measuring;
    bool has_move, upwards;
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

ALWAYS_INLINE void sweep_rows(const dense_sweep *self, const int32_t channels, int32_t tile) {
    const quadratic *model = self->base.model;
    for (int32_t k = 0; k < channels; k++) {
        const int64_t first = k * self->tiling.end;
        lazy_residual residual = {self->rounds ? NULL : model->residual + first, model->weight,
                                  self->movement + first};
        self->kernels->sweep(&residual, self->has_move ? &self->moves[k] : NULL, self->next,
                             k ? NOTHING_MORE : self->measuring,
                             tile_start(self->tiling, tile + self->upwards),
                             tile_start(self->tiling, tile + !self->upwards),
                             &self->tiles[tile * channels + k].sums);
    }
}

static void sweep_tile(void *argument, int32_t tile, int32_t worker) {
    (void)worker;
    sweep_rows(argument, ((const dense_sweep *)argument)->channels, tile);
}

static void memorise(dense_sweep *self, block_memo *memo) {
    const quadratic *model = self->base.model;
    block_sums *sums = &self->tiles[0].sums;
    for (int32_t tile = 1; tile < self->tiling.count; tile++) {
        const block_sums *part = &self->tiles[tile * self->channels].sums;
        for (int at = 0; at < BLOCK; at++) sums->total[at] += part->total[at];
        for (int at = 0; at < BLOCK * (BLOCK + 1) / 2; at++) sums->cross[at] += part->cross[at];
    }
    const bool is_whole = self->measuring == EVERYTHING, rounds = self->rounds;
    const double weight = model->total_weight, *scale = memo->scale;
    double offset[BLOCK], total[BLOCK];
    UNROLLED for (int a = 0; a < BLOCK; a++) {
        const int32_t j = memo->columns[a];
        offset[a] = memo->centre[a] * scale[a];
        total[a] = is_whole ? sums->total[a] * scale[a] - offset[a] * weight : self->totals[j];
        memo->total[a] = self->totals[j] = total[a];
        UNROLLED for (int b = 0; b < BLOCK; b++) {
            if (b > a) continue;
            double cross = sums->cross[a * (a + 1) / 2 + b] * (scale[a] * scale[b]);
            if (rounds) cross -= offset[a] * (total[b] + offset[b] * weight) + offset[b] * total[a];
            memo->cross[a * (a + 1) / 2 + b] = cross;
            if (b == a && is_whole && model->coords->follow_weights) model->coords->curvature[j] = cross;
        }
    }
}

/* A column that does not move is replaced by one that is being read anyway. */
ALWAYS_INLINE void choose_moved_columns(dense_sweep *self, const int32_t channels, const bool *moved) {
    const block *read = self->next;
    self->has_move = moved[0] | moved[1] | moved[2] | moved[3];
    for (int32_t k = 0; k < channels; k++) self->moves[k].columns = *read;
    if (self->tiling.end < LEAST_SPARED_ROWS) return;
    const int mover = moved[3] ? 3 : moved[2] ? 2 : moved[1];
    for (int32_t k = 0; k < channels; k++) {
        for (int a = 0; a < BLOCK; a++) {
            if (moved[a]) continue;
            self->moves[k].columns.values[a] = read->values[mover];
            self->moves[k].columns.element[a] = read->element[mover];
        }
    }
}

/* `values` is channels by BLOCK. Each holds a gradient until its turn, and then a step. */
ALWAYS_INLINE void update_block(dense_sweep *self, const int32_t channels, const block_memo *memo,
                                int count, double *restrict values) {
    const double *scale = memo->scale, *centre = memo->centre;
    quadratic *model = self->base.model;
    coordinates *coords = model->coords;
    bool moved[BLOCK];
    for (int32_t k = 0; k < channels; k++) {
        for (int a = 0; a < BLOCK; a++) values[k * BLOCK + a] = self->tiles[k].sums.gradient[a];
        for (int32_t tile = 1; tile < self->tiling.count; tile++)
            for (int a = 0; a < BLOCK; a++)
                values[k * BLOCK + a] += self->tiles[tile * channels + k].sums.gradient[a];
        for (int a = 0; a < BLOCK; a++)
            values[k * BLOCK + a] = (values[k * BLOCK + a] - centre[a] * model->residual_sum[k]) * scale[a];
    }
    UNROLLED for (int a = 0; a < BLOCK; a++) {
        const double *cross = memo->cross + a * (a + 1) / 2;
        const int32_t j = memo->columns[a];
        for (int32_t k = 0; k < channels; k++)
            for (int b = 0; b < a; b++) values[k * BLOCK + a] -= cross[b] * values[k * BLOCK + b];
        if (channels == 1) {
            if (self->rounds && a < count) values[a] = corrected(model->rounding, coords, j, values[a]);
            moved[a] = (values[a] = a < count ? coordinate_step(coords, j, values[a]) : 0) != 0;
            continue;
        }
        for (int32_t k = 0; k < channels; k++) coords->gradient[k] = values[k * BLOCK + a];
        moved[a] = a < count && group_step(coords, j);
        for (int32_t k = 0; k < channels; k++) values[k * BLOCK + a] = moved[a] ? coords->step[k] : 0;
    }
    for (int32_t k = 0; k < channels; k++) {
        double shift = 0, taken = 0;
        for (int a = 0; a < BLOCK; a++) {
            const double step = self->moves[k].step[a] = values[k * BLOCK + a] * scale[a];
            shift -= step * centre[a];
            taken += values[k * BLOCK + a] * memo->total[a];
        }
        self->moves[k].shift = shift;
        model->residual_sum[k] -= taken;
    }
    choose_moved_columns(self, channels, moved);
}

static void take_up_residual(dense_sweep *self) {
    const quadratic *model = self->base.model;
    const double largest =
        self->kernels->add_ratio(-1, model->residual, model->weight, self->tiling.end, self->movement);
    if (!(largest <= LARGEST_RATIO)) fail(model->user->ctx, ENP_TOO_COARSE);
    self->holds_residual = true;
}

/* Each reading starts where the last ended, among rows that are still in the cache. */
static void read_rows(dense_sweep *self, context *ctx, double cost) {
    self->upwards = !self->upwards;
    if (self->tiling.count > 1) {
        (self->upwards ? pin_tasks_in_reverse : pin_tasks)(ctx, sweep_tile, self, self->tiling.count,
                                                           cost);
    } else {
        if (self->channels == 1) sweep_rows(self, 1, 0);
        else sweep_tile(self, 0, 0);
        checkpoint(ctx, cost);
    }
}

/* A list only grows, so one of the same length is the same. */
static void describe(dense_sweep *self, memo_list *known, index_list list) {
    design_user *user = self->base.model->user;
    dense_cache_columns(user, list);
    for (int32_t first = 0, number = 0; first < list.count; first += BLOCK, number++) {
        block_memo *memo = &known->memos[number];
        bool is_same = first < known->length;
        for (int a = 0; a < BLOCK; a++) {
            const int32_t j = list.items[first + a < list.count ? first + a : first];
            is_same = is_same && memo->columns[a] == j;
            memo->columns[a] = j;
        }
        if (is_same) continue;
        known->filled = MIN(known->filled, number);
        memo->view = dense_block(user->design, layer_of(user), list, first, memo->scale);
        for (int a = 0; a < BLOCK; a++) {
            memo->centre[a] = self->rounds ? memo->view.centre[a] : 0;
            memo->view.centre[a] -= memo->centre[a];
        }
    }
    known->length = list.count;
}

static void pass(sweeper *base, index_list list, bool full) {
    dense_sweep *self = (dense_sweep *)base;
    const quadratic *model = base->model;
    const double cost = BLOCK * self->channels * model->user->design->column_cost;
    memo_list *known = full ? &self->of_full : &self->of_active;
    const bool has_totals = self->of_full.filled && self->of_full.length == model->full.count;
    const measured wanted = full || !has_totals ? EVERYTHING : PAIRS;
    if (list.count != known->length) describe(self, known, list);
    if (self->rounds && !self->holds_residual) take_up_residual(self);
    if (self->rounds && full) rounding_correct_gradients(model->rounding, list, model->residual);
    for (int32_t first = 0, number = 0; first < list.count; first += BLOCK, number++) {
        const int count = MIN(BLOCK, list.count - first);
        block_memo *memo = &known->memos[number];
        double values[BLOCK];
        self->next = &memo->view;
        self->measuring = number < known->filled ? NOTHING_MORE : wanted;
        read_rows(self, model->user->ctx, cost);
        if (self->measuring) memorise(self, memo);
        if (self->channels == 1) update_block(self, 1, memo, count, values);
        else update_block(self, self->channels, memo, count, self->group_values);
    }
    known->filled = (int32_t)divide_up(list.count, BLOCK);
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
        if (self->holds_residual)
            self->kernels->add_ratio(1, model->residual + top, model->weight + top, bottom - top,
                                     self->movement + top);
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
    self->holds_residual = false;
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
        .totals = UNCLEARED(ctx, double, design->p),
        .rounds = model->user->rounds,
        .of_full.memos = UNCLEARED(ctx, block_memo, blocks),
        .of_active.memos = UNCLEARED(ctx, block_memo, blocks),
    };
    return &self->base;
}
