/* One set of kernels. The including file defines LANES, TARGET and TABLE. */
#include "kernels/vector.inc"

#include "kernels/columns.inc"
#include "kernels/cross.inc"
#include "kernels/cycles.inc"
#include "kernels/elementwise.inc"
#include "kernels/rows.inc"
#include "kernels/transcendental.inc"

const kernel_table TABLE = {
    .sweep = sweep,
    .move = apply_move,
    .products = products,
    .cross_block = cross_block,
    .cycle = cycle,
    .coarse_products = coarse_products,
    .widen_row = widen_row,
    .row_products = row_products,
    .moments = moments,
    .round = round_rows,
    .pack = pack,
    .multiply = multiply,
    .pick_rows = pick_rows,
    .lanes = LANES,
    .panel_width = PANEL,
    .panel_group = PANEL_GROUP,
    .sum = sum,
    .dot = dot,
    .weighted_dots = weighted_dots,
    .combine = combine,
    .product = product,
    .settle = settle,
    .add_ratio = add_ratio,
    .select = select_above,
    .exp = clipped_exp,
    .log_sum = log_sum,
    .logistic = logistic,
    .share = share,
    .replace_part = replace_part,
    .bernoulli = bernoulli,
};
