#include "device/trace.h"

#ifdef HC_HAVE_NVTX
#include <nvtx3/nvToolsExt.h>

const bool hc_has_traces = true;
void hc_trace_begin(const char *name) { nvtxRangePushA(name); }
void hc_trace_end(void) { nvtxRangePop(); }
#else
const bool hc_has_traces = false;
void hc_trace_begin(const char *name) { (void)name; }
void hc_trace_end(void) {}
#endif
