// What a benchmark tells, a row at a time: a table for people, or CSV for programs.
#pragma once

#include "halocline/halocline.h"

/// The `report` callback of hc_bench(), whose `user` points to a bool that asks for CSV.
/// Rows go to stdout, and unusable transports to stderr.
void print_outcome(const hc_bench_outcome *outcome, void *user);
