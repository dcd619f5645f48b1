// Space is divided into cubic bins, and a hash table lists the points in each.
#include "mesh/welder.h"

#include <math.h>

#include "mesh/reserve.h"

/// In tolerances. Most places are then far enough from a bin's sides to need no other.
enum { BIN_WIDTH = 64 };

typedef struct hc_weld {
    uint64_t key; ///< of the point's bin, or 0 in a vacant slot
    int64_t point;
} weld;

/// Bins are centred on round numbers, where a lattice has its corners.
static int64_t bin_of(double x, double tolerance) { return llrint(x / (BIN_WIDTH * tolerance)); }

static uint64_t key_of(int64_t x, int64_t y, int64_t z, double tolerance)
{
    const int64_t bin[HC_AXES] = {x, y, z};
    uint64_t key;
    memcpy(&key, &tolerance, sizeof key);
    for (int axis = 0; axis < HC_AXES; axis++) {
        key = (key ^ (uint64_t)bin[axis]) * 0x9e3779b97f4a7c15U;
        key ^= key >> 32;
    }
    return key | UINT64_C(1) << 63;
}

static weld *slot_at(const hc_welder *welder, uint64_t position)
{
    return &welder->slots[position & (uint64_t)(welder->slot_count - 1)];
}

static void insert(hc_welder *welder, weld entry)
{
    uint64_t position = entry.key;
    while (slot_at(welder, position)->key) position++;
    *slot_at(welder, position) = entry;
}

bool hc_welder_reserve(hc_welder *welder, int64_t count)
{
    count += welder->count;
    if (!hc_reserve(&welder->points, &welder->capacity, count, sizeof *welder->points))
        return false;
    if (2 * count <= welder->slot_count) return true;
    hc_welder larger = *welder;
    while (2 * count > larger.slot_count) larger.slot_count = hc_greater(2 * larger.slot_count, 1);
    larger.slots = calloc((size_t)larger.slot_count, sizeof *larger.slots);
    if (!larger.slots) return false;
    for (int64_t s = 0; s < welder->slot_count; s++)
        if (welder->slots[s].key) insert(&larger, welder->slots[s]);
    free(welder->slots);
    *welder = larger;
    return true;
}

static bool coincide(const double *a, const double *b, double tolerance)
{
    return fabs(a[0] - b[0]) <= tolerance && fabs(a[1] - b[1]) <= tolerance &&
           fabs(a[2] - b[2]) <= tolerance;
}

/// The oldest of `oldest` and those points of a bin that coincide with `at`.
static int64_t search_bin(const hc_welder *welder, uint64_t key, const double *at, double tolerance,
                          int64_t oldest)
{
    for (uint64_t position = key; slot_at(welder, position)->key; position++) {
        const weld *slot = slot_at(welder, position);
        if (slot->key == key && slot->point < oldest &&
            coincide(at, welder->points[slot->point], tolerance))
            oldest = slot->point;
    }
    return oldest;
}

int64_t hc_weld(hc_welder *welder, const double *at, double tolerance)
{
    if (tolerance > 0) {
        int64_t lo[HC_AXES], own[HC_AXES], hi[HC_AXES], oldest = welder->count;
        for (int axis = 0; axis < HC_AXES; axis++) {
            lo[axis] = bin_of(at[axis] - tolerance, tolerance);
            own[axis] = bin_of(at[axis], tolerance);
            hi[axis] = bin_of(at[axis] + tolerance, tolerance);
        }
        for (int64_t z = lo[2]; z <= hi[2]; z++)
            for (int64_t y = lo[1]; y <= hi[1]; y++)
                for (int64_t x = lo[0]; x <= hi[0]; x++)
                    oldest = search_bin(welder, key_of(x, y, z, tolerance), at, tolerance, oldest);
        if (oldest < welder->count) return oldest;
        insert(welder, (weld){key_of(own[0], own[1], own[2], tolerance), welder->count});
    }
    memcpy(welder->points[welder->count], at, sizeof *welder->points);
    return welder->count++;
}

void hc_welder_free(hc_welder *welder)
{
    free(welder->points);
    free(welder->slots);
    *welder = (hc_welder){0};
}
