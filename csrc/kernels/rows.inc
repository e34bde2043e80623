/* Kernels that run along the rows of a matrix, for its moments and its Gram matrix. */

/* As many accumulators as the registers hold. */
enum { PANEL = LANES == 8 ? 8 : 4, PANEL_GROUP = LANES >= 4 ? 3 : 1, PER_PANEL = PANEL / LANES };

INLINE void widen_row_as(const enp_element element, const void *row, const void *ahead, int32_t width,
                         double *out) {
    int32_t j = 0;
    for (int64_t at = 0; at < width * element_bytes(element); at += CACHE_LINE)
        PREFETCH_FAR((const char *)ahead + at);
    for (; j + LANES <= width; j += LANES) store(out + j, load_as(element, row, j));
    for (; j < width; j++) out[j] = entry_as(element, row, j);
}

KERNEL void widen_row(enp_element element, const void *row, const void *ahead, int32_t width,
                      double *out) {
    BY_ELEMENT(element, widen_row_as, row, ahead, width, out)
}

INLINE void row_products_as(const enp_element element, const void *const *rows, const double *weights,
                            const double *centre, int32_t width, double *restrict sums) {
    const int32_t line = (int32_t)(CACHE_LINE / element_bytes(element));
    vec weight[ROW_GROUP];
    UNROLLED for (int i = 0; i < ROW_GROUP; i++) weight[i] = splat(weights[i]);
    int32_t j = 0;
    for (; j + LANES <= width; j += LANES) {
        const vec middle = load(centre + j);
        vec halves[2] = {load(sums + j), splat(0)};
        UNROLLED for (int i = 0; i < ROW_GROUP; i++) {
            if (j % line == 0) PREFETCH_FAR(advanced(element, rows[ROW_GROUP + i], j));
            halves[i % 2] = mul_add(weight[i], sub(load_as(element, rows[i], j), middle), halves[i % 2]);
        }
        store(sums + j, add(halves[0], halves[1]));
    }
    for (; j < width; j++)
        for (int i = 0; i < ROW_GROUP; i++)
            sums[j] += weights[i] * (entry_as(element, rows[i], j) - centre[j]);
}

KERNEL void row_products(enp_element element, const void *const *rows, const double *weights,
                         const double *centre, int32_t width, double *sums) {
    BY_ELEMENT(element, row_products_as, rows, weights, centre, width, sums)
}

KERNEL void moments(const row_tile *tile, const double *weights, int32_t sets, int64_t set_stride,
                    double *sums, double *squares, double *reach) {
    const int32_t count = tile->count;
    for (int32_t j = 0; j < tile->width; j += LANES) {
        const int32_t left = tile->width - j;
        const vec centre = load_part(tile->centre + j, left);
        vec sum = splat(0), square = splat(0), furthest = load(reach + j);
        for (int32_t i = 0; i < count; i++) {
            PREFETCH_FAR(tile->ahead[i] + j);
            vec d = sub(load_part(tile->rows[i] + j, left), centre);
            vec weighted = mul(d, splat(weights[i]));
            sum = add(sum, weighted);
            square = mul_add(weighted, d, square);
            furthest = larger(furthest, magnitude(d));
        }
        store(sums + j, add(load(sums + j), sum));
        store(squares + j, add(load(squares + j), square));
        store(reach + j, furthest);
        for (int32_t set = 1; set < sets; set++) {
            sum = splat(0);
            for (int32_t i = 0; i < count; i++) {
                vec d = sub(load_part(tile->rows[i] + j, left), centre);
                sum = mul_add(d, splat(weights[set * count + i]), sum);
            }
            double *to = sums + set * set_stride + j;
            store(to, add(load(to), sum));
        }
    }
}

/* Four rows share a lane, so that few stores are needed to turn rows into columns. */
KERNEL void round_rows(const row_tile *tile, const double *scale, int16_t *out, int64_t stride) {
    const union { uint64_t word; uint16_t part[4]; } shifts = {0x0030002000100000};
    for (int32_t j = 0; j < tile->width; j += LANES) {
        const int32_t left = tile->width - j;
        const vec centre = load_part(tile->centre + j, left), by = load_part(scale + j, left);
        double words[ROW_GROUP / 4][LANES];
        UNROLLED for (int four = 0; four < ROW_GROUP / 4; four++) {
            bits word = splat_bits(0);
            UNROLLED for (int i = 4 * four; i < 4 * four + 4; i++) {
                PREFETCH_FAR(tile->ahead[i] + j);
                vec d = sub(load_part(tile->rows[i] + j, left), centre);
                bits rounded = and_bits(to_bits(mul_add(d, by, splat(ROUNDER))), splat_bits(0xffff));
                word = or_bits(word, shift_left(rounded, shifts.part[i % 4]));
            }
            memcpy(words[four], &word, sizeof word);
        }
        for (int32_t lane = 0; lane < LANES && lane < left; lane++)
            UNROLLED for (int four = 0; four < ROW_GROUP / 4; four++)
                memcpy(out + (j + lane) * stride + 4 * four, &words[four][lane], sizeof(double));
    }
}

KERNEL void pack(const row_tile *tile, const double *scale, const double *row_scale, int32_t panel,
                 int64_t panel_stride, double *out) {
    int32_t within = 0;
    for (int32_t j = 0; j < tile->width || within % PANEL; j += LANES) {
        const int32_t left = j < tile->width ? tile->width - j : 0, from = left ? j : 0;
        const vec centre = load_part(tile->centre + from, left), by = load_part(scale + from, left);
        for (int32_t i = 0; i < tile->count; i++) {
            PREFETCH_FAR(tile->ahead[i] + from);
            vec z = mul(sub(load_part(tile->rows[i] + from, left), centre), by);
            store(out + (int64_t)i * panel + within, mul(z, splat(row_scale[i])));
        }
        within += LANES;
        if (within == panel) within = 0, out += panel_stride;
    }
}

INLINE void multiply_as(const int panels, const double *left, const double *right, int32_t rows,
                        double *out, int64_t stride) {
    const int vectors = panels * PER_PANEL;
    const int64_t panel_stride = (int64_t)rows * PANEL;
    vec sums[PANEL][PANEL_GROUP * PER_PANEL];
    UNROLLED for (int b = 0; b < PANEL; b++) {
        UNROLLED for (int a = 0; a < vectors; a++) {
            sums[b][a] = splat(0);
            PREFETCH(out + b * stride + a * LANES);
        }
    }
    for (int32_t i = 0; i < rows; i++, left += PANEL, right += PANEL) {
        vec column[PANEL_GROUP * PER_PANEL];
        UNROLLED for (int a = 0; a < vectors; a++)
            column[a] = load(left + a / PER_PANEL * panel_stride + a % PER_PANEL * LANES);
        UNROLLED for (int b = 0; b < PANEL; b++) {
            vec value = splat(right[b]);
            UNROLLED for (int a = 0; a < vectors; a++)
                sums[b][a] = mul_add(column[a], value, sums[b][a]);
        }
    }
    UNROLLED for (int b = 0; b < PANEL; b++) {
        UNROLLED for (int a = 0; a < vectors; a++) {
            double *to = out + b * stride + a * LANES;
            store(to, add(load(to), sums[b][a]));
        }
    }
}

KERNEL void multiply(const double *left, int32_t panels, const double *right, int32_t rows,
                     double *out, int64_t stride) {
    if (panels == PANEL_GROUP) multiply_as(PANEL_GROUP, left, right, rows, out, stride);
    else if (PANEL_GROUP > 2 && panels == 2) multiply_as(2, left, right, rows, out, stride);
    else multiply_as(1, left, right, rows, out, stride);
}

KERNEL int64_t pick_rows(const double *band, const int32_t *rows, const double *values, int64_t count,
                         int64_t bottom, double *out) {
    vec sums[PADDING / LANES], others[PADDING / LANES]; /* used in turn, so that neither waits */
    UNROLLED for (int k = 0; k < PADDING / LANES; k++) sums[k] = others[k] = splat(0);
    int64_t at = 0;
    for (; at < count && rows[at] < bottom; at++) {
        const double *row = band + place_in_band(rows[at]);
        UNROLLED for (int k = 0; k < PADDING / LANES; k++) {
            const vec added = mul_add(splat(values[at]), load(row + k * LANES), others[k]);
            others[k] = sums[k];
            sums[k] = added;
        }
    }
    UNROLLED for (int k = 0; k < PADDING / LANES; k++) store(out + k * LANES, add(sums[k], others[k]));
    return at;
}
