// The command `run`.
#pragma once

#include "request.h"

/// Only a rank that `speaks` prints.
hc_status run_model(const request *req, bool speaks, hc_error *err);

/// What the request asks of the library.
hc_options sim_options_of(const request *req);
hc_run_options run_options_of(const request *req);
