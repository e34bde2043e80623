/* Kernels that run down blocks of columns. */

#define EACH_COLUMN(k) UNROLLED for (int k = 0; k < BLOCK; k++)

/* A kernel is compiled for blocks of each one element, and for MIXED, which asks each column.
 * BARE is for a residual without a base. */
enum { MIXED = -1, BARE = -2 };

INLINE bool share_one_element(const block *one, const block *other) {
    uint32_t first, second;
    memcpy(&first, one->element, sizeof first);
    memcpy(&second, other->element, sizeof second);
    return first == second && first == (first & 255) * 0x01010101u;
}

#define BY_BLOCKS(one, other, function, ...)                                                       \
    if (!share_one_element(one, other)) function(MIXED, __VA_ARGS__);                              \
    else BY_ELEMENT((enp_element)(one)->element[0], function, __VA_ARGS__)

typedef struct {
    const void *values[BLOCK];
    vec centre[BLOCK];
    enp_element element[BLOCK];
    bool has_centres;
} loaded_block;

INLINE loaded_block load_block(const int element, const block *columns) {
    loaded_block loaded;
    loaded.has_centres = element != BARE;
    EACH_COLUMN(k) {
        loaded.values[k] = columns->values[k];
        loaded.centre[k] = splat(columns->centre[k]);
        loaded.element[k] = (enp_element)(element == MIXED ? columns->element[k] : element == BARE ? ENP_INT32 : element);
    }
    return loaded;
}

INLINE vec centred(const loaded_block *columns, int k, int64_t row) {
    const vec value = load_as(columns->element[k], columns->values[k], row);
    return columns->has_centres ? sub(value, columns->centre[k]) : value;
}

INLINE void sweep_as(const int element, const bool moving, const bool probing, const measured measuring,
                     const lazy_residual *residual, const block_move *move, const block *next,
                     int64_t begin, int64_t end, block_sums *sums) {
    const double *base = residual->base, *weight = residual->weight;
    double *movement = residual->movement;
    const loaded_block moved = load_block(element, moving ? &move->columns : next);
    const loaded_block probed = load_block(element, probing ? next : &move->columns);
    const vec shift = splat(moving ? move->shift : 0);
    vec step[BLOCK], gradient[BLOCK], total[BLOCK], cross[10];
    EACH_COLUMN(k) {
        step[k] = splat(moving ? move->step[k] : 0);
        gradient[k] = total[k] = splat(0);
    }
    UNROLLED for (int k = 0; k < 10; k++) cross[k] = splat(0);

    const int64_t turn = probing && begin > end ? -LANES : LANES, first = turn < 0 ? turn : 0;
    for (int64_t row = begin + first; row != end + first; row += turn) {
        vec u = load(movement + row);
        if (moving) {
            vec halves[2] = {shift, u}; /* two short chains, which the processor overlaps */
            EACH_COLUMN(k) halves[k % 2] = mul_add(step[k], centred(&moved, k, row), halves[k % 2]);
            u = add(halves[0], halves[1]);
            store(movement + row, u);
        }
        if (!probing) continue;
        vec v = load(weight + row), z[BLOCK];
        const vec r = mul_sub(v, u, element == BARE ? splat(0) : load(base + row));
        EACH_COLUMN(k) {
            z[k] = centred(&probed, k, row);
            gradient[k] = mul_add(z[k], r, gradient[k]);
            if (!measuring) continue;
            vec vz = mul(v, z[k]);
            if (measuring == EVERYTHING) total[k] = add(total[k], vz);
            EACH_COLUMN(l) {
                const int at = k * (k + 1) / 2 + l;
                if (l < k + (measuring == EVERYTHING)) cross[at] = mul_add(vz, z[l], cross[at]);
            }
        }
    }
    if (probing)
        sum_lanes_of_four(gradient[0], gradient[1], gradient[2], gradient[3], sums->gradient);
    if (measuring) {
        sum_lanes_of_four(total[0], total[1], total[2], total[3], sums->total);
        sum_lanes_of_four(cross[0], cross[1], cross[2], cross[3], sums->cross);
        sum_lanes_of_four(cross[4], cross[5], cross[6], cross[7], sums->cross + 4);
        sums->cross[8] = sum_lanes(cross[8]);
        sums->cross[9] = sum_lanes(cross[9]);
    }
}

INLINE void probe_as(const int element, const lazy_residual *residual, const block_move *move,
                     const block *next, measured measure, int64_t begin, int64_t end, block_sums *sums) {
    if (!move && measure) sweep_as(element, false, true, EVERYTHING, residual, move, next, begin, end, sums);
    else if (!move) sweep_as(element, false, true, NOTHING_MORE, residual, move, next, begin, end, sums);
    else if (measure == EVERYTHING) sweep_as(element, true, true, EVERYTHING, residual, move, next, begin, end, sums);
    else if (measure) sweep_as(element, true, true, PAIRS, residual, move, next, begin, end, sums);
    else sweep_as(element, true, true, NOTHING_MORE, residual, move, next, begin, end, sums);
}

KERNEL void sweep(const lazy_residual *residual, const block_move *move, const block *next,
                  measured measure, int64_t begin, int64_t end, block_sums *sums) {
    const block *moved = move ? &move->columns : next;
    if (!residual->base) probe_as(BARE, residual, move, next, measure, begin, end, sums);
    else BY_BLOCKS(next, moved, probe_as, residual, move, next, measure, begin, end, sums)
}

KERNEL void apply_move(const block_move *move, double *vector, int64_t begin, int64_t end) {
    const lazy_residual target = {NULL, NULL, vector};
    const block *moved = &move->columns;
    BY_BLOCKS(moved, moved, sweep_as, true, false, NOTHING_MORE, &target, move, NULL, begin, end, NULL)
}

INLINE void products_as(const int element, const block *columns, const double *vector, int64_t length,
                        double *out) {
    const loaded_block loaded = load_block(element, columns);
    vec sums[BLOCK];
    EACH_COLUMN(k) sums[k] = splat(0);
    for (int64_t row = 0; row < length; row += LANES) {
        vec r = load(vector + row);
        EACH_COLUMN(k) sums[k] = mul_add(centred(&loaded, k, row), r, sums[k]);
    }
    sum_lanes_of_four(sums[0], sums[1], sums[2], sums[3], out);
}

KERNEL void products(const block *columns, const double *vector, int64_t length, double *out) {
    BY_BLOCKS(columns, columns, products_as, columns, vector, length, out)
}

KERNEL void coarse_products(const int16_t *matrix, int64_t length, const int32_t *columns,
                            int32_t count, const float *vector, double *out) {
    for (int32_t first = 0; first < count; first += BLOCK) {
        const int16_t *values[BLOCK], *ahead[BLOCK];
        coarse_vec sums[BLOCK];
        EACH_COLUMN(k) {
            int32_t at = first + k, later = at + 2 * BLOCK;
            values[k] = matrix + length * columns[at < count ? at : first];
            ahead[k] = matrix + length * columns[later < count ? later : first];
            sums[k] = coarse_zero();
        }
        for (int64_t row = 0; row < length; row += COARSE_LANES) {
            const coarse_vec r = coarse_load(vector + row);
            EACH_COLUMN(k) {
                PREFETCH(ahead[k] + row);
                sums[k] = coarse_mul_add(widen(values[k] + row), r, sums[k]);
            }
        }
        double totals[BLOCK];
        sum_lanes_of_four(coarse_to_lanes(sums[0]), coarse_to_lanes(sums[1]),
                          coarse_to_lanes(sums[2]), coarse_to_lanes(sums[3]), totals);
        EACH_COLUMN(k) if (first + k < count) out[first + k] = totals[k];
    }
}
