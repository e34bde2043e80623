#include "family/family.h"

#include <math.h>
#include <string.h>

double *padded_vectors(context *ctx, const double *vectors, int32_t count, int64_t length, int64_t stride) {
    double *copy = NEW(ctx, double, count * stride);
    for (int64_t k = 0; vectors && k < count; k++)
        memcpy(copy + k * stride, vectors + k * length, (size_t)length * sizeof *copy);
    return copy;
}

double weighted_y_log_y(const observations *data, const double *y, bool complement) {
    double total = 0;
    for (int32_t i = 0; i < data->n; i++) {
        double value = complement ? 1 - y[i] : y[i];
        if (value * (value - 1) == 0) continue; /* one test, which labels of 0 and 1 always pass */
        if (value > 0) total += data->weight[i] * value * log(value);
    }
    return total;
}
