/* Weighted cross products, taken down the columns. */

/* Columns of an earlier block that are taken at once: as many as the registers hold. */
enum { ACROSS = LANES == 8 ? BLOCK : BLOCK / 2 };

INLINE void add_four(double *to, const vec *sums) {
    double totals[BLOCK];
    sum_lanes_of_four(sums[0], sums[1], sums[2], sums[3], totals);
    EACH_COLUMN(k) to[k] += totals[k];
}

/* Interleaves the block's columns, plain and weighted. */
INLINE void pack_block(const int element, const cross_band *band, const block *columns, int32_t number) {
    const loaded_block loaded = load_block(element, columns);
    double *plain = band->packed + number * BLOCK * band->rows, *weighted = band->weighted;
    vec gradient[BLOCK], total[BLOCK];
    EACH_COLUMN(k) gradient[k] = total[k] = splat(0);
    for (int64_t row = band->begin; row < band->begin + band->rows; row += LANES) {
        const vec v = load(band->weight + row), r = load(band->residual + row);
        EACH_COLUMN(k) {
            const vec z = centred(&loaded, k, row), vz = mul(v, z);
            gradient[k] = mul_add(z, r, gradient[k]);
            total[k] = add(total[k], vz);
            store(plain + k * LANES, z);
            store(weighted + k * LANES, vz);
        }
        plain += BLOCK * LANES, weighted += BLOCK * LANES;
    }
    add_four(band->gradient + number * BLOCK, gradient);
    add_four(band->total + number * BLOCK, total);
}

KERNEL void cross_block(const cross_band *band, const block *columns, int32_t number,
                        const void *const *ahead) {
    BY_BLOCKS(columns, columns, pack_block, band, columns, number)
    const int64_t bytes = element_bytes((enp_element)columns->element[0]);
    for (int32_t first = 0; first < (number + 1) * BLOCK; first += ACROSS) {
        const double *earlier =
            band->packed + first / BLOCK * BLOCK * band->rows + first % BLOCK * LANES;
        const double *weighted = band->weighted;
        const char *wanted = ahead[first / ACROSS % BLOCK];
        vec sums[ACROSS][BLOCK];
        UNROLLED for (int a = 0; a < ACROSS; a++) EACH_COLUMN(k) sums[a][k] = splat(0);
        for (int64_t row = 0; row < band->rows; row += LANES) {
            PREFETCH_FAR(wanted + row * bytes);
            vec own[BLOCK];
            EACH_COLUMN(k) own[k] = load(weighted + k * LANES);
            UNROLLED for (int a = 0; a < ACROSS; a++) {
                const vec z = load(earlier + a * LANES);
                EACH_COLUMN(k) sums[a][k] = mul_add(z, own[k], sums[a][k]);
            }
            earlier += BLOCK * LANES, weighted += BLOCK * LANES;
        }
        UNROLLED for (int a = 0; a < ACROSS; a++)
            add_four(band->cross + (first + a) * band->stride + number * BLOCK, sums[a]);
    }
}
