// Finding nodes by their tags, and cells and faces by their corners. Both tables probe linearly.
#include <inttypes.h>

#include "mesh/elements_private.h"

// SplitMix64's finaliser.
static uint64_t scramble(int64_t number)
{
    uint64_t bits = (uint64_t)number + UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static void *trial_memory(hc_arena *arena, uint64_t count, size_t size)
{
    arena->in_trial = true;
    void *memory = hc_arena_alloc(arena, count, size);
    arena->in_trial = false;
    return memory;
}

typedef struct {
    const hc_node **entries;
    uint64_t capacity;
} node_table;

static const hc_node **find_node(const node_table *table, int64_t tag)
{
    uint64_t at = scramble(tag) % table->capacity;
    while (table->entries[at] && table->entries[at]->tag != tag)
        if (++at == table->capacity) at = 0;
    return &table->entries[at];
}

static void find_corners(hc_elements *elements, const node_table *table, const hc_element *element)
{
    const hc_element_kind *kind = hc_kind_of(element);
    int64_t *corners = elements->corners + element->first_corner;
    for (int k = 0; k < kind->corner_count; k++) {
        const hc_node *node = *find_node(table, corners[k]);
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
        const hc_node *node = &elements->nodes[n], **entry = find_node(&table, node->tag);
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

hc_part_entry *hc_part_table_find(const hc_part_table *table, const hc_corners *corners)
{
    uint64_t hash = 0;
    for (int k = 0; k < corners->count; k++) hash += scramble(corners->nodes[k]);
    // The few bits kept in an entry save fetching the corners of nearly all that do not match.
    const hc_part_entry vacant = {.hash = hash >> 43};
    for (uint64_t at = hash % table->capacity;; at = at + 1 < table->capacity ? at + 1 : 0) {
        hc_part_entry *entry = &table->entries[at];
        if (!entry->element) {
            *entry = vacant;
            return entry;
        }
        if (entry->hash == vacant.hash && has_corners(table, entry, corners)) return entry;
    }
}
