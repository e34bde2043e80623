/* Holds every kernel set that this processor has against plain loops, and fits a known answer
 * with each. It needs no Python, so it also runs under an emulator. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/kernels.h"

enum { N = 208, WIDTH = 21, PADDED_WIDTH = 24, ROWS = 7 };

static enp_stream stream;
static const kernel_table *kernels;
static int checks, failures;
static double a[N], b[N], w[N], out[N], columns[BLOCK][N];

static void expect_near(const char *name, double got, double wanted, double tolerance) {
    checks++;
    if (fabs(got - wanted) <= tolerance) return;
    if (failures++ < 20) printf("%s: %.17g, but wanted %.17g\n", name, got, wanted);
}

static void expect(const char *name, double got, double wanted) {
    expect_near(name, got, wanted, 1e-13 * (1 + fabs(wanted)));
}

static void draw_inputs(void) {
    enp_stream_seed(&stream, 7, false);
    enp_draw_normal(&stream, N, a);
    enp_draw_normal(&stream, N, b);
    enp_draw_uniform(&stream, N, w);
    for (int k = 0; k < BLOCK; k++) enp_draw_normal(&stream, N, columns[k]);
}

static void check_columns(bool upwards) {
    const block next = {{columns[0], columns[1], columns[2], columns[3]}, {0.1, -0.2, 0.3, 0}, {0}};
    const block_move move = {next, {0.5, -1, 0, 2}, 0.25};
    double moved[N], products[BLOCK];
    block_sums sums;
    memcpy(out, b, sizeof b);
    memcpy(moved, b, sizeof b);
    kernels->sweep(&(lazy_residual){a, w, out}, &move, &next, EVERYTHING, upwards ? N : 8, upwards ? 8 : N,
                   &sums);
    kernels->move(&move, moved, 8, N);
    kernels->products(&next, a, N, products);
    for (int i = 0; i < N; i++) {
        double change = move.shift;
        for (int k = 0; k < BLOCK; k++) change += move.step[k] * (columns[k][i] - next.centre[k]);
        expect("sweep movement", out[i], b[i] + (i >= 8) * change);
        expect("move", moved[i], out[i]);
    }
    for (int k = 0, at = 0; k < BLOCK; k++) {
        double gradient = 0, total = 0, product = 0;
        for (int i = 0; i < N; i++) {
            double z = columns[k][i] - next.centre[k];
            product += z * a[i];
            gradient += (i >= 8) * z * (a[i] - w[i] * out[i]);
            total += (i >= 8) * z * w[i];
        }
        expect("products", products[k], product);
        expect("sweep gradient", sums.gradient[k], gradient);
        expect("sweep total", sums.total[k], total);
        for (int l = 0; l <= k; l++, at++) {
            double cross = 0;
            for (int i = 8; i < N; i++)
                cross += w[i] * (columns[k][i] - next.centre[k]) * (columns[l][i] - next.centre[l]);
            expect("sweep cross", sums.cross[at], cross);
        }
    }
}

static double centred(const block *of, int k, int row) {
    return entry_as(of->element[k], of->values[k], row) - of->centre[k];
}

static void check_cross_blocks(void) {
    const block blocks[] = {{{columns[0], columns[1], columns[2], columns[3]}, {0.1, -0.2, 0.3, 0}, {0}},
                            {{a, b, w, columns[1]}, {1, 2, 3, 4}, {0}}};
    static double packed[2 * BLOCK * N], weighted[BLOCK * N];
    double cross[4 * BLOCK * BLOCK] = {0}, gradient[2 * BLOCK] = {0}, total[2 * BLOCK] = {0};
    const cross_band band = {w, a, 8, N - 8, packed, weighted, cross, gradient, total, 2 * BLOCK};
    for (int at = 0; at < 2; at++) kernels->cross_block(&band, &blocks[at], at, blocks[0].values);
    for (int k = 0; k < 2 * BLOCK; k++) {
        for (int l = k; l < 2 * BLOCK; l++) {
            double wanted[3] = {0};
            for (int i = 8; i < N; i++) {
                const block *left = &blocks[k / BLOCK], *right = &blocks[l / BLOCK];
                const double z = centred(left, k % BLOCK, i);
                wanted[0] += z * w[i] * centred(right, l % BLOCK, i);
                wanted[1] += z * a[i], wanted[2] += z * w[i];
            }
            expect("cross block", cross[k * 2 * BLOCK + l], wanted[0]);
            expect("cross block gradient", gradient[k], wanted[1]);
            expect("cross block total", total[k], wanted[2]);
        }
    }
}

static void check_picked_rows(void) {
    const int32_t rows[] = {SPARSE_BAND_ROWS, SPARSE_BAND_ROWS + 1, SPARSE_BAND_ROWS + 3, INT32_MAX};
    double out[PADDING];
    expect("rows picked", (double)kernels->pick_rows(a, rows, b, 4, 2 * SPARSE_BAND_ROWS, out), 3);
    for (int k = 0; k < PADDING; k++)
        expect("picked sum", out[k], b[0] * a[k] + b[1] * a[PADDING + k] + b[2] * a[3 * PADDING + k]);
}

static void check_rounding(void) {
    const double *rows[ROW_GROUP];
    double scale[WIDTH];
    int16_t rounded[WIDTH * ROW_GROUP];
    for (int i = 0; i < ROW_GROUP; i++) rows[i] = a + i * WIDTH;
    for (int j = 0; j < WIDTH; j++) scale[j] = 4000 * w[j];
    kernels->round(&(row_tile){rows, rows, ROW_GROUP, WIDTH, b}, scale, rounded, ROW_GROUP);
    for (int j = 0; j < WIDTH; j++)
        for (int i = 0; i < ROW_GROUP; i++)
            expect("round", rounded[j * ROW_GROUP + i], round((rows[i][j] - b[j]) * scale[j]));
}

static void check_coarse_products(void) {
    static int16_t matrix[6 * N];
    const int32_t listed[] = {5, 0, 3, 2, 1};
    float vector[N];
    for (int at = 0; at < 6 * N; at++) matrix[at] = (int16_t)(at * 7919 % 65535 - 32767);
    for (int i = 0; i < N; i++) vector[i] = (float)a[i];
    kernels->coarse_products(matrix, N, listed, 5, vector, out);
    for (int at = 0; at < 5; at++) {
        double wanted = 0;
        for (int i = 0; i < N; i++) wanted += matrix[listed[at] * N + i] * (double)vector[i];
        expect_near("coarse products", out[at], wanted, 1);
    }
}

static void check_narrow_rows(enp_element element) {
    static union { double f64[N]; float f32[N]; int32_t i32[N]; int16_t i16[N]; int8_t i8[N]; } stored;
    const void *rows[2 * ROW_GROUP];
    double sums[WIDTH] = {0};
    for (int i = 0; i < N; i++) {
        if (element == ENP_FLOAT64) stored.f64[i] = a[i];
        else if (element == ENP_FLOAT32) stored.f32[i] = (float)a[i];
        else if (element == ENP_INT32) stored.i32[i] = (int32_t)(4e8 * a[i]);
        else if (element == ENP_INT16) stored.i16[i] = (int16_t)(6e3 * a[i]);
        else stored.i8[i] = (int8_t)(25 * a[i]);
    }
    for (int i = 0; i < 2 * ROW_GROUP; i++) rows[i] = advanced(element, &stored, i % ROW_GROUP * WIDTH);
    kernels->widen_row(element, rows[1], rows[2], WIDTH, out);
    kernels->row_products(element, rows, w, b, WIDTH, sums);
    for (int j = 0; j < WIDTH; j++) {
        double wanted = 0;
        for (int i = 0; i < ROW_GROUP; i++) wanted += w[i] * (entry_as(element, rows[i], j) - b[j]);
        expect_near("widened row", out[j], entry_as(element, rows[1], j), 0);
        expect("row products", sums[j], wanted);
    }
}

static void check_rows(void) {
    const double *rows[ROWS], *centre = b, *scale = w, *weights = columns[0];
    for (int i = 0; i < ROWS; i++) rows[i] = a + i * WIDTH;
    const row_tile tile = {rows, rows, ROWS, WIDTH, centre};
    double sums[2 * PADDED_WIDTH] = {0}, squares[PADDED_WIDTH] = {0}, reach[PADDED_WIDTH] = {0};
    kernels->moments(&tile, weights, 2, PADDED_WIDTH, sums, squares, reach);

    const int panel = kernels->panel_width, size = ROWS * panel;
    double packed[ROWS * PADDED_WIDTH], cross[PADDED_WIDTH * PADDED_WIDTH] = {0};
    kernels->pack(&tile, scale, weights, panel, size, packed);
    for (int left = 0; left * panel < WIDTH; left += kernels->panel_group)
        for (int right = 0; right * panel < WIDTH; right++)
            kernels->multiply(packed + left * size, kernels->panel_group, packed + right * size, ROWS,
                              cross + right * panel * PADDED_WIDTH + left * panel, PADDED_WIDTH);
    for (int j = 0; j < WIDTH; j++) {
        double first = 0, second = 0, square = 0, furthest = 0;
        for (int i = 0; i < ROWS; i++) {
            double d = rows[i][j] - centre[j];
            first += weights[i] * d, second += weights[ROWS + i] * d, square += weights[i] * d * d;
            furthest = fmax(furthest, fabs(d));
        }
        expect("moments sum", sums[j], first);
        expect("moments second sum", sums[PADDED_WIDTH + j], second);
        expect("moments square", squares[j], square);
        expect("moments reach", reach[j], furthest);
        for (int k = 0; k < WIDTH; k++) {
            double wanted = 0;
            for (int i = 0; i < ROWS; i++)
                wanted += weights[i] * weights[i] * (rows[i][j] - centre[j]) * scale[j] *
                          (rows[i][k] - centre[k]) * scale[k];
            expect("pack and multiply", cross[k * PADDED_WIDTH + j], wanted);
        }
    }
}

static void check_elementwise(void) {
    double sum = 0, dot = 0, wanted[3] = {0}, dots[3], residual[N], eta[N];
    int32_t listed[N + PADDING], count = 0;
    const int32_t selected = kernels->select(a, w, 0.7, N, listed);
    for (int i = 0; i < N; i++) {
        sum += a[i], dot += a[i] * b[i];
        wanted[0] += w[i] * a[i] * a[i], wanted[1] += w[i] * a[i] * b[i];
        wanted[2] += w[i] * b[i] * b[i];
        if (a[i] > 0.7 * w[i]) expect("select", listed[count++], i);
    }
    expect("select count", selected, count);
    expect("sum", kernels->sum(a, N), sum);
    expect("dot", kernels->dot(a, b, N), dot);
    kernels->weighted_dots(a, b, w, N, dots);
    for (int k = 0; k < 3; k++) expect("weighted dots", dots[k], wanted[k]);
    kernels->combine(2, a, -3, b, N, out);
    kernels->product(a, b, N, residual);
    memcpy(eta, w, sizeof w);
    kernels->settle(out, w, N, residual, eta);
    for (int i = 0; i < N; i++) {
        expect("settled residual", residual[i], a[i] * b[i] - w[i] * (2 * a[i] - 3 * b[i]));
        expect("settled eta", eta[i], w[i] + 2 * a[i] - 3 * b[i]);
        expect("settled movement", out[i], 0);
    }
}

static void check_exp_and_log(void) {
    double x[N], one[PADDING] = {1};
    for (double spread = 1e-3; spread < 2000; spread *= 3) {
        for (int i = 0; i < N; i++) x[i] = a[i] * spread;
        kernels->exp(x, 708, N, out);
        for (int i = 0; i < N; i++)
            expect_near("exp", out[i] / exp(fmax(-708, fmin(708, x[i]))), 1, 4.5e-16);
        for (int i = 0; i + PADDING <= N; i++)
            expect_near("log", kernels->log_sum(one, out + i, 0, INFINITY, 0, 1, PADDING),
                        log(out[i]), 6e-16 * fabs(log(out[i])));
    }
    double wanted = 0;
    for (int i = 0; i < N; i++) wanted += a[i] * log(1 - fmax(0.1, fmin(0.9, w[i])));
    expect("log sum", kernels->log_sum(a, w, 0.1, 0.9, 1, -1, N), wanted);
}

static void check_probabilities(void) {
    double v[N], r[N], part[N], whole[N], total = 0;
    kernels->logistic(a, 1.5, N, out);
    const double weight_sum = kernels->bernoulli(out, b, w, N, v, r);
    for (int i = 0; i < N; i++) {
        expect("logistic", out[i], a[i] < -1.5 ? 0 : a[i] > 1.5 ? 1 : 1 / (1 + exp(-a[i])));
        expect("bernoulli weight", v[i], w[i] * out[i] * (1 - out[i]));
        expect("bernoulli score", r[i], w[i] * (b[i] - out[i]));
        total += v[i], part[i] = 1, whole[i] = 3, r[i] = exp(2 * a[i]);
    }
    expect("bernoulli sum", weight_sum, total);
    kernels->replace_part(r, 0.1, N, part, whole);
    kernels->share(part, whole, 0.2, 0.8, N, out);
    for (int i = 0; i < N; i++) {
        const double held = fmax(0.2, fmin(20, r[i])), share = held / (2 + held);
        expect("replaced part", part[i], held);
        expect("share", out[i], share < 0.2 ? 0 : share > 0.8 ? 1 : share);
    }
}

/* The seventh point of the enpath example, as R's glmnet prints it. */
static void check_known_answer(enp_kernel_set set) {
    static double x[1000], y[200];
    enp_stream_seed(&stream, 1, false);
    enp_draw_normal(&stream, 1000, x);
    enp_draw_normal(&stream, 200, y);
    for (int i = 0; i < 200; i++) y[i] += x[i] - 0.5 * x[200 + i];
    const enp_runtime runtime = {.threads = 2, .kernels = set};
    const enp_data data = {.x = {200, 5, x, 1, .column_stride = 200}, .centring = ENP_CENTRED,
                           .standardize = true, .target_count = 1, .targets = y};
    const enp_problem problem = {.family = ENP_GAUSSIAN, .channels = 1, .intercept = true};
    const enp_settings settings = {.alpha = 1, .nlambda = 7, .lambda_step = pow(1e-4, 1.0 / 19),
                                   .thresh = 1e-7, .devmax = 1, .big = 9.9e35, .maxit = 1000,
                                   .dfmax = 6, .pmax = 5, .mnlam = 5, .covariance = true};
    enp_design *design;
    enp_path path;
    if (enp_design_open(&data, &runtime, &design) != ENP_OK ||
        enp_fit(design, &problem, &settings, &runtime, &path) != ENP_OK || path.points != 7 ||
        path.used != 3)
        exit(2);
    const double wanted[] = {0.8700394, -0.4704137, -0.0208658};
    expect_near("lambda", path.lambda[6], 0.04707722, 5e-9);
    for (int at = 0; at < 3; at++) expect_near("beta", path.coefficients[18 + at], wanted[at], 5e-8);
    enp_release(&runtime.allocator, path.lambda);
    enp_design_close(design);
}

int main(void) {
    const char *names[] = {"scalar", "portable", "avx2", "avx512"};
    for (enp_kernel_set set = ENP_SCALAR; set <= ENP_AVX512; set++) {
        if (!(kernels = kernels_for(set))) continue;
        draw_inputs();
        check_columns(false);
        check_columns(true);
        check_cross_blocks();
        check_picked_rows();
        check_rounding();
        check_coarse_products();
        check_rows();
        for (int element = ENP_FLOAT64; element <= ENP_UINT8; element++) check_narrow_rows(element);
        check_elementwise();
        check_exp_and_log();
        check_probabilities();
        check_known_answer(set);
        printf("%s: %d checks so far, %d wrong\n", names[set], checks, failures);
    }
    return failures > 0;
}
