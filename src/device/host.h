// What Linux says about this process's processor, cores and memory.
#pragma once

#include <sched.h>

#include "device/binary.h"
#include "device/device.h"

/// Fills the name, vector width and cache size. The result differs between CPUs for which
/// -march=native does.
hc_hash hc_host_identify(hc_device_info *info);

/// The cores that this rank's threads may run on. True if those are more than the calling thread
/// is bound to, so that new threads must widen the binding that they inherit.
bool hc_host_cores(cpu_set_t *cores);

// These two read /proc and /sys below `root`, which is "" outside tests.

/// The cores' worth of time that control groups allow; infinite if they set no limit.
double hc_host_cpu_quota(const char *root);

/// Bytes that can be allocated without swapping or passing a control group's limit.
double hc_host_free_memory(const char *root);
