// Named ranges for profilers such as Nsight Systems. They cost next to nothing outside one.
#pragma once

#include <stdbool.h>

/// Whether the build found the NVTX header. Otherwise the ranges are nothing at all.
extern const bool hc_has_traces;

/// Ranges nest.
void hc_trace_begin(const char *name);
void hc_trace_end(void);
