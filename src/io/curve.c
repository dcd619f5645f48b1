#include "io/curve.h"

#include <math.h>
#include <stdbool.h>

static hc_span merged(hc_span a, hc_span b)
{
    return (hc_span){b.lowest.y < a.lowest.y ? b.lowest : a.lowest,
                     b.highest.y > a.highest.y ? b.highest : a.highest};
}

void hc_curve_add(hc_curve *curve, double x, double y)
{
    if (!isfinite(x) || !isfinite(y)) return;
    if (curve->count >> curve->halvings == HC_CURVE_SPANS) {
        for (int s = 0; s < HC_CURVE_SPANS; s += 2)
            curve->spans[s / 2] = merged(curve->spans[s], curve->spans[s + 1]);
        curve->halvings++;
    }
    const hc_point point = {x, y};
    const hc_span alone = {point, point};
    const int64_t s = curve->count >> curve->halvings;
    const bool opens_span = s << curve->halvings == curve->count;
    curve->spans[s] = opens_span ? alone : merged(curve->spans[s], alone);
    if (curve->count++ == 0) curve->first = point;
    curve->last = point;
}

static int append(hc_point *points, int count, hc_point point)
{
    if (points[count - 1].x != point.x || points[count - 1].y != point.y) points[count++] = point;
    return count;
}

int hc_curve_points(const hc_curve *curve, hc_point points[HC_CURVE_POINTS])
{
    if (curve->count == 0) return 0;
    points[0] = curve->first;
    int count = 1;
    for (int64_t s = 0; s <= (curve->count - 1) >> curve->halvings; s++) {
        const hc_span *span = &curve->spans[s];
        const bool rises = span->lowest.x <= span->highest.x;
        count = append(points, count, rises ? span->lowest : span->highest);
        count = append(points, count, rises ? span->highest : span->lowest);
    }
    return append(points, count, curve->last);
}
