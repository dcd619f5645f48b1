// Cells are dealt to slices, and blocks to ranks, by one rule: equal runs, the first few one
// longer.
#include "domain/partition.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

static const char axis_names[] = "xyz";

// Where run `index` starts when `items` are dealt into `runs`.
static int64_t run_start(int64_t items, int64_t runs, int64_t index)
{
    return index * (items / runs) + hc_lesser(index, items % runs);
}

static int run_of(int64_t items, int64_t runs, int64_t item)
{
    const int64_t length = items / runs, longer = items % runs;
    return (int)(item < longer * (length + 1) ? item / (length + 1) : (item - longer) / length);
}

// The cells on all cuts. Those across a faster axis count for a little more: they shorten the rows,
// and their ghosts are scattered in memory. In 3D, rows are short to begin with, and x counts for
// much more. An uncut periodic axis is a local copy, and is free.
static double surface_cost(const hc_partition *partition, const int split[HC_AXES])
{
    const int64_t *size = partition->size;
    const double weights[HC_AXES] = {size[2] > 1 ? 2.5 : 1.6, 1.05, 1};
    double cost = 0;
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int cuts = split[axis] - 1 + (split[axis] > 1 && partition->periodic[axis]);
        const double area = (double)size[(axis + 1) % HC_AXES] * (double)size[(axis + 2) % HC_AXES];
        cost += weights[axis] * cuts * area;
    }
    return cost;
}

// The most blocks that the ranks and the grid allow, and among such splits the cheapest.
static void choose_split(hc_partition *partition)
{
    const int ranks = partition->ranks;
    int most_blocks = 0;
    double least_cost = INFINITY;
    for (int z = 1; z <= hc_lesser(partition->size[2], ranks); z++) {
        for (int y = 1; y <= hc_lesser(partition->size[1], ranks / z); y++) {
            const int x = (int)hc_lesser(partition->size[0], ranks / z / y);
            const int split[HC_AXES] = {x, y, z}, blocks = x * y * z;
            const double cost = surface_cost(partition, split);
            if (blocks < most_blocks || (blocks == most_blocks && cost > least_cost)) continue;
            most_blocks = blocks;
            least_cost = cost;
            memcpy(partition->split, split, sizeof split);
        }
    }
}

static hc_status check_split(hc_partition *partition, hc_error *err)
{
    double blocks = 1;
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int count = partition->split[axis];
        if (axis >= partition->dim) {
            if (count != 0 && count != 1)
                return hc_fail(err, HC_INVALID,
                               "the split has %d blocks along %c, but the grid is %dD", count,
                               axis_names[axis], partition->dim);
            partition->split[axis] = 1;
        } else if (count < 1) {
            return hc_fail(err, HC_INVALID,
                           "the split has no blocks along %c; give a count of 1 or more for each "
                           "axis of the %dD grid",
                           axis_names[axis], partition->dim);
        } else if (count > partition->size[axis]) {
            return hc_fail(err, HC_INVALID,
                           "the split has more blocks along %c (%d) than the grid has cells "
                           "(%" PRId64 ")",
                           axis_names[axis], count, partition->size[axis]);
        }
        blocks *= partition->split[axis];
    }
    if (blocks < partition->ranks)
        return hc_fail(err, HC_INVALID,
                       "the split has fewer blocks (%.0f) than there are ranks (%d); ask for more, "
                       "or leave the split out",
                       blocks, partition->ranks);
    const int64_t limit = hc_lesser((int64_t)partition->ranks * HC_MAX_BLOCKS_PER_RANK, INT_MAX);
    if (blocks > (double)limit)
        return hc_fail(err, HC_INVALID,
                       "the split has %.0f blocks, but the limit is %" PRId64 " (%d for each rank)",
                       blocks, limit, HC_MAX_BLOCKS_PER_RANK);
    return HC_OK;
}

hc_status hc_partition_settle(hc_partition *partition, hc_error *err)
{
    bool given = false;
    for (int axis = 0; axis < HC_AXES; axis++) {
        const bool exists = axis < partition->dim;
        if (!exists) {
            partition->size[axis] = 1;
            partition->periodic[axis] = false;
        }
        if (partition->size[axis] < 1)
            return hc_fail(err, HC_INVALID, "the grid has no cells along %c", axis_names[axis]);
        given |= partition->split[axis] != 0 && (exists || partition->split[axis] != 1);
    }
    if (given) return check_split(partition, err);
    choose_split(partition);
    return HC_OK;
}

int hc_partition_blocks(const hc_partition *partition)
{
    return partition->split[0] * partition->split[1] * partition->split[2];
}

hc_box hc_partition_box(const hc_partition *partition, int block)
{
    hc_box box;
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int slice = block % partition->split[axis];
        box.lo[axis] = hc_partition_slice_start(partition, axis, slice);
        box.hi[axis] = hc_partition_slice_start(partition, axis, slice + 1);
        block /= partition->split[axis];
    }
    return box;
}

int hc_partition_owner(const hc_partition *partition, int block)
{
    return run_of(hc_partition_blocks(partition), partition->ranks, block);
}

int hc_partition_first_block(const hc_partition *partition, int rank)
{
    return (int)run_start(hc_partition_blocks(partition), partition->ranks, rank);
}

int hc_partition_slice_of(const hc_partition *partition, int axis, int64_t index)
{
    const int64_t *starts = partition->starts[axis];
    if (!starts) return run_of(partition->size[axis], partition->split[axis], index);
    int first = 0, end = partition->split[axis];
    while (end - first > 1) {
        const int middle = first + (end - first) / 2;
        *(starts[middle] <= index ? &first : &end) = middle;
    }
    return first;
}

int64_t hc_partition_slice_start(const hc_partition *partition, int axis, int slice)
{
    if (partition->starts[axis]) return partition->starts[axis][slice];
    return run_start(partition->size[axis], partition->split[axis], slice);
}

int hc_partition_block_at(const hc_partition *partition, const int slice[HC_AXES])
{
    return slice[0] + partition->split[0] * (slice[1] + partition->split[1] * slice[2]);
}
