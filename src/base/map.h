// A hash table from strings of bytes to integers, in an arena.
#pragma once

#include "base/arena.h"

/// Starts zeroed.
typedef struct {
    struct hc_map_entry *entries;
    int count, capacity;
} hc_map;

/// The value under `key`, or 0 if there is none.
int hc_map_get(const hc_map *map, const void *key, size_t bytes);

/// Copies the key, so a struct used as one must have no padding. Replaces any earlier value.
void hc_map_put(hc_arena *arena, hc_map *map, const void *key, size_t bytes, int value);
