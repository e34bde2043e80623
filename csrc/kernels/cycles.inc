/* Eight coordinate updates at once, for as long as no coefficient changes its sign. */

enum { GROUP_VECTORS = PADDING / LANES };
#define EACH_PART(v) UNROLLED for (int v = 0; v < GROUP_VECTORS; v++)

/* start - the sum of amounts[k] times the vector at columns + k * stride, in two short chains. */
INLINE vec less_columns(vec start, const vec *amounts, const double *columns, int64_t stride) {
    vec halves[2] = {start, splat(0)};
    UNROLLED for (int k = 0; k < PADDING; k++)
        halves[k % 2] = mul_sub(amounts[k], load(columns + k * stride), halves[k % 2]);
    return add(halves[0], halves[1]);
}

INLINE void splat_each(const vec *parts, vec *each) {
    double values[PADDING];
    EACH_PART(v) store(values + v * LANES, parts[v]);
    UNROLLED for (int k = 0; k < PADDING; k++) each[k] = splat(values[k]);
}

KERNEL int32_t cycle(cycle_state *state, int32_t first) {
    const int64_t width = state->width, stride = state->stride;
    double *gradient = state->gradient;
    vec largest = splat(state->largest_change), gain = splat(0), moved = splat(0);
    for (; first < width; first += PADDING) {
        const cycle_group *group = &state->groups[first / PADDING];
        vec old[GROUP_VECTORS], held[GROUP_VECTORS], step[GROUP_VECTORS], each[PADDING];
        EACH_PART(v) {
            old[v] = load(state->beta + first + v * LANES);
            held[v] = mul_add(load(group->ridge + v * LANES), old[v], load(group->pull + v * LANES));
            step[v] = sub(held[v], load(gradient + first + v * LANES));
        }
        splat_each(step, each);
        EACH_PART(v) step[v] = less_columns(splat(0), each, group->inverse + v * LANES, PADDING);
        splat_each(step, each);

        vec turn[GROUP_VECTORS]; /* each gradient, when its turn came */
        bool holds = true;
        EACH_PART(v) {
            const vec sign = load(group->sign + v * LANES);
            turn[v] = less_columns(load(gradient + first + v * LANES), each, group->earlier + v * LANES,
                                   PADDING);
            const vec room = sub(load(group->room + v * LANES), magnitude(turn[v]));
            const vec margin = if_less(splat(0), mul(sign, sign), mul(sign, add(old[v], step[v])), room);
            holds &= lanes_less(splat(0), margin) == (1u << LANES) - 1;
        }
        if (!holds) break;

        const double *columns = state->matrix + first * stride;
        for (int64_t at = 0, row = first + PADDING; at < width; at += LANES, row += LANES) {
            if (row == width) row = 0; /* the next group's come first, since it is waiting for them */
            store(gradient + row, less_columns(load(gradient + row), each, columns + row, stride));
        }
        EACH_PART(v) {
            const vec bent = mul(load(group->curvature + v * LANES), step[v]);
            store(state->beta + first + v * LANES, add(old[v], step[v]));
            largest = larger(largest, mul(bent, step[v]));
            gain = mul_add(step[v], sub(add(turn[v], turn[v]), bent), gain);
            moved = mul_add(step[v], load(state->totals + first + v * LANES), moved);
        }
    }
    state->largest_change = largest_lane(largest);
    state->gain += sum_lanes(gain);
    state->moved += sum_lanes(moved);
    return first;
}
