#include "support/scratch.h"

#include <string.h>

/* A larger block is given back, since filling it costs more than getting it again. */
static const size_t MOST_KEPT = (size_t)8 << 20;

void *scratch_take(context *ctx, int64_t count, size_t size, bool cleared) {
    scratch *self = &ctx->scratch;
#ifndef __SANITIZE_ADDRESS__ /* which needs a block for each array, to see its end */
    if (self->used == 0 && !self->block && self->peak) {
        self->block = UNCLEARED_IN(ctx, &self->memory, char, (int64_t)self->peak);
        self->room = self->peak;
    }
#endif
    const size_t start = self->used, bytes = ((size_t)count * size / CACHE_LINE + 1) * CACHE_LINE;
    const bool fits = (uint64_t)count <= MOST_KEPT && start + bytes <= self->room;
    void *taken = fits ? self->block + start : take(ctx, &self->memory, count, size, cleared);
    if (fits && cleared) memset(taken, 0, bytes);
    self->used += bytes;
    self->peak = MAX(self->peak, self->used);
    return taken;
}

void scratch_release(context *ctx, scratch_mark mark) {
    scratch *self = &ctx->scratch;
    self->used = mark;
    if (mark > 0 || self->peak <= self->room) return;
    arena_release(&self->memory);
    *self = (scratch){{.allocator = ctx->runtime->allocator},
                      .peak = self->peak <= MOST_KEPT ? self->peak : 0};
}
