#include "sim/mesh_storage.h"

#include <stdlib.h>
#include <string.h>

#include "halo/list_route.h"

enum { KERNEL_TABLES = 3 };

int64_t hc_mesh_elements(const hc_setup *setup, int card, bool of_sides)
{
    const hc_share_counts *count = &hc_share_on(setup, card)->count;
    return setup->mesh->slice + (of_sides ? count->sides : count->first_ghost + count->ghosts);
}

double hc_mesh_fixed_bytes(const hc_setup *setup, int card)
{
    const hc_graph *graph = &setup->model->graph;
    double bytes = 0;
    for (int k = 0; k < KERNEL_TABLES; k++)
        bytes += (double)hc_mesh_share_table(hc_share_on(setup, card), setup->mesh->slice, k).bytes;
    for (const hc_node *node = graph->nodes.items; node < graph->nodes.items + graph->nodes.count;
         node++)
        if (node->op == HC_OP_GEOMETRY)
            bytes += (double)hc_mesh_elements(setup, card, hc_is_per_side(node)) * sizeof(double);
    return bytes;
}

hc_status hc_mesh_storage_init(hc_mesh_storage *storage, const hc_setup *setup, hc_error *err)
{
    for (int card = 0; card < setup->cards; card++)
        for (int k = 0; k < KERNEL_TABLES; k++) {
            const hc_share_table table =
                hc_mesh_share_table(hc_share_on(setup, card), setup->mesh->slice, k);
            HC_TRY(hc_device_upload(setup->device, card, *table.memory, table.bytes,
                                    &storage->tables[card][k], err));
        }
    return HC_OK;
}

void hc_mesh_storage_free(hc_mesh_storage *storage, const hc_setup *setup)
{
    for (int card = 0; card < setup->cards; card++) {
        for (int k = 0; k < KERNEL_TABLES; k++)
            hc_device_free(setup->device, storage->tables[card][k]);
        for (int k = 0; k < storage->measures.count; k++)
            hc_device_free(setup->device, storage->measures.items[k].memory[card]);
    }
}

hc_mesh_frame hc_mesh_frame_of(const hc_mesh_storage *storage, int card)
{
    void *const *tables = storage->tables[card];
    return (hc_mesh_frame){
        .side_counts = tables[0], .first_sides = tables[1], .neighbours = tables[2]};
}

const void *hc_mesh_measure(const hc_mesh_storage *storage, hc_id leaf, int card)
{
    for (int k = 0; k < storage->measures.count; k++)
        if (storage->measures.items[k].leaf == leaf) return storage->measures.items[k].memory[card];
    return NULL;
}

static double measure_cell(const hc_mesh *mesh, hc_geometry kind, int which, int64_t cell)
{
    switch (kind) {
    case HC_CELL_NUMBER: return (double)cell;
    case HC_SITE: return mesh->sites[cell][which];
    case HC_VOLUME: return mesh->volumes[cell];
    default: return mesh->groups[which].has_label[mesh->cell_labels ? mesh->cell_labels[cell] : 0];
    }
}

static double measure_side(const hc_mesh *mesh, hc_geometry kind, int which, int64_t cell,
                           const hc_side *side)
{
    const bool is_wall = side->across == HC_WALL;
    switch (kind) {
    case HC_AREA: return side->area;
    case HC_DISTANCE: return side->distance;
    case HC_NORMAL: return side->normal[which];
    case HC_LINK: return side->link[which];
    case HC_CENTROID: return side->centroid[which];
    case HC_ON_WALL: return is_wall;
    case HC_FACE_GROUP: return mesh->groups[which].has_label[side->label];
    default: break;
    }
    kind -= HC_OF_NEIGHBOUR;
    if (is_wall && kind == HC_SITE) return mesh->sites[cell][which] + side->link[which];
    return measure_cell(mesh, kind, which, is_wall ? cell : side->across);
}

static void measure_all(const hc_sim_mesh *mesh, const hc_node *leaf, double *values)
{
    const hc_mesh *whole = &mesh->whole;
#pragma omp parallel for num_threads(mesh->threads)
    for (int64_t cell = 0; cell < whole->cell_count; cell++) {
        if (!hc_is_per_side(leaf)) {
            values[cell] = measure_cell(whole, leaf->slot, leaf->state, cell);
            continue;
        }
        for (int64_t k = whole->first_side[cell]; k < whole->first_side[cell + 1]; k++) {
            const hc_side side = hc_mesh_side(whole, k);
            values[k] = measure_side(whole, leaf->slot, leaf->state, cell, &side);
        }
    }
}

static hc_status add_measure(hc_mesh_storage *storage, hc_setup *setup, hc_mesh_array *array,
                             hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    const int position = HC_PUSH(&setup->arena, storage->measures, (hc_measure){0});
    void **memory = storage->measures.items[position].memory;
    for (int card = 0; card < setup->cards; card++) {
        const size_t elements = (size_t)hc_mesh_elements(setup, card, array->of_sides);
        HC_TRY(hc_device_alloc(setup->device, card, elements * sizeof(double), &memory[card], err));
        array->memory[card] = memory[card];
    }
    return HC_OK;
}

hc_status hc_mesh_need_measure(hc_mesh_storage *storage, hc_setup *setup, hc_id leaf, hc_error *err)
{
    if (hc_mesh_measure(storage, leaf, 0)) return HC_OK;
    const hc_node *node = hc_node_of(&setup->model->graph, hc_edge_to(leaf));
    hc_mesh_array array = {.of_sides = hc_is_per_side(node), .element_bytes = sizeof(double)};
    const hc_piece piece = hc_piece_of(setup, &(hc_group){.at_faces = array.of_sides});
    double *values = malloc(((size_t)hc_piece_cells(&piece) + 1) * sizeof *values);
    if (values) measure_all(setup->mesh, node, values);
    hc_status status = values ? add_measure(storage, setup, &array, err) : hc_fail_memory(err);
    status = hc_comm_agree(setup->comm, status, err);
    const hc_box everything = hc_whole_grid(setup);
    if (!status) status = hc_mesh_transfer(setup, &array, &everything, values, NULL, err);
    if (!status) storage->measures.items[storage->measures.count - 1].leaf = leaf;
    free(values);
    return status;
}

static hc_cells_by_rank by_peer(hc_arena *arena, const hc_shared_cell *list, int64_t count)
{
    HC_LIST(hc_message) runs = {0};
    long long *cells = HC_NEW(arena, long long, (size_t)count);
    for (int64_t k = 0; k < count; k++) {
        if (!k || list[k].peer != list[k - 1].peer)
            HC_PUSH(arena, runs, (hc_message){list[k].peer, (size_t)k * sizeof *cells});
        runs.items[runs.count - 1].bytes += sizeof *cells;
        cells[k] = list[k].cell;
    }
    return (hc_cells_by_rank){{runs.items, runs.count, (size_t)count * sizeof *cells}, cells};
}

static hc_status route_share(const hc_setup *setup, int card, hc_list_shape *shape, hc_arena *arena,
                             hc_route *route, hc_error *err)
{
    HC_CATCH(arena, err);
    const hc_mesh_share *share = hc_share_on(setup, card);
    shape->rank = setup->mesh->first_share + card;
    shape->owned = share->count.owned;
    shape->links.ghosts = by_peer(arena, share->ghosts, share->count.ghosts);
    shape->links.wanted = by_peer(arena, share->wanted, share->count.wanted);
    return hc_forward_route(shape, arena, route, err);
}

hc_status hc_mesh_exchange(const hc_setup *setup, hc_network *network, const hc_layout *layouts,
                           int arrays, hc_exchange **exchange, hc_error *err)
{
    hc_arena arena = {.is_unlimited = true};
    hc_list_shape shape = {.layouts = layouts, .arrays = arrays};
    hc_route routes[HC_MAX_CARDS] = {0};
    hc_status status = HC_OK;
    for (int card = 0; card < setup->cards && !status; card++)
        status = route_share(setup, card, &shape, &arena, &routes[card], err);
    status = hc_comm_agree(setup->comm, status, err);
    if (!status) status = hc_exchange_create(network, routes, exchange, err);
    hc_arena_free(&arena);
    return status;
}
