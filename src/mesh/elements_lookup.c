// Finding nodes by their tags, and cells and faces by their corners. Both tables probe linearly.
#include <inttypes.h>

#include "base/kernel_math.h"
#include "mesh/elements_private.h"

static uint64_t scramble(int64_t number)
{
    return hc_mix_bits((uint64_t)number + UINT64_C(0x9e3779b97f4a7c15));
}

static void *trial_memory(hc_arena *arena, uint64_t count, size_t size)
{
    arena->in_trial = true;
    void *memory = hc_arena_alloc(arena, count, size);
    arena->in_trial = false;
    return memory;
}

typedef struct {
    const hc_element_node **entries;
    uint64_t capacity;
} node_table;

static const hc_element_node **find_node(const node_table *table, int64_t tag)
{
    uint64_t at = scramble(tag) % table->capacity;
    while (table->entries[at] && table->entries[at]->tag != tag)
        if (++at == table->capacity) at = 0;
    return &table->entries[at];
}

// Tags that count up from 1, as Gmsh's usually do, need no search.
static const hc_element_node *node_with_tag(const hc_elements *elements, const node_table *table,
                                            int64_t tag)
{
    if (tag >= 1 && tag <= elements->node_count && elements->nodes[tag - 1].tag == tag)
        return &elements->nodes[tag - 1];
    return *find_node(table, tag);
}

static void find_corners(hc_elements *elements, const node_table *table, const hc_element *element)
{
    const hc_element_kind *kind = hc_kind_of(element);
    int64_t *corners = elements->corners + element->first_corner;
    for (int k = 0; k < kind->corner_count; k++) {
        const hc_element_node *node = node_with_tag(elements, table, corners[k]);
        if (!node)
            hc_elements_refuse(elements, "%s %" PRId64 " uses node %" PRId64 ", which is missing",
                               kind->name, element->tag, corners[k]);
        corners[k] = node - elements->nodes;
        for (int earlier = 0; earlier < k; earlier++)
            if (corners[earlier] == corners[k])
                hc_elements_refuse(elements, "%s %" PRId64 " uses node %" PRId64 " twice",
                                   kind->name, element->tag, node->tag);
    }
}

void hc_elements_find_nodes(hc_elements *elements)
{
    node_table table = {.capacity = 3 * (uint64_t)elements->node_count + 1};
    table.entries = trial_memory(elements->arena, table.capacity, sizeof *table.entries);
    for (int64_t n = 0; n < elements->node_count; n++) {
        const hc_element_node *node = &elements->nodes[n], **entry = find_node(&table, node->tag);
        if (*entry) hc_elements_refuse(elements, "node %" PRId64 " is defined twice", node->tag);
        *entry = node;
    }
    for (int64_t e = 0; e < elements->count; e++)
        find_corners(elements, &table, &elements->items[e]);
    hc_arena_end_trial(elements->arena);
}

hc_part_table hc_part_table_make(const hc_elements *elements, int64_t most_parts)
{
    hc_part_table table = {elements, .capacity = (uint64_t)(most_parts + most_parts / 4 + 1)};
    table.entries = trial_memory(elements->arena, table.capacity, sizeof *table.entries);
    return table;
}

// Counting the matches is enough, because no element has a corner twice.
static bool has_corners(const hc_part_table *table, const hc_part_entry *entry,
                        const hc_corners *wanted)
{
    const hc_corners own = hc_corners_of(table->elements, entry->element, entry->part);
    int shared = 0;
    for (int i = 0; i < own.count; i++)
        for (int j = 0; j < wanted->count; j++) shared += own.nodes[i] == wanted->nodes[j];
    return shared == own.count && shared == wanted->count;
}

static uint64_t hash_of(const hc_corners *corners)
{
    uint64_t hash = 0;
    for (int k = 0; k < corners->count; k++) hash += scramble(corners->nodes[k]);
    return hash;
}

static hc_part_entry *home_of(const hc_part_table *table, uint64_t hash)
{
    return &table->entries[hash % table->capacity];
}

// The few bits kept in an entry save fetching the corners of nearly all that do not match.
static unsigned kept_bits(uint64_t hash) { return hash >> (64 - HC_KEPT_HASH_BITS); }

static hc_part_entry *after(const hc_part_table *table, hc_part_entry *entry)
{
    return entry + 1 < table->entries + table->capacity ? entry + 1 : table->entries;
}

static hc_part_entry *likely_or_vacant(const hc_part_table *table, hc_part_entry *entry,
                                       uint64_t hash)
{
    while (entry->element && entry->hash != kept_bits(hash)) entry = after(table, entry);
    return entry;
}

hc_part_entry *hc_part_table_find(const hc_part_table *table, const hc_corners *corners)
{
    const uint64_t hash = hash_of(corners);
    hc_part_entry *entry = likely_or_vacant(table, home_of(table, hash), hash);
    while (entry->element && !has_corners(table, entry, corners))
        entry = likely_or_vacant(table, after(table, entry), hash);
    entry->hash = kept_bits(hash);
    return entry;
}

// A search is a chain of three cache misses. Taking each link for many faces at once overlaps them.
void hc_part_table_prefetch_faces(const hc_part_table *table, const hc_element **cells, int count,
                                  const hc_face *faces)
{
    struct {
        uint64_t hash;
        hc_part_entry *entry;
    } searches[HC_PREFETCHED_CELLS * HC_MAX_ELEMENT_FACES];
    int n = 0;
    for (int c = 0; c < count; c++)
        for (int f = 0; f < hc_kind_of(cells[c])->face_count; f++, n++) {
            const hc_corners face = hc_corners_of(table->elements, cells[c], f);
            searches[n].hash = hash_of(&face);
            searches[n].entry = home_of(table, searches[n].hash);
            __builtin_prefetch(searches[n].entry);
        }
    for (int k = 0; k < n; k++) {
        searches[k].entry = likely_or_vacant(table, searches[k].entry, searches[k].hash);
        if (!searches[k].entry->element) continue;
        __builtin_prefetch(searches[k].entry->element);
        __builtin_prefetch(faces + searches[k].entry->place);
    }
    for (int k = 0; k < n; k++) {
        const hc_element *other = searches[k].entry->element;
        if (other) __builtin_prefetch(table->elements->corners + other->first_corner);
    }
}
