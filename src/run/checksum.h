// A fingerprint of a distributed array that does not depend on how it is split.
#pragma once

#include "comm/comm.h"
#include "io/piece.h"

/// The sum modulo 2^64, over all cells, of a hash of global index and bits. Collective.
uint64_t hc_checksum(hc_comm *comm, const hc_piece *piece, const void *values, int threads);
