#include "domain/hilbert.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    uint64_t key;
    int64_t point;
} keyed;

// Skilling's method: undo each level's turns and mirrors, then read the bits as a Gray code.
static uint64_t distance_along_curve(int dim, int bits, uint32_t at[HC_AXES])
{
    for (uint32_t level = 1U << (bits - 1); level > 1; level >>= 1)
        for (int axis = 0; axis < dim; axis++) {
            const uint32_t mirrored = at[axis] & level ? level - 1 : 0;
            const uint32_t swapped = (at[0] ^ at[axis]) & (level - 1) & ~mirrored;
            at[axis] ^= swapped;
            at[0] ^= mirrored | swapped;
        }
    uint64_t key = 0;
    for (int bit = bits - 1; bit >= 0; bit--)
        for (int axis = 0; axis < dim; axis++) key = key << 1 | ((key ^ at[axis] >> bit) & 1);
    return key;
}

static void find_keys(int dim, const double (*points)[HC_AXES], int64_t count, keyed *items)
{
    double lo[HC_AXES] = {INFINITY, INFINITY, INFINITY}, side = 0;
    for (int64_t p = 0; p < count; p++)
        for (int axis = 0; axis < HC_AXES; axis++) lo[axis] = fmin(lo[axis], points[p][axis]);
    for (int64_t p = 0; p < count; p++)
        for (int axis = 0; axis < HC_AXES; axis++) side = fmax(side, points[p][axis] - lo[axis]);

    const int bits = dim == 2 ? 31 : 21;
    for (int64_t p = 0; p < count; p++) {
        uint32_t at[HC_AXES] = {0};
        for (int axis = 0; axis < HC_AXES && side > 0; axis++)
            at[axis] = (uint32_t)((points[p][axis] - lo[axis]) / side * (ldexp(1, bits) - 1));
        items[p] = (keyed){distance_along_curve(dim, bits, at), p};
    }
}

static int by_key(const void *first, const void *second)
{
    const keyed *a = first, *b = second;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->point > b->point) - (a->point < b->point);
}

hc_status hc_hilbert_order(int dim, const double (*points)[HC_AXES], int64_t count, int64_t *order,
                           hc_error *err)
{
    keyed *items = malloc(((size_t)count + 1) * sizeof *items);
    if (!items) return hc_fail_memory(err);
    find_keys(dim, points, count, items);
    qsort(items, (size_t)count, sizeof *items, by_key);
    for (int64_t k = 0; k < count; k++) order[k] = items[k].point;
    free(items);
    return HC_OK;
}
