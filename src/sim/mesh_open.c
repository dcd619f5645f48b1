// Reading a mesh's file, and telling all ranks what the model compiler must know of it. Voronoi
// cells are built later, so that a mistake in the model is reported at once.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/total.h"
#include "comm/alone.h"
#include "io/mesh_file.h"
#include "mesh/gmsh.h"
#include "sim/mesh.h"

static hc_status parse(hc_sim_mesh *mesh, const char *bytes, size_t length, hc_error *err)
{
    const hc_mesh_request *request = &mesh->request;
    if (!hc_gmsh_recognise(bytes, length)) {
        if (request->dim) return hc_sites_parse(&mesh->sites, request->path, bytes, length, err);
        return hc_fail(err, HC_INVALID,
                       "%s is not a Gmsh file; if it holds points, give their box in the model, as "
                       "in 'over 1, 1, 1'",
                       request->path);
    }
    if (request->periodic[0] || request->periodic[1] || request->periodic[2])
        return hc_fail(err, HC_INVALID,
                       "the model is periodic, but %s is a Gmsh mesh, which cannot be",
                       request->path);
    return hc_gmsh_parse(request->path, bytes, length, &mesh->whole, &mesh->shapes, err);
}

static hc_status read_source(hc_sim_mesh *mesh, hc_error *err)
{
    const hc_mesh_request *request = &mesh->request;
    hc_sites *sites = &mesh->sites;
    sites->dim = request->dim;
    memcpy(sites->origin, request->corner, sizeof sites->origin);
    memcpy(sites->length, request->length, sizeof sites->length);
    memcpy(sites->periodic, request->periodic, sizeof sites->periodic);
    if (request->origin != HC_MESH_FILE) {
        sites->count = request->size[0] * request->size[1] * request->size[2];
        return HC_OK;
    }
    if (request->text) return parse(mesh, request->text, strlen(request->text), err);
    char *bytes;
    size_t length;
    hc_status status = hc_mesh_file_read(request->path, &bytes, &length, err);
    if (!status) status = parse(mesh, bytes, length, err);
    free(bytes);
    return status;
}

/// The outline as it travels: this, then its tables.
typedef struct {
    int dim, label_count, group_count;
    int64_t cells;
    double volume;
    size_t name_bytes;
} heading;

// Whether each label is a wall's; for each group whether it is of cells, and its labels; the names.
static size_t table_bytes(const heading *head)
{
    return (size_t)head->label_count + (size_t)head->group_count * (1 + head->label_count) +
           head->name_bytes;
}

static double total_volume(const hc_mesh *whole)
{
    hc_total total = {0};
    for (int64_t cell = 0; cell < whole->cell_count; cell++) {
        hc_sum sum = hc_sum_empty();
        hc_sum_add(&sum, whole->volumes[cell]);
        hc_sum_flush(&sum, &total);
    }
    return hc_total_sum(&total);
}

static heading heading_of(const hc_sim_mesh *mesh)
{
    const hc_mesh *whole = &mesh->whole;
    const hc_sites *sites = &mesh->sites;
    if (!whole->cell_count) {
        const double *length = sites->length;
        return (heading){sites->dim,
                         1 + 2 * sites->dim,
                         2 * sites->dim,
                         sites->count,
                         length[0] * length[1] * (sites->dim == 3 ? length[2] : 1),
                         sizeof "x-" * 2 * sites->dim};
    }
    heading head = {whole->dim, whole->label_count, whole->group_count, whole->cell_count,
                    total_volume(whole)};
    for (int g = 0; g < whole->group_count; g++)
        head.name_bytes += strlen(whole->groups[g].name) + 1;
    return head;
}

static void tabulate_box(const hc_sites *sites, const heading *head, char *tables)
{
    char *next = tables + head->label_count;
    for (int g = 0; g < head->group_count; g++) {
        const int label = hc_wall_label(g / 2, g % 2);
        tables[label] = (char)!sites->periodic[g / 2];
        next[1 + label] = true;
        next += 1 + head->label_count;
        next += sprintf(next, "%c%c", "xyz"[g / 2], "-+"[g % 2]) + 1;
    }
}

static void tabulate_groups(const hc_mesh *whole, char *tables)
{
    for (const hc_face *face = whole->faces; face < whole->faces + whole->face_count; face++)
        if (face->cells[1] == HC_WALL) tables[face->label] = true;
    char *next = tables + whole->label_count;
    for (const hc_mesh_group *group = whole->groups; group < whole->groups + whole->group_count;
         group++) {
        *next++ = (char)group->of_cells;
        next = mempcpy(next, group->has_label, (size_t)whole->label_count);
        next = stpcpy(next, group->name) + 1;
    }
}

static hc_status make_room(hc_arena *arena, const heading *head, char **tables,
                           hc_named_group **groups, hc_error *err)
{
    HC_CATCH(arena, err);
    *tables = HC_NEW(arena, char, table_bytes(head));
    *groups = HC_NEW(arena, hc_named_group, head->group_count);
    return HC_OK;
}

static hc_mesh_outline outline_of(const heading *head, const char *tables, hc_named_group *groups)
{
    const char *next = tables + head->label_count;
    for (int g = 0; g < head->group_count; g++) {
        groups[g] = (hc_named_group){next + 1 + head->label_count, *next, (const bool *)next + 1};
        next = strchr(groups[g].name, '\0') + 1;
    }
    return (hc_mesh_outline){.dim = head->dim,
                             .cells = head->cells,
                             .volume = head->volume,
                             .label_count = head->label_count,
                             .group_count = head->group_count,
                             .groups = groups,
                             .is_wall = (const bool *)tables,
                             .has_walls = memchr(tables, true, (size_t)head->label_count) != NULL};
}

hc_status hc_sim_mesh_open(hc_sim_mesh *mesh, hc_comm *comm, const hc_mesh_request *request,
                           hc_arena *arena, hc_error *err)
{
    const bool leads = hc_comm_rank(comm) == 0;
    mesh->request = *request;
    HC_TRY(hc_comm_agree_asleep(comm, leads ? read_source(mesh, err) : HC_OK, err));

    heading head = heading_of(mesh);
    char *tables = NULL;
    hc_named_group *groups = NULL;
    hc_comm_broadcast(comm, 0, &head, sizeof head);
    HC_TRY(hc_comm_agree(comm, make_room(arena, &head, &tables, &groups, err), err));
    if (!tables || !groups) return HC_FAILED;
    if (leads && mesh->whole.cell_count) tabulate_groups(&mesh->whole, tables);
    if (leads && !mesh->whole.cell_count) tabulate_box(&mesh->sites, &head, tables);
    hc_comm_broadcast(comm, 0, tables, table_bytes(&head));
    mesh->outline = outline_of(&head, tables, groups);
    mesh->outline.name = request->path ? request->path : "the mesh";
    return HC_OK;
}
