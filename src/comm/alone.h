// Letting one rank work alone, with the node's cores to itself.
#pragma once

#include "comm/comm.h"

/// The address of an MPI_Comm that holds only the caller, as hc_comm_create() takes it.
const void *hc_comm_self(void);

/// hc_comm_agree() for long waits: ranks that come early sleep, where MPI would spin. Collective.
hc_status hc_comm_agree_asleep(hc_comm *comm, hc_status status, hc_error *err);
