/* Singleton's quicksort. It is not stable, and glmnet 4.1's risk sets depend on where ties land. */
#include "enpath.h"

enum { SHORT_STRETCH = 11 };

static void swap(int32_t *rows, int64_t a, int64_t b) {
    const int32_t held = rows[a];
    rows[a] = rows[b];
    rows[b] = held;
}

static double median_of_three(const double *keys, int32_t *rows, int64_t first, int64_t last) {
    const int64_t middle = (first + last) / 2;
    if (keys[rows[first]] > keys[rows[middle]]) swap(rows, first, middle);
    if (keys[rows[last]] < keys[rows[middle]]) swap(rows, last, middle);
    if (keys[rows[first]] > keys[rows[middle]]) swap(rows, first, middle);
    return keys[rows[middle]];
}

static void sort_stretch(const double *keys, int32_t *rows, int64_t first, int64_t last) {
    while (last - first >= (first == 0 ? 1 : SHORT_STRETCH)) {
        const double pivot = median_of_three(keys, rows, first, last);
        int64_t rising = first, falling = last;
        for (;;) {
            while (keys[rows[--falling]] > pivot) {}
            while (keys[rows[++rising]] < pivot) {}
            if (rising > falling) break;
            swap(rows, rising, falling);
        }
        /* Only the shorter part recurses, so the stack stays shallow. */
        if (falling - first < last - rising) {
            sort_stretch(keys, rows, first, falling);
            first = rising;
        } else {
            sort_stretch(keys, rows, rising, last);
            last = falling;
        }
    }
    for (int64_t next = first + 1; next <= last; next++)
        for (int64_t at = next; at > first && keys[rows[at - 1]] > keys[rows[at]]; at--)
            swap(rows, at - 1, at);
}

void enp_singleton_sort(const double *keys, int32_t count, int32_t *rows) {
    sort_stretch(keys, rows, 0, (int64_t)count - 1);
}
