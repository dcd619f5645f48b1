#include "base/map.h"

#include <stdint.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct hc_map_entry {
    const void *key;
    uint32_t bytes;
    int value;
} entry;

static entry *probe(const hc_map *map, const void *key, size_t bytes)
{
    for (uint64_t hash = XXH3_64bits(key, bytes);; hash++) {
        entry *slot = &map->entries[hash & (uint64_t)(map->capacity - 1)];
        if (!slot->key || (slot->bytes == bytes && !memcmp(slot->key, key, bytes))) return slot;
    }
}

int hc_map_get(const hc_map *map, const void *key, size_t bytes)
{
    return map->count ? probe(map, key, bytes)->value : 0;
}

static void grow(hc_arena *arena, hc_map *map)
{
    const hc_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 4;
    map->entries = HC_NEW(arena, entry, map->capacity);
    for (int k = 0; k < old.capacity; k++)
        if (old.entries[k].key)
            *probe(map, old.entries[k].key, old.entries[k].bytes) = old.entries[k];
}

void hc_map_put(hc_arena *arena, hc_map *map, const void *key, size_t bytes, int value)
{
    if (2 * map->count >= map->capacity) grow(arena, map);
    entry *slot = probe(map, key, bytes);
    if (!slot->key) {
        slot->key = memcpy(HC_NEW(arena, char, bytes), key, bytes);
        slot->bytes = (uint32_t)bytes;
        map->count++;
    }
    slot->value = value;
}
