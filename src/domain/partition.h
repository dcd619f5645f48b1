// A grid cut into blocks, and the blocks dealt to ranks. Every answer is arithmetic, so nothing
// is stored per block.
#pragma once

#include "base/box.h"
#include "base/error.h"

/// The most blocks that a split may ask for on each rank.
enum { HC_MAX_BLOCKS_PER_RANK = 4096 };

typedef struct {
    int dim;
    int64_t size[HC_AXES];
    bool periodic[HC_AXES];
    int split[HC_AXES]; ///< blocks along each axis
    int ranks;
    /// The first cell of each slice along an axis, then the size; NULL for even slices.
    const int64_t *starts[HC_AXES];
} hc_partition;

/// Checks `split`, or chooses it if it is all zero: a block per rank, or as many as the grid
/// allows. No block is empty, but a rank may have none. Axes that the grid lacks come out with a
/// size and a split of 1.
hc_status hc_partition_settle(hc_partition *partition, hc_error *err);

int hc_partition_blocks(const hc_partition *partition);
hc_box hc_partition_box(const hc_partition *partition, int block);
int hc_partition_owner(const hc_partition *partition, int block);

/// A rank owns the blocks from its first up to the next rank's. `rank` may equal `ranks`.
int hc_partition_first_block(const hc_partition *partition, int rank);

/// Which slice of blocks along `axis` holds cell `index`, which lies inside the grid.
int hc_partition_slice_of(const hc_partition *partition, int axis, int64_t index);

/// The first cell of `slice` along `axis`. `slice` may equal the split, giving the size.
int64_t hc_partition_slice_start(const hc_partition *partition, int axis, int slice);

/// The block at which a slice of each axis meets the others. Blocks are numbered x fastest.
int hc_partition_block_at(const hc_partition *partition, const int slice[HC_AXES]);
