/* Memory for the length of one step. It is a stack, so steps can nest, and its block is kept, so a
 * step that is repeated allocates nothing. */
#ifndef ENP_SCRATCH_H
#define ENP_SCRATCH_H

#include "support/context.h"

typedef size_t scratch_mark;

static inline scratch_mark scratch_now(const context *ctx) { return ctx->scratch.used; }

void *scratch_take(context *ctx, int64_t count, size_t size, bool cleared);

/* Gives back all that was taken since the mark. */
void scratch_release(context *ctx, scratch_mark mark);

#define SCRATCH(ctx, type, count) ((type *)scratch_take(ctx, count, sizeof(type), false))
#define CLEARED_SCRATCH(ctx, type, count) ((type *)scratch_take(ctx, count, sizeof(type), true))

#endif
