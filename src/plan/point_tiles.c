#include "plan/point_tiles.h"

#include <stdlib.h>

enum { WIDEST_COLUMN = 256 };

typedef struct {
    int64_t column, start; ///< its order
    hc_box box;
} run;

typedef struct {
    const hc_plan *plan;
    hc_arena *arena;
    hc_box bounds;
    int64_t sides[HC_AXES]; ///< of a column
    int64_t gap;            ///< along it: crossing no more than this costs less than a new tile
    HC_LIST(run) runs;
} columns;

static columns columns_for(const hc_plan *plan, hc_arena *arena, const hc_box *block,
                           const hc_shape *shape, const hc_reach *reach)
{
    const int64_t lanes = hc_vector_cells(plan);
    columns c = {plan, arena, .gap = hc_overlap(reach, plan->along) + 1};
    for (int axis = 0; axis < HC_AXES; axis++) c.bounds.hi[axis] = hc_box_extent(block, axis);
    c.sides[0] = hc_greater(hc_lesser(shape->width, WIDEST_COLUMN) / lanes, 1) * lanes;
    c.sides[plan->across] = shape->height;
    c.sides[plan->along] = INT32_MAX;
    return c;
}

// The column of a cell. What is past the low walls has columns of its own.
static hc_box column_at(const columns *c, const int64_t cell[HC_AXES])
{
    hc_box column = c->bounds;
    for (int axis = 0; axis < HC_AXES; axis++) {
        if (axis == c->plan->along) continue;
        column.lo[axis] = cell[axis] - hc_wrap(cell[axis], c->sides[axis]);
        column.hi[axis] = column.lo[axis] + c->sides[axis];
    }
    return column;
}

static bool join(const columns *c, run *earlier, const run *later)
{
    if (earlier->column != later->column || later->start < earlier->start ||
        later->start > earlier->box.hi[c->plan->along] + c->gap)
        return false;
    earlier->box = hc_box_hull(&earlier->box, &later->box);
    return true;
}

static void add_box(columns *c, hc_box box)
{
    const int across = c->plan->across;
    box = hc_box_overlap(&box, &c->bounds);
    int64_t cell[HC_AXES] = {box.lo[0], box.lo[1], box.lo[2]};
    while (hc_box_cells(&box) && cell[across] < box.hi[across]) {
        const hc_box column = column_at(c, cell);
        const run next = {column.lo[across] * (INT64_C(1) << 32) + column.lo[0],
                          box.lo[c->plan->along], hc_box_overlap(&box, &column)};
        if (!c->runs.count || !join(c, &c->runs.items[c->runs.count - 1], &next))
            HC_PUSH(c->arena, c->runs, next);
        cell[0] = column.hi[0] < box.hi[0] ? column.hi[0] : box.lo[0];
        if (column.hi[0] >= box.hi[0]) cell[across] = column.hi[across];
    }
}

static int in_order(const void *a, const void *b)
{
    const run *p = a, *q = b;
    if (p->column != q->column) return p->column < q->column ? -1 : 1;
    return (p->start > q->start) - (p->start < q->start);
}

static void join_runs(columns *c)
{
    if (!c->runs.count) return;
    qsort(c->runs.items, c->runs.count, sizeof *c->runs.items, in_order);
    int kept = 1;
    for (int k = 1; k < c->runs.count; k++)
        if (!join(c, &c->runs.items[kept - 1], &c->runs.items[k]))
            c->runs.items[kept++] = c->runs.items[k];
    c->runs.count = kept;
}

// Adds the cells of the block that can see `cell`, or any of its periodic images.
static void add_surroundings(columns *c, const hc_box *block, const int cell[HC_AXES],
                             const hc_reach *reach)
{
    const hc_model *model = c->plan->model;
    for (int image = 0; image < HC_REGIONS; image++) {
        hc_box box;
        bool exists = true;
        for (int axis = 0, digits = image; axis < HC_AXES && exists; axis++, digits /= 3) {
            exists = digits % 3 == 1 || model->periodic[axis];
            const int64_t at = cell[axis] + (digits % 3 - 1) * model->size[axis] - block->lo[axis];
            box.lo[axis] = at - reach->cells[axis][1];
            box.hi[axis] = at + reach->cells[axis][0] + 1;
        }
        if (exists) add_box(c, box);
    }
}

// Parts a box within one column between the rim, where the column has runs, and `interior`.
static void part_column(const columns *c, hc_box box, const run *first, const run *end,
                        hc_boxes *interior, hc_boxes *rim)
{
    const int along = c->plan->along;
    for (; first < end; first++) {
        hc_box before = box, taken = box;
        before.hi[along] = taken.lo[along] = hc_greater(first->box.lo[along], box.lo[along]);
        taken.hi[along] = hc_lesser(first->box.hi[along], box.hi[along]);
        if (!hc_box_cells(&taken)) continue;
        if (hc_box_cells(&before)) HC_PUSH(c->arena, *interior, before);
        HC_PUSH(c->arena, *rim, taken);
        box.lo[along] = taken.hi[along];
    }
    if (hc_box_cells(&box)) HC_PUSH(c->arena, *interior, box);
}

void hc_carve_around(const hc_plan *plan, hc_arena *arena, const hc_box *block, hc_cells cells,
                     const hc_reach *reach, const hc_shape *interior, hc_regions *regions)
{
    columns c = columns_for(plan, arena, block, interior, reach);
    for (int k = 0; k < cells.count; k++) add_surroundings(&c, block, cells.items[k], reach);
    join_runs(&c);

    hc_boxes between = {0};
    for (const run *first = c.runs.items, *end = first; end < HC_END(c.runs); first = end) {
        while (end < HC_END(c.runs) && end->column == first->column) end++;
        const hc_box column = column_at(&c, first->box.lo);
        hc_regions parts = {regions->interior};
        hc_carve(arena, &parts, &column);
        regions->interior = parts.interior;
        for (int k = 0; k < parts.rim.count; k++)
            part_column(&c, parts.rim.items[k], first, end, &between, &regions->rim);
    }
    for (int k = 0; k < between.count; k++) HC_PUSH(arena, regions->interior, between.items[k]);
}

hc_boxes hc_boxes_over(const hc_plan *plan, hc_arena *arena, const hc_box *block,
                       const hc_cells *sets, int set_count, const hc_variant *sampler)
{
    columns c = columns_for(plan, arena, block, &sampler->shape, &sampler->schedule.reach);
    for (int axis = 0; axis < HC_AXES; axis++) {
        c.bounds.lo[axis] -= block->lo[axis] == 0;
        c.bounds.hi[axis] += block->hi[axis] == plan->model->size[axis];
    }
    for (const hc_cells *cells = sets; cells < sets + set_count; cells++)
        for (int k = 0; k < cells->count; k++) {
            hc_box box;
            for (int axis = 0; axis < HC_AXES; axis++) {
                box.lo[axis] = cells->items[k][axis] - block->lo[axis];
                box.hi[axis] = box.lo[axis] + 1;
            }
            add_box(&c, box);
        }
    join_runs(&c);

    hc_boxes boxes = {0};
    for (run *next = c.runs.items; next < HC_END(c.runs); next++) {
        next->box.lo[0] -= hc_wrap(next->box.lo[0], hc_vector_cells(plan));
        HC_PUSH(arena, boxes, next->box);
    }
    return boxes;
}
