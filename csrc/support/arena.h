/* Memory that is released all at once, so that no failure can leak. */
#ifndef ENP_ARENA_H
#define ENP_ARENA_H

#include "enpath.h"

typedef struct {
    enp_allocator allocator;
    void *last_block;
    char *spare;
    size_t spare_bytes;
} arena;

/* A block that no arena owns, for enp_release. NULL on failure. */
void *allocate_block(const enp_allocator *allocator, size_t bytes);

/* Aligned to a cache line and not cleared. NULL on failure. */
void *arena_take(arena *self, size_t bytes);

void arena_release(arena *self);

#endif
