#include "sim/blow_up.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/walk.h"

// Twice the least global index of a cell that is not finite, plus 1 if it is NaN.
static int64_t find_first_bad(const hc_piece *piece, const void *values)
{
    int64_t first = INT64_MAX, at = 0;
    for (const hc_box *box = piece->boxes; box < piece->boxes + piece->box_count; box++)
        for (int64_t k = box->lo[2]; k < box->hi[2]; k++)
            for (int64_t j = box->lo[1]; j < box->hi[1]; j++)
                for (int64_t i = box->lo[0]; i < box->hi[0]; i++, at++) {
                    const double value = piece->element_bytes == HC_F32
                                             ? ((const float *)values)[at]
                                             : ((const double *)values)[at];
                    const int64_t index = (k * piece->size[1] + j) * piece->size[0] + i;
                    if (!isfinite(value)) first = hc_lesser(first, 2 * index + (isnan(value) != 0));
                }
    return first;
}

static int64_t cell_of_side(const hc_mesh *mesh, int64_t side)
{
    return mesh->faces[mesh->sides[side] / 2].cells[mesh->sides[side] % 2];
}

hc_status hc_find_blow_up(hc_storage *storage, int array, hc_blow_up *found, hc_error *err)
{
    const bool of_sides = hc_pool_holds_sides(&storage->pool, array);
    hc_walk walk;
    hc_walk_begin(&walk, storage->setup, &(hc_group){.at_faces = of_sides}, false);
    const hc_piece piece = walk.whole;
    HC_TRY(hc_walk_allocate(&walk, err));
    hc_status status = HC_OK;
    int64_t first = INT64_MAX;
    while (!status && hc_walk_next(&walk))
        if (!(status = hc_storage_download(storage, array, &walk.window, walk.all, err)))
            first = hc_lesser(first, find_first_bad(&walk.part, walk.all));
    free(walk.all);
    if (status) return status;
    if (of_sides && first < INT64_MAX)
        first = 2 * cell_of_side(&storage->setup->mesh->whole, first / 2) + first % 2;
    hc_comm_reduce_i64(storage->setup->comm, HC_COMM_MIN, &first, 1);

    *found = (hc_blow_up){first == INT64_MAX ? NULL : first % 2 ? "NaN" : "infinite"};
    int64_t index = first / 2;
    for (int axis = 0, length = 0; axis < piece.dim; index /= piece.size[axis++])
        length += snprintf(found->cell + length, sizeof found->cell - length, "%s%" PRId64,
                           axis ? ", " : "", index % piece.size[axis]);
    return HC_OK;
}
