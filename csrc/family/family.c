#include "family/family.h"

#include <math.h>

double weighted_y_log_y(const observations *data, const double *y, bool complement) {
    double total = 0;
    for (int32_t i = 0; i < data->n; i++) {
        double value = complement ? 1 - y[i] : y[i];
        if (value > 0 && value != 1) total += data->weight[i] * value * log(value);
    }
    return total;
}
