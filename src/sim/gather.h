// Filling a table with elements of data, a box at a time, so that the file is never held whole.
#pragma once

#include "sim/storage.h"

/// Fills table number `table` on this rank's blocks, ghosts too. Not collective.
hc_status hc_gather(hc_storage *storage, int table, hc_error *err);
