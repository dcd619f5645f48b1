// Datasets that are stored in chunks. HDF5 spends time and memory on each chunk that a read
// touches, even one that was never written, and unpacks a compressed one whole.
#pragma once

#include "io/h5.h"
#include "io/stored.h"

/// Fills in `stored->chunk` from the dataset's `creation` properties, and refuses chunks that would
/// cost far more than the file's size suggests. `*cache_bytes` is enough to unpack each only once.
hc_status hc_chunks_survey(hc_stored *stored, const char *name, hid_t creation, size_t *cache_bytes,
                           hc_error *err);

/// Halves the box at a border between chunks, if it touches too many for one read. Returns the axis
/// that is cut, or -1.
int hc_chunks_cut(const hc_stored *stored, const int64_t *lo, const int64_t *hi, int64_t *border);
