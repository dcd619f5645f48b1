// A rank's arrays on its device: their layout, their ghosts, and copies to and from the host.
//
// A changing field has two copies. Passes read the current one and write the spare, and
// hc_storage_commit() makes them trade places.
#pragma once

#include "halo/exchange.h"
#include "io/piece.h"
#include "sim/setup.h"

typedef struct {
    int64_t pitch;      ///< elements from row to row
    int64_t origin;     ///< the element that is cell (0, 0)
    int64_t elements;   ///< of each array
    char *(*copies)[2]; ///< for each array; the second is NULL unless it changes
    char **lines;
} hc_block;

typedef struct {
    hc_setup *setup;
    hc_block *blocks;
    int *current;         ///< for each array, which copy
    int spare_for_output; ///< the field whose spare copy takes outputs, or -1
    hc_exchange *changing;
    void **origins; ///< work space for exchanges
    void *host;     ///< room for this rank's piece of one array, once it is needed
} hc_storage;

typedef struct {
    double device, host; ///< bytes; as doubles, so that no size overflows
} hc_footprint;

hc_footprint hc_storage_footprint(const hc_setup *setup);
hc_piece hc_piece_of(const hc_setup *setup);

/// Allocates the arrays of a zeroed `storage`, unless they would not fit. Collective.
hc_status hc_storage_init(hc_storage *storage, hc_setup *setup, hc_error *err);
void hc_storage_free(hc_storage *storage);

/// Cell (0, 0) of the copy that passes read, or of the one that they write.
void *hc_storage_origin(const hc_storage *storage, int block, int array, bool written);

/// Cell 0 of a line, which runs hc_line_margin() cells beyond the block on both sides.
void *hc_storage_line(const hc_storage *storage, int block, int line);
int64_t hc_line_margin(const hc_plan *plan);

static inline int hc_line_axis(const hc_plan *plan, int line)
{
    return hc_node_of(plan->graph, plan->lines.items[line])->axes != 1;
}

/// Makes current what a pass of steps wrote, and fills its ghosts. Collective.
void hc_storage_commit(hc_storage *storage);

/// The same for one field that has been given its initial value.
hc_status hc_storage_commit_field(hc_storage *storage, int field, hc_error *err);

/// Makes sure of `storage->host`. Collective.
hc_status hc_storage_need_host(hc_storage *storage, hc_error *err);

/// Copies the current copy of an array to `storage->host`, or that to the written copy. Collective.
hc_status hc_storage_download(hc_storage *storage, int array, hc_error *err);
hc_status hc_storage_upload(hc_storage *storage, int array, hc_error *err);

/// Waits for the device, and gives all ranks the first failure. Collective.
hc_status hc_storage_settle(const hc_storage *storage, hc_error *err);
