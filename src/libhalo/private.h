// The insides of halo.h's contexts and plans, shared by the files of this folder.
//
// After a failure the program's ranks may part ways, some to destroy and some to call on. So each
// collective call starts with hc_network_meet(), which those that are left can give up.
#pragma once

#include "device/binary.h"
#include "halo/exchange.h"
#include "halocline/halo.h"

struct hc_halo_context {
    hc_comm *comm;
    hc_device *device;
    hc_network *network;
    hc_kernel *reducer; ///< NULL on the CPU
};

typedef struct {
    hc_halo_type type;
    int components;
    int64_t origin, bytes; ///< where its first owned cell is, and its size
} hc_field_plan;

enum { HC_MOTIONS = HC_HALO_REVERSE + 1 };

struct hc_halo {
    hc_halo_context *context;
    hc_arena arena;
    int count;
    hc_field_plan *fields;
    hc_layout *layouts;
    int64_t owned[HC_AXES];
    hc_partition partition; ///< of a grid; otherwise its `dim` is 0

    /// The one for positions only adds the shifts. NULL where `objections` says why not.
    hc_exchange *exchanges[HC_MOTIONS];
    const char *objections[HC_MOTIONS];
    void *shifts; ///< on the device

    void **origins; ///< of the latest exchange
    bool has_begun; ///< one is under way
    hc_halo_motion motion;
    bool was_checked; ///< by all ranks together

    void *device_totals, *totals; ///< for reductions, once there has been one
};

/// A plan's arrays hold `owned` cells, and so many more on each side.
typedef struct {
    int64_t owned[HC_AXES], ghosts[HC_AXES][2];
} hc_extents;

/// An empty plan, which is to be passed to hc_plan_finish() unless this fails. Collective.
hc_status hc_plan_allocate(hc_halo_context *context, hc_halo **halo, hc_error *err);

/// Lays out the fields, unless `status` is a failure on some rank. Collective.
hc_status hc_plan_start(hc_halo *halo, hc_status status, const hc_extents *extents,
                        const hc_halo_field *fields, int count, hc_error *err);

/// Destroys the plan if `status` is a failure, and passes that on.
hc_status hc_plan_finish(hc_halo **halo, hc_status status);

/// Fails unless `array` can be field `index`. Gives the address of its first owned cell.
hc_status hc_find_origin(const hc_halo *halo, int index, hc_halo_array array, void **origin,
                         hc_error *err);

/// The cells of a grid's `rank`, of which there may be none.
hc_box hc_box_of_rank(const hc_partition *partition, int rank);

static inline int hc_type_bytes(hc_halo_type type)
{
    return type == HC_HALO_BYTE ? 1 : type == HC_HALO_F32 || type == HC_HALO_I32 ? 4 : 8;
}
