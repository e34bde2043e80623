/* Models between the points of a path, and between two paths. */
#include <float.h>
#include <math.h>

#include "support/context.h"

typedef struct {
    const double *lambda;
    int64_t points;
} grid;

/* R works in shares of the whole span. On a wide grid, their rounding shows in its digits. */
static double position(grid path, double lambda) {
    return (path.lambda[0] - lambda) / (path.lambda[0] - path.lambda[path.points - 1]);
}

static double knot(grid path, int64_t point) { return position(path, path.lambda[point]); }

/* How many knots lie before `at`, or at it too. */
static int64_t knots_before(grid path, double at, bool or_at) {
    int64_t low = 0;
    for (int64_t high = path.points; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (or_at ? knot(path, middle) <= at : knot(path, middle) < at) low = middle + 1;
        else high = middle;
    }
    return low;
}

/* R puts a repeated penalty at the middle of its run. */
static double place_of(grid path, int64_t point) {
    const double at = knot(path, point);
    if ((point == 0 || knot(path, point - 1) < at) &&
        (point == path.points - 1 || knot(path, point + 1) > at))
        return (double)point;
    return (double)(knots_before(path, at, false) + knots_before(path, at, true) - 1) / 2;
}

static enp_blend locate(grid path, double s) {
    const double first = path.lambda[0], last = path.lambda[path.points - 1];
    if (!(first > last)) return (enp_blend){0, 0, 1};
    const double at = position(path, MIN(MAX(s, last), first));
    const int64_t left = MAX(1, knots_before(path, at, true)) - 1;
    double place = place_of(path, left);
    if (left + 1 < path.points && at > knot(path, left))
        place += (place_of(path, left + 1) - place) *
                 MIN(1, (at - knot(path, left)) / (knot(path, left + 1) - knot(path, left)));
    const int64_t above = (int64_t)place, below = (int64_t)ceil(place);
    const double gap = knot(path, below) - knot(path, above);
    return (enp_blend){above, below, gap >= DBL_EPSILON ? (knot(path, below) - at) / gap : 1};
}

void enp_locate(const double *lambda, int64_t points, const double *s, int64_t count,
                enp_blend *out) {
    for (int64_t m = 0; m < count; m++) out[m] = locate((grid){lambda, points}, s[m]);
}

void enp_mix(const double *one, int64_t one_count, const double *other, int64_t other_count,
             const enp_blend *blends, int64_t count, int64_t channels, int64_t width, double *out) {
    for (int64_t k = 0; k < channels; k++) {
        for (int64_t m = 0; m < count; m++, out += width) {
            const double *first = one + (k * one_count + blends[m].one) * width;
            const double *second = other + (k * other_count + blends[m].other) * width;
            const double part = blends[m].share, rest = 1 - part;
            for (int64_t j = 0; j < width; j++) out[j] = first[j] * part + second[j] * rest;
        }
    }
}
