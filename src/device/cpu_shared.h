// The CPU back end's operations on memory that the ranks of a node share.
#pragma once

#include "device/device.h"

hc_status hc_cpu_share(hc_device *device, hc_shared_memory *shared, hc_error *err);
hc_status hc_cpu_map(hc_device *device, hc_shared_memory *shared, hc_error *err);
void hc_cpu_stop_sharing(hc_shared_memory *shared);
void hc_cpu_unshare(hc_device *device, const hc_shared_memory *shared);

hc_status hc_cpu_signal(hc_device *device, hc_queue queue, hc_counters counters, uint64_t value,
                        hc_error *err);
hc_status hc_cpu_await(hc_device *device, hc_queue queue, hc_counters counters, uint64_t value,
                       hc_error *err);
