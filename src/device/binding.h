// Which GPUs each rank takes.
#pragma once

#include "device/backend.h"

/// Fills in `gpus` and `info.cards`, from those that the device's table lists. Collective.
hc_status hc_bind_gpus(hc_device *device, hc_device_request request, hc_error *err);
