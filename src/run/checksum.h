// A fingerprint of a distributed array that does not depend on how it is split.
#pragma once

#include "comm/comm.h"
#include "io/piece.h"

/// The sum modulo 2^64, of a hash of each value's bits and its index in the whole array.
/// Collective.
uint64_t hc_checksum(hc_comm *comm, const hc_piece *piece, const void *values, int threads);
