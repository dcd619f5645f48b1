// The user's store of compiled kernels. It only saves time, so none of its failures is an error.
#pragma once

#include <limits.h>

#include "base/error.h"
#include "device/binary.h"

enum { HC_CACHE_BYTES = 256 << 20 };

/// Names the folder, which may not exist yet, or says why the cache is off.
hc_status hc_cache_find_folder(char folder[PATH_MAX], hc_error *err);

/// False unless the entry is whole and only this user could have written it.
bool hc_cache_read(hc_hash key, hc_binary *binary);

/// Publishes the entry at once or not at all, then drops the least recently used entries until the
/// rest fit in `limit` bytes. Other files in the folder are left alone.
void hc_cache_write(hc_hash key, hc_binary binary, int64_t limit);
