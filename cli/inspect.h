// The commands that look at finished runs. Only the rank that speaks does anything.
#pragma once

#include "request.h"

hc_status plot_results(const request *req, hc_error *err);

/// Prints the comparison, and fails if the results differ.
hc_status diff_results(const request *req, hc_error *err);
