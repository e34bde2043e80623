/* Sampling with given probabilities. The order of every sum decides which item a draw gives. */
#include <stdlib.h>
#include <string.h>

#include "random/stream.h"

enum { MOST_ITEMS_WITHOUT_ALIASES = 200 };

typedef struct {
    double mass;
    int64_t position;
} item;

static void sift_down(item *heap, int64_t size, int64_t parent) {
    item sinking = heap[parent];
    for (int64_t child; (child = 2 * parent + 1) < size; parent = child) {
        if (child + 1 < size && heap[child + 1].mass < heap[child].mass) child++;
        if (heap[child].mass >= sinking.mass) break;
        heap[parent] = heap[child];
    }
    heap[parent] = sinking;
}

/* A heapsort, because that leaves ties in the order that R's draws show. */
static void sort_downwards(item *items, int64_t size) {
    for (int64_t parent = size / 2 - 1; parent >= 0; parent--) sift_down(items, size, parent);
    while (--size > 0) {
        item smallest = items[0];
        items[0] = items[size];
        items[size] = smallest;
        sift_down(items, size, 0);
    }
}

static void draw_and_replace(enp_stream *stream, item *items, int64_t size, int64_t count,
                             int64_t *out) {
    sort_downwards(items, size);
    for (int64_t j = 1; j < size; j++) items[j].mass += items[j - 1].mass;
    for (int64_t i = 0; i < count; i++) {
        double target = enp_next_uniform(stream);
        int64_t low = 0, high = size - 1;
        while (low < high) {
            int64_t middle = low + (high - low) / 2;
            if (items[middle].mass >= target)
                high = middle;
            else
                low = middle + 1;
        }
        out[i] = items[low].position;
    }
}

static void draw_and_delete(enp_stream *stream, item *items, int64_t size, int64_t count,
                            int64_t *out) {
    sort_downwards(items, size);
    double remaining = 1.0;
    for (int64_t i = 0; i < count; i++) {
        double target = remaining * enp_next_uniform(stream), running = 0.0;
        int64_t j = 0;
        size--;
        while (j < size && (running += items[j].mass) < target) j++;
        out[i] = items[j].position;
        remaining -= items[j].mass;
        memmove(items + j, items + j + 1, (size_t)(size - j) * sizeof *items);
    }
}

/* Walker's (1977) table: `mass` becomes the chance of keeping a slot, `position` its alias. */
static enp_status build_aliases(item *items, int64_t size) {
    /* Light items queue from the front and heavy ones stack from the back. The two meet, so a
     * heavy item that turns light joins the queue where it lies. */
    int64_t *order = malloc((size_t)size * sizeof *order);
    if (!order) return ENP_NO_MEMORY;
    int64_t queued = 0, top = size;
    for (int64_t j = 0; j < size; j++) {
        items[j].mass *= (double)size;
        order[items[j].mass < 1.0 ? queued++ : --top] = j;
    }
    for (int64_t front = 0; front < top && top < size; front++) {
        item *light = items + order[front], *heavy = items + order[top];
        light->position = order[top];
        heavy->mass += light->mass - 1.0;
        if (heavy->mass < 1.0) top++;
    }
    free(order);
    return ENP_OK;
}

static int64_t draw_with_aliases(enp_stream *stream, const item *items, int64_t size) {
    if (stream->rounding) {
        double spot = (double)size * enp_next_uniform(stream);
        int64_t slot = (int64_t)spot;
        return spot < items[slot].mass + (double)slot ? slot : items[slot].position;
    }
    int64_t slot = enp_next_position(stream, size);
    return enp_next_uniform(stream) < items[slot].mass ? slot : items[slot].position;
}

enp_status enp_sample_weighted(enp_stream *stream, int64_t population, const double *weights,
                               bool replace, int64_t count, int64_t *out) {
    item *items = malloc((size_t)population * sizeof *items);
    if (!items) return ENP_NO_MEMORY;
    double total = 0.0;
    for (int64_t j = 0; j < population; j++) total += weights[j];
    int64_t likely = 0;
    for (int64_t j = 0; j < population; j++) {
        items[j] = (item){weights[j] / total, j};
        likely += (double)population * items[j].mass > 0.1;
    }

    enp_status status = ENP_OK;
    if (!replace)
        draw_and_delete(stream, items, population, count, out);
    else if (likely <= MOST_ITEMS_WITHOUT_ALIASES)
        draw_and_replace(stream, items, population, count, out);
    else if ((status = build_aliases(items, population)) == ENP_OK)
        for (int64_t i = 0; i < count; i++) out[i] = draw_with_aliases(stream, items, population);
    free(items);
    return status;
}
