/* The core's public interface. This file is also the cffi declaration, so it holds plain
 * declarations only. */
#ifndef ENPATH_H
#define ENPATH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- Status ------------------------------------------------------------------------------- */

typedef enum {
    ENP_OK,
    /* The path is cut short, and the points before the failure are returned. */
    ENP_MAXIT,
    ENP_PMAX,
    ENP_SATURATED,    /* every fitted probability is 0 or 1 */
    ENP_NO_CURVATURE, /* a working weight that must be positive is not */
    ENP_OVERSHOT,     /* the Newton steps of a Cox fit grew without bound */
    ENP_NO_STEP,      /* a custom family diverged */
    /* Nothing is returned. */
    ENP_NO_MEMORY,
    ENP_CANCELLED,    /* a callback asked to stop */
    ENP_OUT_OF_RANGE, /* a column's variance is not a finite, normal number */
    ENP_NO_COLUMNS,
    ENP_UNKNOWN_FAMILY,
    ENP_TOO_COARSE, /* never returned: rounded columns will not do */
    ENP_CONSTANT_RESPONSE,
    ENP_NO_LAMBDA_MAX, /* no penalised column has a gradient */
    ENP_DIVERGED
} enp_status;

/* ---- How a call runs ---------------------------------------------------------------------- */

typedef enum { ENP_SCALAR, ENP_PORTABLE, ENP_AVX2, ENP_AVX512 } enp_kernel_set;

bool enp_kernels_available(enp_kernel_set set);

typedef struct {
    void *(*allocate)(size_t bytes); /* both NULL for malloc and free */
    void (*release)(void *block);
    /* NULL, or the head of a list, at first NULL, on which working memory waits for later calls
     * on the same thread. It must outlive their designs. */
    void **spares;
} enp_allocator;

void enp_release_spares(const enp_allocator *allocator);

typedef struct {
    int32_t threads; /* results do not depend on this */
    enp_kernel_set kernels;
    void *dsyrk, *dgemm; /* single-threaded Fortran BLAS, or NULL to use the kernels */
    /* Called on the calling thread about every 50 ms. Returning true cancels. May be NULL. */
    bool (*poll)(void *handle, int32_t points_done);
    void *handle;
    enp_allocator allocator;
} enp_runtime;

/* ---- The design: x with its weights, centres and scales ----------------------------------- */

typedef enum { ENP_FLOAT64, ENP_FLOAT32, ENP_INT32, ENP_INT16, ENP_INT8, ENP_UINT8 } enp_element;

typedef struct {
    const void *values;
    int64_t stride; /* in entries */
    enp_element element;
} enp_column;

/* Borrowed, and never written, for as long as a design made from it is open. */
typedef struct {
    int32_t rows, columns;
    const void *values;
    int64_t row_stride, column_stride; /* dense: in entries */
    const int64_t *column_starts;      /* sparse: columns + 1 of them; NULL if dense */
    const int32_t *row_indices;        /* sparse: increasing within a column */
    enp_element element;               /* sparse: always float64 */
    const enp_column *apart;           /* dense: each column, if they are not in one array; or NULL */
} enp_matrix;

typedef enum {
    ENP_UNCENTRED,
    ENP_CENTRED,
    ENP_CENTRED_ONCE /* a subset keeps the centres of the whole */
} enp_centring;

typedef struct enp_summary enp_summary;

typedef struct {
    enp_matrix x;
    const double *weights; /* rows, non-negative, borrowed; NULL for equal weights */
    enp_centring centring;
    bool standardize;
    bool drop_weightless; /* treat rows of weight 0 as absent */
    bool keep_constant;   /* a constant column that is not centred or scaled stays usable */
    /* Least-squares responses, target_count by rows, borrowed. They live here so that subsets
     * can get their products with x without reading it again. */
    int32_t target_count;
    const double *targets;
    /* If the rows lie elsewhere. Then x is one row, with their total weight. */
    const enp_summary *summary;
} enp_data;

/* Any number of fits may share a design, from any threads. */
typedef struct enp_design enp_design;

enp_status enp_design_open(const enp_data *data, const enp_runtime *runtime, enp_design **design);

/* The same data without some rows. `whole` comes from enp_design_open and must outlive it.
 * Arrays over rows keep their full length; the rows left out are ignored. */
enp_status enp_design_without(enp_design *whole, const int32_t *rows, int32_t count,
                              const enp_runtime *runtime, enp_design **design);

/* Frees what only its own fits need. From now on it serves only as a `whole`. */
void enp_design_retire(enp_design *design);

void enp_design_close(enp_design *design);

/* ---- A path ------------------------------------------------------------------------------- */

typedef enum {
    ENP_GAUSSIAN,  /* the design's one target, scaled to unit variance along with lambda */
    ENP_MGAUSSIAN, /* the design's targets; with one, this is the textbook elastic net */
    ENP_BINOMIAL,
    ENP_POISSON,
    ENP_MULTINOMIAL,
    ENP_GROUPED_MULTINOMIAL,
    ENP_COX,
    ENP_CUSTOM
} enp_family;

typedef enum { ENP_BRESLOW, ENP_EFRON, ENP_BRESLOW_4_1 } enp_cox_method;

/* Event times are numbered in order, one stratum after another. Row i is at risk at the times
 * from enter[i] up to, but not including, leave[i]. Its own event is at time leave[i] - 1. */
typedef struct {
    enp_cox_method method;
    int32_t strata;
    const int32_t *first_time;              /* strata + 1; the last is the number of times */
    const int32_t *stratum, *enter, *leave; /* rows */
    double score_floor; /* a Newton step ignores a row whose working weight is no larger */
    double eta_cap;     /* risks are held to exp(eta_cap), with eta centred in its stratum */
    /* Where the cap would bind, or sums of risks fail, the true likelihood is used instead. */
    bool safeguarded;
    const bool *stray; /* rows of weight 0 that the centring ignores; NULL for none */
} enp_risk_sets;

/* A family that the caller evaluates, with weights that sum to 1. Arrays have one entry a row.
 * The callbacks return false to cancel. */
typedef struct {
    void *handle;
    bool (*reweight)(void *handle, const double *eta, double *weight, double *score);
    bool (*deviance)(void *handle, const double *eta, double *deviance, bool *valid);
    const double *start_eta;   /* where the first solve starts, offset included */
    const double *start_score; /* the score that sets lambda max */
    double null_deviance;
    bool is_cox; /* glmnet 4.1's Cox loop: it watches the whole deviance, and lets that rise */
} enp_custom_family;

typedef struct {
    enp_family family;
    int32_t channels;       /* classes or responses; 1 for the other families */
    const double *response; /* channels by rows: proportions, counts or event flags */
    const double *offset;   /* channels by rows, or NULL */
    bool intercept;
    const enp_risk_sets *risk_sets;
    const enp_custom_family *custom;
    /* One entry a column, or NULL for the default. */
    const double *penalty_factor; /* finite and non-negative */
    const bool *excluded;
    const double *lower, *upper; /* both or neither */
    const double *start;         /* warm start, for least squares with one target */
} enp_problem;

typedef enum {
    ENP_GAIN_ABSOLUTE,
    ENP_GAIN_OF_EXPLAINED,
    ENP_GAIN_OF_UNEXPLAINED,
    ENP_GAIN_OVER_WINDOW
} enp_gain_rule;

/* Names without a comment are glmnet's. */
typedef struct {
    double alpha;
    int32_t nlambda;
    const double *lambda; /* nlambda decreasing values, or NULL for the automatic sequence */
    double lambda_step;   /* ratio of each automatic value to the one before */
    enp_gain_rule gain_rule;
    double min_gain;
    double thresh, devmax, eps, big, pmin, exmx, prec, epsnr;
    int64_t maxit;
    int32_t dfmax, pmax, mnlam, mxit, mxitnr;
    bool covariance; /* the gaussian schedule without a strong set */
    bool centred_scale; /* a gaussian y is scaled by its centred spread, even with no intercept */
    bool modified_newton;
    bool standardize_response;
    bool checks_early;    /* least squares looks for new variables before the others settle */
    bool exact;           /* mend the steps with which glmnet can miss the optimum at any thresh */
    bool tests_maxit_late; /* only after a pass that did not converge */
    bool accepts_rises;           /* reweighting never halves a step for raising the objective */
    bool counts_excluded_factors; /* an excluded column keeps its factor in their sum */
    bool roots_null_gradients; /* a grouped multinomial first screens by their sizes' square roots */
    bool may_round;       /* use rounded columns where they pay, and if they change no digits */
    bool keep_unfinished; /* return the point at which maxit ran out as well */
    bool predicts_left_out; /* for sparse x, and not Cox: the path's "columns" are the rows left
                             * out, and their "coefficients" are x times the true ones */
    int32_t sharing_fits; /* fits expected on this design, for the cost model */
} enp_settings;

typedef enum { ENP_UNROUNDED, ENP_ROUNDED, ENP_REFITTED } enp_precision;

/* All the arrays lie in one block, which starts at `lambda` and is the caller's to
 * pass to enp_release. It is NULL when no point was fitted. */
typedef struct {
    int32_t points, used; /* `used` columns were ever active */
    int64_t passes, bytes; /* the bytes of the block */
    double null_deviance;   /* with the weights as given */
    double unsolved_first;  /* glmnet's first lambda, if it had no lambda max to report; or 0 */
    enp_precision precision;
    bool unconverged;       /* a custom family ran out of mxitnr at some point */
    bool at_boundary;       /* or ended one on a step that left its valid means */
    bool capped;            /* the cap on Cox risks bound or, if safeguarded, would have */
    bool unbounded;         /* a safeguarded Cox fit had no finite optimum at some point */
    double *lambda;         /* points */
    double *deviance_ratio; /* points */
    double *intercepts;     /* channels by points */
    double *coefficients;   /* channels by points by used */
    int64_t *df;            /* points */
    int64_t *columns;       /* used, increasing */
} enp_path;

enp_status enp_fit(enp_design *design, const enp_problem *problem, const enp_settings *settings,
                   const enp_runtime *runtime, enp_path *path);

void enp_release(const enp_allocator *allocator, void *block);

/* ---- Rows that lie elsewhere -------------------------------------------------------------- */

/* A fit to such rows sees each vector over them as a short one. An eta is its intercept and its
 * standardised coefficients. Weights and scores are their sum and their products with the
 * standardised columns. The columns' entries start at ENP_FIRST_COLUMN, and are padded to a
 * multiple of it. A custom family's arrays are such vectors too. */
enum { ENP_FIRST_COLUMN = 8, ENP_NO_CHANNEL = -1 };

/* Where terms are wanted. All but `eta` is for a multinomial. */
typedef struct {
    const double *eta; /* for each class, and then again as it was before that class last moved */
    int32_t channel;   /* whose weights and score are wanted; with none, the rows' own weights */
    int32_t last_moved;
    bool all_classes; /* `scores`, `loss` and `largest_variance` are wanted too */
} enp_position;

typedef struct {
    double *weight, *score; /* the weights have products with the listed columns only */
    double *scores;         /* of every class */
    double *cross;          /* of the listed columns, under the weights */
    double loss, largest_variance;
    bool invalid; /* for a custom family */
} enp_terms;

/* A design that has one serves a single fit. The callbacks return false to cancel. */
struct enp_summary {
    const double *mean, *variance;
    const bool *varies;   /* over the rows of positive weight */
    const bool *constant; /* over all the rows that are fitted */
    const double *null_intercepts;
    void *handle;
    /* Sets all but `cross`. */
    bool (*terms)(void *handle, const enp_position *at, enp_terms *out);
    /* Under the latest working weights: the columns' cross products, and their weighted sums. */
    bool (*cross)(void *handle, const int32_t *columns, int32_t count, int64_t stride, double *out,
                  double *totals);
    /* Those weights times a change in eta. Only a custom family needs it; NULL for the others. */
    bool (*weigh)(void *handle, const double *movement, double *out);
};

/* One entry a column. A column that cannot be used has scale 0. */
void enp_design_units(const enp_design *design, double *centre, double *scale);

/* One fit's view of some of its rows. */
typedef struct {
    int32_t rows;
    const double *weights; /* as shares of the weight of all its rows */
    const double *centre, *scale;
    const int32_t *columns; /* the listed ones, increasing */
    int32_t count;
} enp_share;

/* From the weights of all the rows, without x. Not for a custom family. */
enp_status enp_null_intercepts(const enp_problem *problem, const enp_settings *settings,
                               const enp_share *share, const enp_runtime *runtime, double *intercepts);

/* Adds the terms of a dense block of rows. Its design may have any weights and units. */
enp_status enp_add_terms(enp_design *block, const enp_problem *problem, const enp_settings *settings,
                         const enp_share *share, const enp_position *at, const enp_runtime *runtime,
                         enp_terms *terms);

/* ---- Prediction --------------------------------------------------------------------------- */

typedef struct {
    int32_t count, used;
    const int64_t *columns;     /* used */
    const double *intercepts;   /* count */
    const double *coefficients; /* count by used */
} enp_models;

/* Writes the linear predictors, row_count by models. `rows` holds no row twice, or is NULL for
 * all. Equal rows of x get equal bits, which measures that count ties rely on. */
enp_status enp_predict(const enp_matrix *x, const int32_t *rows, int32_t row_count,
                       const enp_models *models, const enp_runtime *runtime, double *out);

/* A model that is `share` of one, and the rest from another. */
typedef struct {
    int64_t one, other;
    double share;
} enp_blend;

/* The points of a path between which each penalty in `s` lies. */
void enp_locate(const double *lambda, int64_t points, const double *s, int64_t count, enp_blend *out);

/* Each array is channels by its own count by `width`. */
void enp_mix(const double *one, int64_t one_count, const double *other, int64_t other_count,
             const enp_blend *blends, int64_t count, int64_t channels, int64_t width, double *out);

/* ---- Survival ----------------------------------------------------------------------------- */

typedef struct {
    int32_t rows;
    const double *status, *weights; /* rows; the weights are used as they are */
    const bool *included;           /* rows; the others are ignored */
    const enp_risk_sets *risk_sets;
} enp_survival;

/* `eta` is rows by models, and `deviance` has one entry a model. `capped` is as for a path. */
enp_status enp_cox_deviance(const enp_survival *data, const double *eta, int32_t models,
                            const enp_runtime *runtime, double *deviance, bool *capped);

/* For one model, and each row: the score, the working weight, and the log of the cumulative
 * baseline hazard at the row's stop time. */
enp_status enp_cox_terms(const enp_survival *data, const double *eta, const enp_runtime *runtime,
                         double *score, double *weight, double *log_hazard);

/* Steps through time. At each, a row either adds its weight (which may be negative) to a pool,
 * or is compared with the pool. */
typedef struct {
    int32_t rows;
    int64_t steps;
    const int32_t *row;
    const double *weight;
    const bool *compares;
} enp_sweep;

/* For each model, the weight of the pairs in which the compared row has the higher score, and
 * half that of the ties. `scores` and `order`, which sorts them, are models by rows. */
enp_status enp_concordant_weight(const enp_sweep *sweep, const double *scores, const int64_t *order,
                                 int32_t models, const enp_runtime *runtime, double *out);

/* Sorts `rows` by keys[row], leaving ties as Singleton's quicksort does. */
void enp_singleton_sort(const double *keys, int32_t count, int32_t *rows);

/* ---- R's random numbers ------------------------------------------------------------------- */

/* The caller owns the stream and keeps two threads from using it at once. Every `out` holds
 * `count` values, and positions count from 0. */
typedef struct {
    uint32_t words[624];
    int32_t next;
    bool rounding; /* draw positions as R did before 3.6 */
} enp_stream;

void enp_stream_seed(enp_stream *stream, uint32_t seed, bool rounding);
void enp_draw_uniform(enp_stream *stream, int64_t count, double *out);
void enp_draw_normal(enp_stream *stream, int64_t count, double *out);
void enp_draw_exponential(enp_stream *stream, int64_t count, double *out);

/* `means` holds `count` finite, non-negative values. */
void enp_draw_poisson(enp_stream *stream, const double *means, int64_t count, int64_t *out);

/* `trials` (whole numbers) and `chances` hold `count` values each. */
void enp_draw_binomial(enp_stream *stream, const double *trials, const double *chances,
                       int64_t count, int64_t *out);

/* One class for each row of `weights`, which is row-major, `count` by `classes`. */
void enp_draw_classes(enp_stream *stream, const double *weights, int64_t classes, int64_t count,
                      int64_t *out);

/* Without `replace`, `count` is at most `population`, and at most the number of positive weights.
 * `weights` holds `population` finite, non-negative values with a positive sum. */
enp_status enp_sample(enp_stream *stream, int64_t population, bool replace, int64_t count,
                      int64_t *out);
enp_status enp_sample_weighted(enp_stream *stream, int64_t population, const double *weights,
                               bool replace, int64_t count, int64_t *out);

#endif
