// How a kernel finds the cells around a set of points: a hash table on their global indices, which
// serves every block and every periodic image alike.
#pragma once

#include "base/kernel_math.h"

typedef struct {
    int cell[3];
    int first, count; ///< its entries, which count from 1; a slot with none is free
} hc_point_slot;

typedef struct {
    const hc_point_slot *slots; ///< at most half are taken
    const double *columns;      ///< [column][entry], for a source; entry 0 is blank
    int lo[3], hi[3];           ///< around all the cells
    hc_u32 mask;                ///< the number of slots, less one
    int column_length;
} hc_point_table;

/// Where the search for a cell begins.
HC_INLINE hc_u32 hc_point_hash(int i, int j, int k)
{
    const hc_u32 mixed =
        (hc_u32)i * 0x9e3779b1U + (hc_u32)j * 0x85ebca77U + (hc_u32)k * 0xc2b2ae3dU;
    return (mixed ^ mixed >> 15) * 0x2c1b3c6dU >> 7;
}

/// The cell's entry in that layer, or 0.
HC_INLINE int hc_find_entry(const hc_point_table *table, int layer, int i, int j, int k)
{
    const int *lo = table->lo, *hi = table->hi;
    if ((i < lo[0]) | (i >= hi[0]) | (j < lo[1]) | (j >= hi[1]) | (k < lo[2]) | (k >= hi[2]))
        return 0;
    for (hc_u32 place = hc_point_hash(i, j, k);; place++) {
        const hc_point_slot *slot = table->slots + (place & table->mask);
        if (!slot->count) return 0;
        if (slot->cell[0] == i && slot->cell[1] == j && slot->cell[2] == k)
            return layer < slot->count ? slot->first + layer : 0;
    }
}
