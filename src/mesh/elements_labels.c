// Groups and labels. A cell or face is in the groups of all the elements that have it as their
// place, and each distinct set of groups becomes a label.
#include <string.h>

#include "base/map.h"
#include "mesh/elements_private.h"

enum { SET_WORDS = HC_MAX_GROUPS / 64 };

typedef struct {
    uint64_t words[SET_WORDS]; ///< a bit for each of the mesh's groups
} group_set;

typedef struct {
    const hc_elements *elements;
    hc_mesh *mesh;
    group_set **sets; ///< for each membership; NULL unless it puts a cell or face in a group
    hc_map labels;    ///< by set
    HC_LIST(group_set) labelled;
} labeller;

static void find_memberships_in_use(labeller *l)
{
    const hc_elements *elements = l->elements;
    l->sets = HC_NEW(elements->arena, group_set *, elements->memberships.count);
    for (int64_t e = 0; e < elements->count; e++) {
        const int m = elements->items[e].membership;
        if (elements->items[e].place == HC_NO_PLACE) continue;
        if (!l->sets[m] && elements->memberships.items[m].count)
            l->sets[m] = HC_NEW(elements->arena, group_set, 1);
    }
}

// A membership that names a group.
typedef struct {
    hc_element_group group;
    group_set *set;
} mention;

static int by_dim_and_tag(const void *first, const void *second)
{
    const hc_element_group *a = &((const mention *)first)->group;
    const hc_element_group *b = &((const mention *)second)->group;
    return a->dim != b->dim ? a->dim - b->dim : (a->tag > b->tag) - (a->tag < b->tag);
}

static int group_by_name(const labeller *l, hc_map *known, const hc_element_group *group)
{
    hc_arena *arena = l->elements->arena;
    hc_mesh *mesh = l->mesh;
    const char *name = group->name ? group->name : hc_arena_format(arena, "group%d", group->tag);
    const size_t size = strlen(name) + 1;
    const int found = hc_map_get(known, name, size);
    if (found) return found - 1;
    if (mesh->group_count == HC_MAX_GROUPS)
        hc_elements_refuse(l->elements,
                           "there are more than %d physical groups of cells and faces; merge some",
                           HC_MAX_GROUPS);
    mesh->groups[mesh->group_count++] =
        (hc_mesh_group){.name = memcpy(hc_elements_allocate(l->elements, 1, size), name, size),
                        .of_cells = group->dim == mesh->dim};
    hc_map_put(arena, known, name, size, mesh->group_count);
    return mesh->group_count - 1;
}

// In the order of their tags, faces first, which is the same in every version of a file.
static void make_groups(labeller *l)
{
    const hc_elements *elements = l->elements;
    HC_LIST(mention) mentions = {0};
    for (int m = 0; m < elements->memberships.count; m++) {
        const hc_membership *groups = &elements->memberships.items[m];
        for (int k = 0; l->sets[m] && k < groups->count; k++)
            HC_PUSH(elements->arena, mentions,
                    (mention){elements->groups.items[groups->items[k]], l->sets[m]});
    }
    if (!mentions.count) return;
    qsort(mentions.items, mentions.count, sizeof *mentions.items, by_dim_and_tag);

    l->mesh->groups = hc_elements_allocate(elements, hc_lesser(mentions.count, HC_MAX_GROUPS),
                                           sizeof *l->mesh->groups);
    hc_map of_faces = {0}, of_cells = {0};
    for (int k = 0, g = 0; k < mentions.count; k++) {
        const mention *next = &mentions.items[k];
        if (k == 0 || by_dim_and_tag(next - 1, next))
            g = group_by_name(l, next->group.dim == l->mesh->dim ? &of_cells : &of_faces,
                              &next->group);
        next->set->words[g / 64] |= UINT64_C(1) << g % 64;
    }
}

static uint16_t label_of(labeller *l, const group_set *set)
{
    int label = hc_map_get(&l->labels, set, sizeof *set);
    if (label) return label;
    if (l->labelled.count == HC_MAX_LABELS)
        hc_elements_refuse(l->elements,
                           "the physical groups overlap in more than %d different ways; use fewer",
                           HC_MAX_LABELS - 1);
    label = HC_PUSH(l->elements->arena, l->labelled, *set);
    hc_map_put(l->elements->arena, &l->labels, set, sizeof *set, label);
    return label;
}

// A chain of the elements that have one place.
typedef struct claim {
    const group_set *set;
    const struct claim *next;
} claim;

static const claim **collect_claims(const labeller *l, int dim, int64_t place_count)
{
    const hc_elements *elements = l->elements;
    const claim **claims = HC_NEW(elements->arena, const claim *, place_count);
    for (int64_t e = 0; e < elements->count; e++) {
        const hc_element *element = &elements->items[e];
        if (hc_kind_of(element)->dim != dim || !l->sets[element->membership]) continue;
        claim *latest = HC_NEW(elements->arena, claim, 1);
        *latest = (claim){l->sets[element->membership], claims[element->place]};
        claims[element->place] = latest;
    }
    return claims;
}

// Only whole unions get labels, so those on the way to one do not count against the limit.
static uint16_t label_claims(labeller *l, const claim *claims)
{
    group_set all = {0};
    for (; claims; claims = claims->next)
        for (int w = 0; w < SET_WORDS; w++) all.words[w] |= claims->set->words[w];
    return label_of(l, &all);
}

void hc_elements_label(const hc_elements *elements, hc_mesh *mesh)
{
    labeller l = {elements, mesh};
    HC_PUSH(elements->arena, l.labelled, (group_set){0});
    find_memberships_in_use(&l);
    make_groups(&l);

    const claim **claims = collect_claims(&l, mesh->dim - 1, mesh->face_count);
    for (int64_t f = 0; f < mesh->face_count; f++)
        if (claims[f]) mesh->faces[f].label = label_claims(&l, claims[f]);
    if (mesh->group_count && mesh->groups[mesh->group_count - 1].of_cells) {
        mesh->cell_labels =
            hc_elements_allocate(elements, mesh->cell_count, sizeof *mesh->cell_labels);
        claims = collect_claims(&l, mesh->dim, mesh->cell_count);
        for (int64_t c = 0; c < mesh->cell_count; c++)
            if (claims[c]) mesh->cell_labels[c] = label_claims(&l, claims[c]);
    }

    mesh->label_count = l.labelled.count;
    for (int g = 0; g < mesh->group_count; g++) {
        bool *has_label = hc_elements_allocate(elements, mesh->label_count, sizeof *has_label);
        mesh->groups[g].has_label = has_label;
        for (int label = 0; label < mesh->label_count; label++)
            has_label[label] = l.labelled.items[label].words[g / 64] >> g % 64 & 1;
    }
}
