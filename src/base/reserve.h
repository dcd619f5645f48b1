// Arrays that grow.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/// Makes room for `count` items of `size` bytes in the array whose pointer is at `address`.
/// Returns false, and changes nothing, if memory runs out.
static inline bool hc_reserve(void *address, int64_t *capacity, int64_t count, size_t size)
{
    if (count <= *capacity) return true;
    const int64_t enough = count + count / 4 + 64;
    void *items;
    memcpy(&items, address, sizeof items);
    items = realloc(items, (size_t)enough * size);
    if (!items) return false;
    memcpy(address, &items, sizeof items);
    *capacity = enough;
    return true;
}
