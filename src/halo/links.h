// The geometry of an exchange on a grid: which cells of one block are ghosts of another.
#pragma once

#include "domain/partition.h"

/// A link along one axis. Positions count from each block's first owned cell.
typedef struct {
    int64_t from, to, length;
    int images; ///< ghosts deeper than the grid hold the cells again, each a period further on
    int side;   ///< where it lands: -1 below the owned cells, 0 level with them, 1 above
} hc_link_span;

/// A box of one block's cells, and where it lands among the ghosts of another, or of itself.
typedef struct {
    hc_link_span along[HC_AXES];
} hc_link;

/// Along an axis, two blocks have at most five spans, however deep the ghosts.
enum { HC_MAX_SPANS = 5, HC_MAX_LINKS = HC_MAX_SPANS * HC_MAX_SPANS * HC_MAX_SPANS };

/// Lists the links from one block into the `reach` of another, in an order that all ranks share;
/// returns how many.
int hc_links_between(const hc_partition *partition, const hc_reach *reach, int from_block,
                     int to_block, hc_link links[HC_MAX_LINKS]);

/// The blocks within some depth of a block, each once, itself included.
typedef struct {
    int first[HC_AXES], slices[HC_AXES]; ///< a range of slices, which may wrap
    int count;
} hc_neighbours;

hc_neighbours hc_neighbours_of(const hc_partition *partition, const int64_t depth[HC_AXES],
                               int block);

int hc_neighbours_block(const hc_partition *partition, const hc_neighbours *neighbours, int index);
