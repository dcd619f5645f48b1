// Space is divided into cubic bins, and a hash table lists the points in each.
#include "mesh/welder.h"

#include <math.h>

#include "base/reserve.h"

/// In tolerances. Most places are then far enough from a bin's sides to need no other.
enum { BIN_WIDTH = 256 };

typedef struct hc_weld {
    uint64_t key; ///< of the point's bin, or 0 in a vacant slot
    int64_t point;
} weld;

/// Bins are centred on round numbers, where a lattice has its corners.
static int64_t bin_of(double x, double per_bin)
{
    return (int64_t)(x * per_bin + copysign(0.5, x));
}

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

/// `welder->count` if there is none.
static int64_t find_oldest(const hc_welder *welder, const hc_weld_request *request)
{
    const double *at = request->at, tolerance = request->tolerance;
    const double per_bin = 1 / (BIN_WIDTH * tolerance);
    int64_t lo[HC_AXES], hi[HC_AXES], oldest = welder->count;
    for (int axis = 0; axis < HC_AXES; axis++) {
        lo[axis] = bin_of(at[axis] - tolerance, per_bin);
        hi[axis] = bin_of(at[axis] + tolerance, per_bin);
    }
    if (lo[0] == hi[0] && lo[1] == hi[1] && lo[2] == hi[2])
        return search_bin(welder, request->key, at, tolerance, oldest);
    for (int64_t z = lo[2]; z <= hi[2]; z++)
        for (int64_t y = lo[1]; y <= hi[1]; y++)
            for (int64_t x = lo[0]; x <= hi[0]; x++)
                oldest = search_bin(welder, key_of(x, y, z, tolerance), at, tolerance, oldest);
    return oldest;
}

void hc_weld(hc_welder *welder, hc_weld_request *requests, int count)
{
    // The table is far larger than any cache, so the slots are all sent for at once.
    for (hc_weld_request *r = requests; r < requests + count; r++) {
        r->key = 0;
        if (r->tolerance == 0) continue;
        const double per_bin = 1 / (BIN_WIDTH * r->tolerance);
        r->key = key_of(bin_of(r->at[0], per_bin), bin_of(r->at[1], per_bin),
                        bin_of(r->at[2], per_bin), r->tolerance);
        __builtin_prefetch(slot_at(welder, r->key));
    }
    for (hc_weld_request *r = requests; r < requests + count; r++) {
        r->point = r->key ? find_oldest(welder, r) : welder->count;
        if (r->point < welder->count) continue;
        if (r->key) insert(welder, (weld){r->key, r->point});
        memcpy(welder->points[welder->count++], r->at, sizeof r->at);
    }
}

void hc_welder_free(hc_welder *welder)
{
    free(welder->points);
    free(welder->slots);
    *welder = (hc_welder){0};
}
