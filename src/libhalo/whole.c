// Gathering a grid's field to one rank, and scattering it. Each rank's box passes through host
// memory without gaps, and the root takes them one at a time.
#include <string.h>

#include "device/cuda_driver.h"
#include "libhalo/private.h"

typedef struct {
    hc_halo *halo;
    int index, root;
    bool gathering;
    void *origin;
    char *whole;
    void *box; // pinned, so that a GPU's kernel can reach it
    hc_exchange *copy;
} move;

static hc_status prepare(move *m, hc_halo_array array, hc_halo_array whole, hc_error *err)
{
    const hc_halo *halo = m->halo;
    const hc_partition *partition = &halo->partition;
    if (!partition->dim)
        return hc_fail(err, HC_INVALID, "only a grid's fields can be gathered or scattered");
    if (m->root < 0 || m->root >= partition->ranks)
        return hc_fail(err, HC_INVALID, "there is no rank %d to be the root", m->root);
    HC_TRY(hc_find_origin(halo, m->index, array, &m->origin, err));

    const int64_t cell_bytes = halo->layouts[m->index].cell_bytes, *size = partition->size;
    int64_t cells = halo->owned[0] * halo->owned[1] * halo->owned[2];
    if (hc_comm_rank(halo->context->comm) == m->root) {
        const double needed = (double)(size[0] * size[1] * size[2]) * (double)cell_bytes;
        if (!whole.data || (double)whole.bytes < needed)
            return hc_fail(err, HC_INVALID, "the whole array has %zu bytes, but needs %.0f",
                           whole.data ? whole.bytes : 0, needed);
        if (hc_cuda_driver_is_in_use() && hc_cuda_locate(whole.data).is_device_only)
            return hc_fail(err, HC_INVALID, "the whole array must be in host memory, not a GPU's");
        for (int rank = 0; rank < partition->ranks; rank++) {
            const hc_box box = hc_box_of_rank(partition, rank);
            cells = hc_greater(cells, hc_box_cells(&box));
        }
    }
    m->whole = whole.data;
    return hc_device_alloc_pinned(halo->context->device, (size_t)(cells * cell_bytes), &m->box,
                                  err);
}

static hc_status plan_copy(move *m, hc_error *err)
{
    const hc_layout *layout = &m->halo->layouts[m->index];
    hc_box_copy copy = hc_copy_of_cells(layout->cell_bytes, m->halo->owned);
    *(m->gathering ? &copy.from : &copy.to) = hc_place_in_array(0, layout, (int64_t[HC_AXES]){0});
    *(m->gathering ? &copy.to : &copy.from) = hc_place_densely(1, &copy);
    const hc_route route = {.departures = {&copy, 1}, .origins = 2};
    return hc_exchange_create(m->halo->context->network, &route, &m->copy, err);
}

static hc_status copy_own_box(const move *m, void *stream, hc_error *err)
{
    const hc_halo_context *context = m->halo->context;
    hc_device_order_stream(context->device, HC_QUEUE_EDGE, stream, HC_QUEUE_WAITS);
    hc_exchange_begin(m->copy, HC_QUEUE_EDGE, (void *[]){m->origin, m->box});
    hc_exchange_end(m->copy);
    return hc_network_settle(context->network, err);
}

static void copy_rows(const move *m, const hc_box *box)
{
    const int64_t cell_bytes = m->halo->layouts[m->index].cell_bytes,
                  *size = m->halo->partition.size;
    const size_t bytes = (size_t)(hc_box_extent(box, 0) * cell_bytes);
    char *packed = m->box;
    for (int64_t z = box->lo[2]; z < box->hi[2]; z++)
        for (int64_t y = box->lo[1]; y < box->hi[1]; y++, packed += bytes) {
            char *row = m->whole + ((z * size[1] + y) * size[0] + box->lo[0]) * cell_bytes;
            memcpy(m->gathering ? row : packed, m->gathering ? packed : row, bytes);
        }
}

// The root's own box is the first to leave its buffer, or the last to enter it.
static void pass_boxes(const move *m)
{
    hc_comm *comm = m->halo->context->comm;
    const int ranks = hc_comm_size(comm), me = hc_comm_rank(comm);
    for (int turn = 0; turn < ranks; turn++) {
        const int rank = (m->root + turn + !m->gathering) % ranks;
        if (me != rank && me != m->root) continue;
        const hc_box box = hc_box_of_rank(&m->halo->partition, rank);
        const size_t bytes = (size_t)(hc_box_cells(&box) * m->halo->layouts[m->index].cell_bytes);
        if (m->gathering) hc_comm_pass(comm, rank, m->root, m->box, bytes);
        if (me == m->root) copy_rows(m, &box);
        if (!m->gathering) hc_comm_pass(comm, m->root, rank, m->box, bytes);
    }
}

static hc_status carry_out(move *m, hc_halo_array array, hc_halo_array whole, void *stream,
                           hc_error *err)
{
    const hc_halo_context *context = m->halo->context;
    const hc_token token = {
        (int64_t)((uint64_t)m->root << 32 | (uint32_t)m->index << 1 | m->gathering),
        "name different fields or roots"};
    HC_TRY(hc_network_meet(context->network, prepare(m, array, whole, err), token, err));
    HC_TRY(plan_copy(m, err));
    if (!m->gathering) pass_boxes(m);
    HC_TRY(copy_own_box(m, stream, err));
    if (m->gathering) pass_boxes(m);
    return HC_OK;
}

static hc_status move_whole(move m, hc_halo_array array, hc_halo_array whole, void *stream,
                            hc_error *err)
{
    const hc_status status = carry_out(&m, array, whole, stream, err);
    hc_exchange_destroy(m.copy);
    hc_device_free_pinned(m.halo->context->device, m.box);
    return status;
}

hc_status hc_halo_gather(hc_halo *halo, int index, hc_halo_array array, hc_halo_array whole,
                         int root, void *stream, hc_error *err)
{
    return move_whole((move){halo, index, root, true}, array, whole, stream, err);
}

hc_status hc_halo_scatter(hc_halo *halo, int index, hc_halo_array array, hc_halo_array whole,
                          int root, void *stream, hc_error *err)
{
    return move_whole((move){halo, index, root, false}, array, whole, stream, err);
}
