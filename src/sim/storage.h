// A rank's memory on its device: a pool of buffers with one layout, the lines, and their ghosts.
#pragma once

#include "halo/exchange.h"
#include "plan/pool.h"
#include "sim/mesh_storage.h"
#include "sim/recorder.h"
#include "sim/setup.h"
#include "sim/stopwatch.h"

typedef struct {
    int count;
    const hc_reach *reach;
    hc_exchange *exchange;
} hc_known_exchange;

typedef struct {
    hc_setup *setup;
    hc_pool pool;
    int buffers[2];            ///< allocated so far: of cells, and of a mesh's sides
    HC_LIST(void *) memory[2]; ///< of each of those on each card in turn
    void **lines;              ///< likewise
    hc_mesh_storage mesh;
    hc_lookups lookups;
    hc_recorder recorder;
    int moves; ///< how often points and zones may have moved
    hc_network *network;
    HC_LIST(hc_known_exchange) exchanges;
    void **origins; ///< work space for exchanges
    hc_stopwatch stopwatch;
    bool edges_came_first; ///< the edge queues alone have written the cells that neighbours need
} hc_storage;

typedef struct {
    double device, host; ///< bytes; as doubles, so that no size overflows
    double card;         ///< the most of `device` that is on one
} hc_footprint;

hc_footprint hc_storage_footprint(const hc_setup *setup);

/// Allocates what the plan needs for a zeroed `storage`, unless that would not fit. Collective.
hc_status hc_storage_init(hc_storage *storage, hc_setup *setup, hc_error *err);
void hc_storage_free(hc_storage *storage);

/// Allocates any buffers that the pool has taken beyond those. Collective.
hc_status hc_storage_catch_up(hc_storage *storage, hc_error *err);

/// The first cell of an array that has a value, in a card's first block.
void *hc_storage_origin(const hc_storage *storage, int card, int array);

/// Where a line's values lie for one block. It runs well beyond the largest block along its axes.
typedef struct {
    int64_t strides[HC_AXES]; ///< 0 along the axes that it lacks
    int64_t origin, elements;
} hc_line_layout;

hc_line_layout hc_line_layout_of(const hc_plan *plan, unsigned axes);
void *hc_storage_line(const hc_storage *storage, int card, int line);

/// The exchange for arrays of these reaches, made on first use. Collective.
hc_status hc_storage_find_exchange(hc_storage *storage, const hc_reach *reach, int count,
                                   hc_exchange **exchange, hc_error *err);

/// The origins for an exchange of those arrays, until the next call.
void *const *hc_storage_origins(hc_storage *storage, const int *arrays, int count);

/// Copies the part of `window` in each block in turn from the host, or to it. Collective.
hc_status hc_storage_upload(hc_storage *storage, int array, const hc_box *window, const void *host,
                            hc_error *err);
hc_status hc_storage_download(hc_storage *storage, int array, const hc_box *window, void *host,
                              hc_error *err);

/// Copies a box, which may reach into the block's ghosts, from the host. Not collective.
void hc_storage_put(hc_storage *storage, int array, int block, const hc_box *box, const void *host);

/// Gives an array that shares its buffer a copy of its own. Collective.
hc_status hc_storage_unshare(hc_storage *storage, int array, hc_error *err);

/// Waits for the device, and gives all ranks the first failure. Collective.
hc_status hc_storage_settle(hc_storage *storage, hc_error *err);
