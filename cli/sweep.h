// The command `run --sweep`.
#pragma once

#include "request.h"

/// Only a rank that `speaks` prints.
hc_status run_sweep(const request *req, bool speaks, hc_error *err);
