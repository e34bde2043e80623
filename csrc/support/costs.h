/* The constants of the cost models, in rough processor cycles. They choose between ways to the same
 * numbers, and when to use threads, so they change only speed and rounding.
 *
 * To fit them again on one thread: force each side of a choice in turn (by setting its cost to 0 or
 * to INFINITY), time the benchmark's workloads both ways, and move the constant until the model
 * picks the faster side. A cost for each row is a kernel's share of the cycles in `perf record`,
 * over the rows that it read. Only the ratios between the costs matter to the choices. */
#ifndef ENP_COSTS_H
#define ENP_COSTS_H

/* ---- A dense column, for each row */
#define DENSE_PASS_COST 0.55
#define TALL_PASS_COST 0.9 /* a pass reads a column twice, and a tall one leaves the cache between */
#define TALL_ROWS 24000
#define DENSE_PRODUCT_COST 0.42
#define DENSE_PACK_COST 1.0
#define DENSE_PAIR_COST (1 / 12.0)
#define EXPANDED_PAIR_COST (1 / 0.55) /* for each vector of rows */
#define COARSE_SHARE (1 / 3.0)        /* of a product's cost, on the 16-bit copy */
#define SCANNED_COST 0.2              /* in a product with every column, along the rows */
#define GATHERED_COST 8.0             /* in a product with that column alone, across them */
/* And whatever its length */
#define DENSE_TURN_COST 60
#define DENSE_SUM_COST 11
#define EXPANSION_SETUP_COST 500
#define MOST_EXPANDED 256 /* columns, beyond which packed panels are faster */
#define LEAST_BOUNDED 512 /* columns, below which all are cached and none is only bounded */
#define MOST_WIDENED 2e6  /* bytes of float64, up to which narrow columns are cached as that */
#define LEAST_ROUNDED 3e6 /* bytes of the columns that can be active, from which rounding them pays */
#define LEAST_ROUNDED_ROWS 1000

/* ---- A sparse column, for each entry */
#define SPARSE_PASS_COST 3.0
#define SPARSE_PACK_COST 6.0
#define SPARSE_PAIR_COST 0.4
/* For each row of x */
#define SPARSE_ROW_PACK_COST 4.0
#define SPARSE_BAND_COST (1 / 2000.0)
/* And whatever its length */
#define SPARSE_TURN_COST 50
#define SPARSE_SUM_COST 6

/* ---- A Gram matrix */
#define GRAM_UPDATE_COST 0.35   /* for each entry of the column that a step reads */
#define GRAM_TURN_COST 20       /* for each step */
#define GRAM_ENTRY_COST 2       /* to clear and mirror */
#define DERIVED_GRAM_SHARE 0.25 /* of the cost of forming it, when a fold subtracts from the whole */
#define LIST_PACK_MULTIPLE 4    /* listed columns lie scattered */
#define LEAST_GRAM_BATCH 16     /* columns that are formed on demand at once */
#define GRAM_BATCH_WASTE 1.5    /* such columns for each that then enters */
#define LEAST_CYCLES 4          /* passes in an active phase, from which it is worth compacting */
#define LEAST_NEW_CYCLES 8      /* the same, if the matrix has just been formed */
#define LATE_GRAM_SHARE 0.7     /* of a direct step's cost, below which a path switches in its course */

/* ---- The passes that a path is expected to take */
#define PASSES_A_POINT 4
#define PASSES_A_DIGIT 2 /* more, for each power of ten that thresh is below its default */

/* ---- Threads and the clock */
#define THREAD_START_COST 4e5
#define LEAST_HANDOVER_COST 900.0
#define CYCLES_A_SECOND 3e9
#define COST_BETWEEN_POLLS 2e6

#endif
