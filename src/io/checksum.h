// Fingerprints of arrays and files: sums modulo 2^64 of a hash of each value's bits and index.
// The sums of the parts add up to that of the whole, however it is split. Nothing is collective.
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "io/piece.h"

/// Of a piece of an array.
uint64_t hc_checksum(const hc_piece *piece, const void *values, int threads);

// A file counts as an array of 32-bit words, the last filled up with zeros. Offsets in it must be
// multiples of 4.

/// Of a piece of an array that starts at `offset` in a file.
uint64_t hc_checksum_in_file(const hc_piece *piece, const void *values, int64_t offset,
                             int threads);

uint64_t hc_checksum_bytes(const void *bytes, size_t count, int64_t offset);

/// Adds that of the bytes from `offset` to `end`, or to the end of the file if that comes first.
/// Returns 0, or the error's number.
int hc_checksum_range(int descriptor, int64_t offset, int64_t end, uint64_t *sum);

/// Of one of `parts` equal parts of a file; 0 for a pipe or the like, which is not read.
hc_status hc_checksum_file(const char *path, int part, int parts, uint64_t *sum, hc_error *err);
