// A block's ghost box meets a periodic image of another block in a box, so each axis can be worked
// out alone. Whole images that differ only by a period are folded into one span.
#include "halo/links.h"

// What a ghost layer holds of a block that lies beyond it.
typedef struct {
    int whole;        // images that it holds entirely
    int64_t gap;      // from the owned cells to the first of them
    int64_t part;     // cells that it holds of the next image
    int64_t part_gap; // from the owned cells to that image
} overlap;

static overlap find_overlap(int64_t gap, int64_t length, int width, int64_t size, bool periodic)
{
    if (periodic) gap = hc_wrap(gap, size);
    if (gap < 0 || gap >= width) return (overlap){0};
    if (gap + length > width) return (overlap){.part = width - gap, .part_gap = gap};
    if (!periodic) return (overlap){.whole = 1, .gap = gap};

    const int64_t whole = (width - gap - length) / size + 1, part_gap = gap + whole * size;
    return (overlap){(int)whole, gap, hc_greater(width - part_gap, 0), part_gap};
}

static int find_spans(const hc_partition *partition, int axis, const int width[2],
                      const hc_box *from, const hc_box *to, hc_link_span spans[HC_MAX_SPANS])
{
    const int64_t size = partition->size[axis], length = hc_box_extent(from, axis);
    const int64_t end = hc_box_extent(to, axis);
    const bool periodic = partition->periodic[axis];
    int count = 0;
    if (from->lo[axis] == to->lo[axis]) spans[count++] = (hc_link_span){0, 0, length, 1, 0};

    const overlap low =
        find_overlap(to->lo[axis] - from->hi[axis], length, width[0], size, periodic);
    if (low.whole)
        spans[count++] =
            (hc_link_span){0, -low.gap - length - (low.whole - 1) * size, length, low.whole, -1};
    if (low.part) spans[count++] = (hc_link_span){length - low.part, -width[0], low.part, 1, -1};

    const overlap high =
        find_overlap(from->lo[axis] - to->hi[axis], length, width[1], size, periodic);
    if (high.whole) spans[count++] = (hc_link_span){0, end + high.gap, length, high.whole, 1};
    if (high.part) spans[count++] = (hc_link_span){0, end + high.part_gap, high.part, 1, 1};
    return count;
}

int hc_links_between(const hc_partition *partition, const hc_reach *reach, int from_block,
                     int to_block, hc_link links[HC_MAX_LINKS])
{
    const hc_box from = hc_partition_box(partition, from_block);
    const hc_box to = hc_partition_box(partition, to_block);
    hc_link_span spans[HC_AXES][HC_MAX_SPANS];
    int n[HC_AXES];
    for (int axis = 0; axis < HC_AXES; axis++)
        n[axis] = find_spans(partition, axis, reach->cells[axis], &from, &to, spans[axis]);

    const unsigned wanted = reach->regions & ~(1U << hc_region(0, 0, 0));
    int count = 0;
    for (const hc_link_span *z = spans[2]; z < spans[2] + n[2]; z++)
        for (const hc_link_span *y = spans[1]; y < spans[1] + n[1]; y++)
            for (const hc_link_span *x = spans[0]; x < spans[0] + n[0]; x++)
                if (wanted >> hc_region(x->side, y->side, z->side) & 1)
                    links[count++] = (hc_link){{*x, *y, *z}};
    return count;
}

hc_neighbours hc_neighbours_of(const hc_partition *partition, const int64_t depth[HC_AXES],
                               int block)
{
    const hc_box box = hc_partition_box(partition, block);
    hc_neighbours neighbours = {.count = 1};
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int64_t size = partition->size[axis];
        int64_t first = box.lo[axis] - depth[axis], last = box.hi[axis] - 1 + depth[axis];
        if (!partition->periodic[axis]) {
            first = hc_greater(first, 0);
            last = hc_lesser(last, size - 1);
        }
        const int64_t split = partition->split[axis];
        const int64_t seams = (hc_wrap(first, size) + last - first) / size;
        const int first_slice = hc_partition_slice_of(partition, axis, hc_wrap(first, size));
        const int last_slice = hc_partition_slice_of(partition, axis, hc_wrap(last, size));
        neighbours.first[axis] = first_slice;
        neighbours.slices[axis] =
            (int)hc_lesser(seams * split + last_slice - first_slice + 1, split);
        neighbours.count *= neighbours.slices[axis];
    }
    return neighbours;
}

int hc_neighbours_block(const hc_partition *partition, const hc_neighbours *neighbours, int index)
{
    int slice[HC_AXES];
    for (int axis = 0; axis < HC_AXES; axis++) {
        slice[axis] =
            (neighbours->first[axis] + index % neighbours->slices[axis]) % partition->split[axis];
        index /= neighbours->slices[axis];
    }
    return hc_partition_block_at(partition, slice);
}
