#include "enpath.h"

void enp_mix(const double *one, int64_t one_count, const double *other, int64_t other_count,
             const int64_t *ones, const int64_t *others, const double *share, int64_t count,
             int64_t channels, int64_t width, double *out) {
    for (int64_t k = 0; k < channels; k++) {
        for (int64_t m = 0; m < count; m++, out += width) {
            const double *first = one + (k * one_count + ones[m]) * width;
            const double *second = other + (k * other_count + others[m]) * width;
            const double part = share[m], rest = 1 - part;
            for (int64_t j = 0; j < width; j++) out[j] = first[j] * part + second[j] * rest;
        }
    }
}
