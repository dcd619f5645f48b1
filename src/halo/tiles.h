// Boxes differ in size by orders of magnitude, so they are cut into tiles, which threads share out.
#pragma once

#include "halo/route.h"

enum { HC_CPU_TILE_BYTES = 32 << 10 };

/// Counts the tiles of a box, and writes them unless `tiles` is NULL. A CPU's depend only on the
/// box's cells, so a sender and its receiver cut a message alike.
int64_t hc_cut_box(const hc_box_copy *whole, bool for_gpu, hc_box_copy *tiles);
