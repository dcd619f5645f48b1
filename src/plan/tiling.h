// Cutting a block into the tiles of a pass's variants.
#pragma once

#include "base/kernel_frame.h"
#include "plan/variant.h"

/// A block's cells, counted from its first, parted between two variants.
typedef struct {
    hc_boxes interior, rim;
    hc_boxes near[HC_AXES]; ///< those that can see a place that tests the index along each axis
} hc_regions;

/// The rim is where a wall, a zone or a lone fixed source is within reach; see also point_tiles.h.
hc_regions hc_regions_of(const hc_plan *plan, hc_arena *arena, const hc_pass *pass,
                         const hc_box *block);

/// What `near` is for a tile of the rim.
int hc_axes_near(const hc_plan *plan, const hc_regions *regions, const hc_tile *tile);

/// Moves the cells of `zone` from the interior to the rim.
void hc_carve(hc_arena *arena, hc_regions *regions, const hc_box *zone);

int64_t hc_boxes_cells(const hc_boxes *boxes);

/// A tile in `core` neither reads ghosts that are on their way, nor writes cells that are sent.
/// Cuts the boxes of a block further where too few of their tiles would fit in it.
void hc_peel(const hc_plan *plan, hc_arena *arena, hc_boxes *boxes, const hc_shape *shape,
             const hc_box *core);
bool hc_tile_is_in(const hc_plan *plan, const hc_tile *tile, const hc_box *core);

/// What a GPU has to do in a pass, apart from the tiles in question.
typedef struct {
    int64_t slots;     ///< the tiles that it runs at once
    int64_t rim_tiles; ///< which start first
    int rim_length;
} hc_crowd;

/// A last round of tiles that is half empty takes nearly as long as a full one. Shortens the
/// shape's length until the boxes make whole rounds, and puts the boxes of short tiles last, where
/// they fill the gaps.
int hc_length_for_rounds(const hc_plan *plan, hc_boxes *boxes, hc_shape shape, int overlap,
                         hc_crowd crowd);

/// How many tiles of at most the shape cover the boxes, and those tiles, with only their bounds.
int64_t hc_count_tiles(const hc_plan *plan, const hc_boxes *boxes, const hc_shape *shape);
void hc_cut_tiles(const hc_plan *plan, const hc_boxes *boxes, const hc_shape *shape,
                  hc_tile *tiles);
