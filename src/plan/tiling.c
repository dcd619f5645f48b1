#include "plan/tiling.h"

#include <math.h>

// Adds the part of `zone` that is in `cells`, out to whole vectors. Zones that are much the same,
// such as those of a wall's layers, become one, so that no slivers lie between them.
static void add_zone(const hc_plan *plan, hc_arena *arena, hc_boxes *zones, hc_box zone,
                     const hc_box *cells)
{
    const int64_t lanes = hc_vector_cells(plan);
    zone = hc_box_overlap(&zone, cells);
    if (!hc_box_cells(&zone)) return;
    zone.lo[0] -= zone.lo[0] % lanes;
    zone.hi[0] = hc_lesser(hc_round_up(zone.hi[0], lanes), cells->hi[0]);
    for (int k = 0; k < zones->count; k++) {
        const hc_box merged = hc_box_hull(&zones->items[k], &zone);
        if (hc_box_cells(&merged) > hc_box_cells(&zones->items[k]) + hc_box_cells(&zone)) continue;
        zones->items[k] = merged;
        return;
    }
    HC_PUSH(arena, *zones, zone);
}

// The cells that can see a place, or a periodic image of it.
static void add_place(const hc_plan *plan, hc_arena *arena, const hc_node *place,
                      const hc_reach *reach, const hc_box *block, const hc_box *cells,
                      hc_boxes *zones)
{
    for (int image = 0; image < HC_REGIONS; image++) {
        hc_box zone = *cells;
        bool exists = true;
        for (int axis = 0, digits = image; axis < HC_AXES; axis++, digits /= 3) {
            const int periods = digits % 3 - 1;
            const double index = hc_node_of(plan->graph, place->args[axis])->value;
            exists &= !periods || (place->args[axis].node && plan->model->periodic[axis]);
            exists &= fabs(index) < INT32_MAX;
            if (!exists || !place->args[axis].node) continue;
            const int64_t at = (int64_t)index + periods * plan->model->size[axis] - block->lo[axis];
            zone.lo[axis] = at - reach->cells[axis][1];
            zone.hi[axis] = at + reach->cells[axis][0] + 1;
        }
        if (exists) add_zone(plan, arena, zones, zone, cells);
    }
}

// The cells that can see out of `quiet`.
static void add_layers(const hc_plan *plan, hc_arena *arena, const hc_box *quiet,
                       const hc_reach *reach, const hc_box *block, const hc_box *cells,
                       hc_boxes *zones)
{
    for (int axis = HC_AXES - 1; axis >= 0; axis--) {
        hc_box low = *cells, high = *cells;
        low.hi[axis] = quiet->lo[axis] + reach->cells[axis][0] - block->lo[axis];
        high.lo[axis] = quiet->hi[axis] - reach->cells[axis][1] - block->lo[axis];
        add_zone(plan, arena, zones, low, cells);
        add_zone(plan, arena, zones, high, cells);
    }
}

// Cuts across the slowest axis first, which keeps rows long.
void hc_carve(hc_arena *arena, hc_regions *regions, const hc_box *zone)
{
    hc_boxes *interior = &regions->interior;
    for (int k = interior->count - 1; k >= 0; k--) {
        hc_box box = interior->items[k];
        const hc_box taken = hc_box_overlap(&box, zone);
        if (!hc_box_cells(&taken)) continue;
        interior->items[k] = interior->items[--interior->count];
        for (int axis = HC_AXES - 1; axis >= 0; axis--) {
            hc_box below = box, above = box;
            box.lo[axis] = below.hi[axis] = taken.lo[axis];
            box.hi[axis] = above.lo[axis] = taken.hi[axis];
            if (hc_box_cells(&below)) HC_PUSH(arena, *interior, below);
            if (hc_box_cells(&above)) HC_PUSH(arena, *interior, above);
        }
        HC_PUSH(arena, regions->rim, taken);
    }
}

hc_regions hc_regions_of(const hc_plan *plan, hc_arena *arena, const hc_pass *pass,
                         const hc_box *block)
{
    hc_box cells = {0};
    for (int axis = 0; axis < HC_AXES; axis++) cells.hi[axis] = hc_box_extent(block, axis);

    hc_regions regions = {0};
    hc_boxes zones = {0};
    for (int k = 0; k < pass->places.count; k++) {
        const hc_input *place = &pass->places.items[k];
        const hc_node *node = hc_node_of(plan->graph, place->leaf);
        hc_boxes own = {0};
        if (node->op == HC_OP_AT) add_place(plan, arena, node, &place->reach, block, &cells, &own);
        for (const hc_zone *zone = plan->zones.items; zone < HC_END(plan->zones); zone++)
            if (zone->leaf.node == place->leaf.node)
                add_layers(plan, arena, &zone->quiet, &place->reach, block, &cells, &own);
        for (int n = 0; n < own.count; n++) {
            add_zone(plan, arena, &zones, own.items[n], &cells);
            for (int axis = 0; axis < HC_AXES; axis++)
                if (node->axes >> axis & 1)
                    add_zone(plan, arena, &regions.near[axis], own.items[n], &cells);
        }
    }

    // The interior variant of a GPU counts whole lanes towards its reductions.
    if (plan->target.gpu && hc_pass_totals(pass)) {
        hc_box ragged = cells;
        ragged.lo[0] = cells.hi[0] - cells.hi[0] % (HC_MAX_LANE_BYTES / plan->model->precision);
        add_zone(plan, arena, &zones, ragged, &cells);
    }

    HC_PUSH(arena, regions.interior, cells);
    for (int k = 0; k < zones.count; k++) hc_carve(arena, &regions, &zones.items[k]);
    return regions;
}

int hc_axes_near(const hc_plan *plan, const hc_regions *regions, const hc_tile *tile)
{
    hc_box box = {{tile->x0}, {tile->x1}};
    box.lo[plan->across] = tile->y0;
    box.hi[plan->across] = tile->y1;
    box.lo[plan->along] = tile->z0;
    box.hi[plan->along] = tile->z1;
    int axes = 0;
    for (int axis = 0; axis < HC_AXES; axis++)
        for (int k = 0; k < regions->near[axis].count; k++) {
            const hc_box both = hc_box_overlap(&box, &regions->near[axis].items[k]);
            if (hc_box_cells(&both)) axes |= 1 << axis;
        }
    return axes;
}

int64_t hc_boxes_cells(const hc_boxes *boxes)
{
    int64_t cells = 0;
    for (int k = 0; k < boxes->count; k++) cells += hc_box_cells(&boxes->items[k]);
    return cells;
}

// The sides of the fewest equal tiles that cover the box.
static void find_sides(const hc_plan *plan, const hc_box *box, const hc_shape *shape,
                       int64_t sides[HC_AXES])
{
    sides[0] = shape->width;
    sides[plan->across] = shape->height;
    sides[plan->along] = shape->length;
    for (int axis = 0; axis < HC_AXES; axis++)
        sides[axis] = hc_ceil_div(hc_box_extent(box, axis),
                                  hc_ceil_div(hc_box_extent(box, axis), sides[axis]));
    sides[0] = hc_round_up(sides[0], shape->lane_cells);
}

// Every cut recomputes an overlap, and a GPU's strip costs the same however little of it is used.
void hc_peel(const hc_plan *plan, hc_arena *arena, hc_boxes *boxes, const hc_shape *shape,
             const hc_box *core)
{
    enum { ENOUGH_TILES = 4, PEEL_FRACTION = 8 };
    const hc_box block = hc_largest_block(plan);
    int64_t sides[HC_AXES];
    find_sides(plan, &block, shape, sides);
    hc_box inside = block;
    for (int axis = 0; axis < HC_AXES; axis++) {
        if (block.hi[axis] >= ENOUGH_TILES * sides[axis]) continue;
        if (plan->target.gpu && axis != plan->along) continue;
        const int64_t unit = axis ? 1 : shape->lane_cells;
        const int64_t thickness = block.hi[axis] / PEEL_FRACTION;
        if (core->lo[axis] > 0)
            inside.lo[axis] = hc_round_up(hc_greater(core->lo[axis], thickness), unit);
        if (core->hi[axis] < block.hi[axis])
            inside.hi[axis] = hc_lesser(core->hi[axis], block.hi[axis] - thickness) / unit * unit;
    }
    hc_regions parts = {.interior = *boxes};
    hc_carve(arena, &parts, &inside);
    *boxes = parts.interior;
    for (int k = 0; k < parts.rim.count; k++) HC_PUSH(arena, *boxes, parts.rim.items[k]);
}

bool hc_tile_is_in(const hc_plan *plan, const hc_tile *tile, const hc_box *core)
{
    return tile->x0 >= core->lo[0] && tile->x1 <= core->hi[0] &&
           tile->y0 >= core->lo[plan->across] && tile->y1 <= core->hi[plan->across] &&
           tile->z0 >= core->lo[plan->along] && tile->z1 <= core->hi[plan->along];
}

int hc_length_for_rounds(const hc_plan *plan, hc_boxes *boxes, hc_shape shape, int overlap,
                         hc_crowd crowd)
{
    const int64_t slots = crowd.slots;
    int64_t longest = 0;
    for (int k = 0; k < boxes->count; k++)
        longest = hc_greater(longest, hc_box_extent(&boxes->items[k], plan->along));
    const int64_t slight = hc_lesser(longest, shape.length) / 4;
    hc_boxes long_ones = {.items = boxes->items};
    for (int k = 0; k < boxes->count; k++) {
        const hc_box box = boxes->items[k];
        if (hc_box_extent(&box, plan->along) <= slight) continue;
        boxes->items[k] = boxes->items[long_ones.count];
        boxes->items[long_ones.count++] = box;
    }

    if (!longest || hc_count_tiles(plan, &long_ones, &shape) < slots / 2) return shape.length;
    int best = shape.length;
    double least = INFINITY;
    const int64_t fewest = hc_ceil_div(longest, shape.length);
    for (int64_t cuts = fewest; cuts <= 3 * fewest; cuts += 1 + cuts / 128) {
        shape.length = (int)hc_ceil_div(longest, cuts);
        const int64_t tiles = hc_count_tiles(plan, &long_ones, &shape),
                      rounds = hc_ceil_div(tiles, slots);
        const bool waits_for_rim = tiles + crowd.rim_tiles > rounds * slots;
        const double time = (double)rounds * (shape.length + overlap) +
                            (waits_for_rim ? crowd.rim_length + overlap : 0);
        if (time >= least) continue;
        least = time;
        best = shape.length;
    }
    return best;
}

int64_t hc_count_tiles(const hc_plan *plan, const hc_boxes *boxes, const hc_shape *shape)
{
    int64_t count = 0;
    for (int k = 0; k < boxes->count; k++) {
        int64_t sides[HC_AXES], tiles = 1;
        find_sides(plan, &boxes->items[k], shape, sides);
        for (int axis = 0; axis < HC_AXES; axis++)
            tiles *= hc_ceil_div(hc_box_extent(&boxes->items[k], axis), sides[axis]);
        count += tiles;
    }
    return count;
}

void hc_cut_tiles(const hc_plan *plan, const hc_boxes *boxes, const hc_shape *shape, hc_tile *tiles)
{
    const int across = plan->across, along = plan->along;
    for (int k = 0; k < boxes->count; k++) {
        const int64_t *lo = boxes->items[k].lo, *hi = boxes->items[k].hi;
        int64_t sides[HC_AXES];
        find_sides(plan, &boxes->items[k], shape, sides);
        for (int64_t z = lo[along]; z < hi[along]; z += sides[along])
            for (int64_t y = lo[across]; y < hi[across]; y += sides[across])
                for (int64_t x = lo[0]; x < hi[0]; x += sides[0])
                    *tiles++ = (hc_tile){(int)x, (int)hc_lesser(x + sides[0], hi[0]),
                                         (int)y, (int)hc_lesser(y + sides[across], hi[across]),
                                         (int)z, (int)hc_lesser(z + sides[along], hi[along])};
    }
}
