// The command `run`.
#pragma once

#include "request.h"

/// Only a rank that `speaks` prints.
hc_status run_model(const request *req, bool speaks, hc_error *err);
