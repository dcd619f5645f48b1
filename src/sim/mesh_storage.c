#include "sim/mesh_storage.h"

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
    for (const hc_node *node = graph->nodes.items; node < HC_END(graph->nodes); node++)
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
