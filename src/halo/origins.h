// The arrays' addresses, where the device can read them.
//
// There may be too many for a kernel's arguments. But callers cycle through a few sets, so each set
// is uploaded once and recognised from then on. A longer cycle costs a small queued copy a round.
#pragma once

#include "device/device.h"

/// Starts zeroed.
typedef struct {
    hc_device *device;
    size_t set_bytes;
    void *on_host, *on_device; ///< the sets, end to end
    int64_t stored;            ///< sets so far; once they fill the room, each replaces the oldest
} hc_origins;

/// Makes room for sets of `count` addresses. The cache must be freed even if this fails.
hc_status hc_origins_init(hc_origins *cache, hc_device *device, int card, size_t count,
                          hc_error *err);

void hc_origins_free(hc_origins *cache);

/// A copy of `origins` that later work in `queue` can read, until the next call.
/// `queue` must be ordered after that of the call before.
void *const *hc_origins_on_device(hc_origins *cache, hc_queue queue, void *const *origins);
