// What a mesh keeps on a rank's cards besides its fields, and how values get there and back.
#pragma once

#include "base/kernel_mesh.h"
#include "halo/exchange.h"
#include "sim/setup.h"

/// One measure of the geometry, in f64.
typedef struct {
    hc_id leaf;
    void *memory[HC_MAX_CARDS];
} hc_measure;

/// Starts zeroed.
typedef struct {
    void *tables[HC_MAX_CARDS][3]; ///< the first of each share's, which kernels read
    HC_LIST(hc_measure) measures;  ///< those that some kernel has needed
} hc_mesh_storage;

/// The elements of an array of cells with their ghosts, or of sides.
int64_t hc_mesh_elements(const hc_setup *setup, int card, bool of_sides);

/// The bytes on a card of its tables, and of all the measures that the model reads.
double hc_mesh_fixed_bytes(const hc_setup *setup, int card);

hc_status hc_mesh_storage_init(hc_mesh_storage *storage, const hc_setup *setup, hc_error *err);
void hc_mesh_storage_free(hc_mesh_storage *storage, const hc_setup *setup);

/// A card's frame, with its tables filled in.
hc_mesh_frame hc_mesh_frame_of(const hc_mesh_storage *storage, int card);

/// Puts the measure that an HC_OP_GEOMETRY reads on the cards, unless it is there. Collective.
hc_status hc_mesh_need_measure(hc_mesh_storage *storage, hc_setup *setup, hc_id leaf,
                               hc_error *err);

/// NULL if it is not there.
const void *hc_mesh_measure(const hc_mesh_storage *storage, hc_id leaf, int card);

/// An array on this rank's cards.
typedef struct {
    void *memory[HC_MAX_CARDS];
    bool of_sides;
    size_t element_bytes;
} hc_mesh_array;

/// Copies a window of the input's order from rank 0's `from`, or else to its `to`. Collective.
hc_status hc_mesh_transfer(const hc_setup *setup, const hc_mesh_array *array, const hc_box *window,
                           const void *from, void *to, hc_error *err);

/// The exchange that fills the ghosts of that many arrays of cells. Collective.
hc_status hc_mesh_exchange(const hc_setup *setup, hc_network *network, const hc_layout *layouts,
                           int arrays, hc_exchange **exchange, hc_error *err);
