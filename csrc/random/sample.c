/* Sampling with equal probabilities. */
#include <stdlib.h>

#include "random/stream.h"

enum { LARGEST_POOL = 10000000 };

static enp_status draw_from_pool(enp_stream *stream, int64_t population, int64_t count,
                                 int64_t *out) {
    /* A slot holds its item's distance from the slot, so untouched slots cost nothing. */
    int64_t *shift = calloc((size_t)population, sizeof *shift);
    if (!shift) return ENP_NO_MEMORY;
    for (int64_t i = 0; i < count; i++) {
        int64_t slot = enp_next_position(stream, population - i), last = population - i - 1;
        out[i] = slot + shift[slot];
        shift[slot] = last + shift[last] - slot;
    }
    free(shift);
    return ENP_OK;
}

static enp_status draw_discarding_repeats(enp_stream *stream, int64_t population, int64_t count,
                                          int64_t *out) {
    int bits = 1;
    while ((INT64_C(1) << bits) < 2 * count) bits++;
    size_t slots = (size_t)1 << bits;
    int64_t *seen = calloc(slots, sizeof *seen); /* an open hash set of position + 1 */
    if (!seen) return ENP_NO_MEMORY;
    for (int64_t i = 0; i < count;) {
        int64_t key = enp_next_position(stream, population) + 1;
        size_t slot = (size_t)(((uint64_t)key * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - bits));
        while (seen[slot] && seen[slot] != key) slot = (slot + 1) & (slots - 1);
        if (!seen[slot]) out[i++] = key - 1;
        seen[slot] = key;
    }
    free(seen);
    return ENP_OK;
}

enp_status enp_sample(enp_stream *stream, int64_t population, bool replace, int64_t count,
                      int64_t *out) {
    if (replace || count == 0) {
        for (int64_t i = 0; i < count; i++) out[i] = enp_next_position(stream, population);
        return ENP_OK;
    }
    if (population > LARGEST_POOL && count <= population / 2)
        return draw_discarding_repeats(stream, population, count, out);
    return draw_from_pool(stream, population, count, out);
}
