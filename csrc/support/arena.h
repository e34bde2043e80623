/* Memory that is released all at once, so that no failure can leak. */
#ifndef ENP_ARENA_H
#define ENP_ARENA_H

#include "enpath.h"

enum { ARENA_OWN_BLOCK = 8 << 10 }; /* smaller requests share a block */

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

/* Frees the newest block, in an arena whose every request was for ARENA_OWN_BLOCK bytes or more. */
void arena_release_last(arena *self);

void arena_release(arena *self);

#endif
