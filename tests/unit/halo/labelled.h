// Arrays whose cells hold their global index, and the exchange that fills their ghosts.
#pragma once

#include "halo/exchange.h"

enum { LABELLED_ARRAYS = 5, LABELLED_SETS = 70 };

typedef struct {
    hc_partition partition; ///< its ranks are filled in
    hc_reach reach[LABELLED_ARRAYS];
    int element_bytes, arrays;
    int padding; ///< unused elements after each row
    int spacing; ///< and after each cell
} labelled_shape;

typedef struct {
    hc_device *device;
    hc_partition partition;
    hc_reach reach[LABELLED_ARRAYS];
    int width[HC_AXES][2]; ///< the ghost layers that every array has room for
    hc_layout layouts[LABELLED_ARRAYS];
    int64_t stride[HC_AXES]; ///< in elements
    int element_bytes, arrays;
    hc_queue queue;
    hc_exchange *exchange;
    int first_block, blocks;
    size_t *starts;               ///< of each array of each block, in elements
    size_t bytes;                 ///< of one set of arrays
    char *before, *after, *found; ///< a set as it starts, should end, and does end
    char *memory;                 ///< on the device
    void **origins;
    int set; ///< the one in use
} labelled;

/// Collective. `grid` must not move.
void labelled_create(labelled *grid, hc_comm *comm, hc_device *device, hc_network *network,
                     labelled_shape shape);
void labelled_destroy(labelled *grid);

/// Queues the filling of one set of arrays with labels made from `round`, and begins the exchange.
void labelled_begin(labelled *grid, hc_queue queue, int set, int round);

/// Ends the exchange. The ghosts must hold their labels, and nothing else have changed.
void labelled_end(labelled *grid);
