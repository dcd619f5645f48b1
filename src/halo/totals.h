// Reductions over all ranks, with the same bits however the terms were shared out.
#pragma once

#include "base/total.h"
#include "comm/comm.h"

/// Leaves in each of `totals`, which are in host memory, the terms of all ranks. Collective.
void hc_totals_combine(hc_comm *comm, hc_total *totals, int count);
