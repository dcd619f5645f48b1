// A slab is part of a row, some whole rows or some whole planes: the most that fit.
#include "io/slab.h"

static hc_box slab_from(const hc_box *box, int64_t cell, int64_t max_cells, bool x_slowest)
{
    hc_box slab;
    int64_t room = max_cells;
    for (int k = 0; k < HC_AXES; k++) {
        const int axis = x_slowest ? HC_AXES - 1 - k : k;
        const int64_t extent = box->hi[axis] - box->lo[axis], start = cell % extent;
        const int64_t taken = hc_lesser(extent - start, room);
        slab.lo[axis] = box->lo[axis] + start;
        slab.hi[axis] = slab.lo[axis] + taken;
        room = taken == extent ? room / extent : 1;
        cell /= extent;
    }
    return slab;
}

bool hc_slab_next(hc_slab *slab)
{
    slab->first += hc_box_cells(&slab->box);
    slab->done_in_box += hc_box_cells(&slab->box);
    for (; slab->box_index < slab->piece->box_count; slab->box_index++, slab->done_in_box = 0) {
        const hc_box *box = &slab->piece->boxes[slab->box_index];
        if (slab->done_in_box >= hc_box_cells(box)) continue;
        slab->box = slab_from(box, slab->done_in_box, slab->max_cells, slab->x_slowest);
        return true;
    }
    slab->box = (hc_box){0};
    return false;
}
