// The CPU's twin of templates/copy.cu.
#pragma once

#include "device/device.h"

/// Does tile `group` of an hc_copy_args.
hc_cpu_kernel hc_host_copy;
