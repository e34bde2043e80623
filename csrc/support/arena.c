#include "support/arena.h"

#include <stdlib.h>

#include "support/platform.h"

enum { SHARED_BLOCK_BYTES = 4 * ARENA_OWN_BLOCK };

void *allocate_block(const enp_allocator *allocator, size_t bytes) {
    void *block = allocator->allocate ? allocator->allocate(bytes) : malloc(bytes);
    if (block) prefer_large_pages(block, bytes);
    return block;
}

void enp_release(const enp_allocator *allocator, void *block) {
    if (allocator->release) allocator->release(block);
    else free(block);
}

/* A block starts with this, in the slack that aligns it. */
typedef struct {
    void *next;
    size_t bytes;
} header;

static header *take_spare(void **link, size_t bytes) {
    for (header *each; link && (each = *link); link = &each->next) {
        if (each->bytes < bytes || each->bytes / 2 > bytes) continue;
        *link = each->next;
        return each;
    }
    return NULL;
}

void enp_release_spares(const enp_allocator *allocator) {
    for (header *each; (each = *allocator->spares);) {
        *allocator->spares = each->next;
        enp_release(allocator, each);
    }
}

static char *add_block(arena *self, size_t bytes) {
    header *block = take_spare(self->allocator.spares, bytes);
    if (!block) {
        if (!(block = allocate_block(&self->allocator, bytes + CACHE_LINE))) return NULL;
        block->bytes = bytes;
    }
    block->next = self->last_block;
    self->last_block = block;
    return (char *)block + (CACHE_LINE - (uintptr_t)block % CACHE_LINE);
}

void *arena_take(arena *self, size_t bytes) {
#ifdef __SANITIZE_ADDRESS__ /* a block each, so that the sanitizer sees every array's end */
    return add_block(self, bytes);
#endif
    bytes = (bytes / CACHE_LINE + 1) * CACHE_LINE;
    if (bytes > ARENA_OWN_BLOCK) return add_block(self, bytes);
    if (bytes > self->spare_bytes) {
        char *block = add_block(self, SHARED_BLOCK_BYTES);
        if (!block) return NULL;
        self->spare = block;
        self->spare_bytes = SHARED_BLOCK_BYTES;
    }
    self->spare_bytes -= bytes;
    self->spare += bytes;
    return self->spare - bytes;
}

void arena_release_last(arena *self) {
    header *block = self->last_block;
    void **spares = self->allocator.spares;
    self->last_block = block->next;
    if (spares) block->next = *spares, *spares = block;
    else enp_release(&self->allocator, block);
}

void arena_release(arena *self) {
    arena owner = *self; /* the arena may live in one of its own blocks */
    while (owner.last_block) arena_release_last(&owner);
}
