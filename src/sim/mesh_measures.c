// The geometry that kernels read. Rank 0 works each measure out when some kernel first needs it.
#include <stdlib.h>

#include "base/clock.h"
#include "sim/mesh_storage.h"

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

// A share's order is that of space, as the faces' is, whereas the input's may be any.
static void measure_share(const hc_sim_mesh *mesh, const hc_mesh_share *share, const hc_node *leaf,
                          double *values)
{
    const hc_mesh *whole = &mesh->whole;
#pragma omp parallel for num_threads(mesh->threads) if (share->count.owned > 10000)
    for (int64_t n = 0; n < share->count.owned; n++) {
        const int64_t cell = share->cell_numbers[n];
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
    const double began = hc_clock();
    const hc_node *node = hc_node_of(&setup->model->graph, hc_edge_to(leaf));
    hc_mesh_array array = {.of_sides = hc_is_per_side(node), .element_bytes = sizeof(double)};
    const hc_piece piece = hc_piece_of(setup, &(hc_group){.at_faces = array.of_sides});
    double *values = malloc(((size_t)hc_piece_cells(&piece) + 1) * sizeof *values);
    for (int s = 0; s < setup->mesh->share_count && values && piece.box_count; s++)
        measure_share(setup->mesh, &setup->mesh->shares[s], node, values);
    hc_status status = values ? add_measure(storage, setup, &array, err) : hc_fail_memory(err);
    status = hc_comm_agree(setup->comm, status, err);
    const hc_box everything = hc_whole_grid(setup);
    if (!status) status = hc_mesh_transfer(setup, &array, &everything, values, NULL, err);
    if (!status) storage->measures.items[storage->measures.count - 1].leaf = leaf;
    free(values);
    setup->mesh->seconds += hc_clock() - began;
    return status;
}
