// Boxes around the cells of a set of points. A block is cut into columns that a tile can march
// along, and the cells in each column are gathered into runs.
#pragma once

#include "plan/tiling.h"

/// Global indices, as a set's table has them.
typedef struct {
    const int (*items)[HC_AXES];
    int count;
} hc_cells;

/// Moves to the rim whatever is within `reach` of the cells. `interior` is that variant's shape.
void hc_carve_around(const hc_plan *plan, hc_arena *arena, const hc_box *block, hc_cells cells,
                     const hc_reach *reach, const hc_shape *interior, hc_regions *regions);

/// Boxes for a sampler, over those cells of all the sets that are in the block or just past its
/// walls. They count from its first cell.
hc_boxes hc_boxes_over(const hc_plan *plan, hc_arena *arena, const hc_box *block,
                       const hc_cells *sets, int set_count, const hc_variant *sampler);
