// What grids and index lists have alike: their fields, and how those lie in memory.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "libhalo/private.h"

enum { MAX_FIELDS = 4096, MAX_COMPONENTS = 1 << 20 };

static const double max_bytes = 1e18; // keeps every offset within 64 bits

// From the shortest stride up, each must clear all that the shorter ones span.
static bool cells_overlap(const hc_layout *layout, const int64_t cells[HC_AXES])
{
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int64_t stride = imaxabs(layout->stride[axis]);
        int64_t span = layout->cell_bytes;
        for (int other = 0; other < HC_AXES; other++)
            if (other != axis && imaxabs(layout->stride[other]) <= stride)
                span += (cells[other] - 1) * imaxabs(layout->stride[other]);
        if (cells[axis] > 1 && stride < span) return true;
    }
    return false;
}

static hc_status lay_out(hc_halo *halo, int index, const hc_halo_field *given,
                         const hc_extents *extents, hc_error *err)
{
    if ((unsigned)given->type > HC_HALO_BYTE)
        return hc_fail(err, HC_INVALID, "the type of field %d is no hc_halo_type", index);
    if (given->components < 0 || given->components > MAX_COMPONENTS)
        return hc_fail(err, HC_INVALID, "field %d has %d components; it can have up to %d", index,
                       given->components, MAX_COMPONENTS);
    hc_field_plan *field = &halo->fields[index];
    hc_layout *layout = &halo->layouts[index];
    *field = (hc_field_plan){given->type, (int)hc_greater(given->components, 1)};
    layout->cell_bytes = (int64_t)field->components * hc_type_bytes(field->type);

    int64_t cells[HC_AXES], bytes = layout->cell_bytes;
    for (int axis = 0; axis < HC_AXES; axis++) {
        cells[axis] = extents->ghosts[axis][0] + extents->owned[axis] + extents->ghosts[axis][1];
        if (!cells[axis]) return HC_OK;
    }
    const bool dense = !given->stride[0] && !given->stride[1] && !given->stride[2];
    for (int axis = 0; axis < HC_AXES; axis++) {
        const int64_t stride = cells[axis] == 1 ? 0 : dense ? bytes : given->stride[axis];
        if ((double)bytes + (double)(cells[axis] - 1) * fabs((double)stride) > max_bytes)
            return hc_fail(err, HC_INVALID, "field %d would take more than 1e18 bytes", index);
        if (stride % hc_type_bytes(field->type))
            return hc_fail(err, HC_INVALID,
                           "field %d has a stride of %" PRId64 " bytes, but its numbers take %d; "
                           "strides are in bytes",
                           index, stride, hc_type_bytes(field->type));
        const int64_t low = extents->ghosts[axis][0];
        layout->stride[axis] = stride;
        field->origin += (stride < 0 ? cells[axis] - 1 - low : low) * imaxabs(stride);
        bytes += (cells[axis] - 1) * imaxabs(stride);
    }
    field->bytes = bytes;
    if (!cells_overlap(layout, cells)) return HC_OK;
    return hc_fail(err, HC_INVALID,
                   "the strides of field %d make its cells overlap; they are in bytes, and with "
                   "its ghosts it has %" PRId64 " x %" PRId64 " x %" PRId64 " cells of %" PRId64,
                   index, cells[0], cells[1], cells[2], layout->cell_bytes);
}

static hc_status describe(hc_halo *halo, const hc_extents *extents, const hc_halo_field *fields,
                          int count, hc_error *err)
{
    if (count < 1 || count > MAX_FIELDS || !fields)
        return hc_fail(err, HC_INVALID, "a plan needs from 1 to %d fields, not %d", MAX_FIELDS,
                       fields ? count : 0);
    HC_CATCH(&halo->arena, err);
    halo->count = count;
    halo->fields = HC_NEW(&halo->arena, hc_field_plan, count);
    halo->layouts = HC_NEW(&halo->arena, hc_layout, count);
    halo->origins = HC_NEW(&halo->arena, void *, count);
    memcpy(halo->owned, extents->owned, sizeof halo->owned);
    for (int index = 0; index < count; index++)
        HC_TRY(lay_out(halo, index, &fields[index], extents, err));
    return HC_OK;
}

hc_status hc_plan_allocate(hc_halo_context *context, hc_halo **halo, hc_error *err)
{
    hc_halo *made = calloc(1, sizeof *made);
    if (made) made->context = context;
    *halo = made;
    if (hc_network_meet(context->network, made ? HC_OK : hc_fail_memory(err),
                        (hc_token){0, "make different calls"}, err) == HC_OK &&
        made)
        return HC_OK;
    free(made);
    *halo = NULL;
    return err->status;
}

hc_status hc_plan_start(hc_halo *halo, hc_status status, const hc_extents *extents,
                        const hc_halo_field *fields, int count, hc_error *err)
{
    hc_comm *comm = halo->context->comm;
    if (!status) status = describe(halo, extents, fields, count, err);
    HC_TRY(hc_comm_agree(comm, status, err));
    hc_hash hash = {0};
    for (int index = 0; index < halo->count; index++) {
        const int kind[] = {(int)halo->fields[index].type, halo->fields[index].components};
        hash = hc_hash_bytes(hash, kind, sizeof kind);
    }
    if (hc_comm_all_equal(comm, hash.low)) return HC_OK;
    return hc_fail(err, HC_INVALID,
                   "the ranks differ in the number, types or components of their fields");
}

hc_status hc_plan_finish(hc_halo **halo, hc_status status)
{
    if (!status) return HC_OK;
    hc_halo_destroy(*halo);
    *halo = NULL;
    return status;
}

void hc_halo_destroy(hc_halo *halo)
{
    if (!halo) return;
    hc_device *device = halo->context->device;
    hc_error ignored;
    if (halo->has_begun) hc_halo_end(halo, NULL, &ignored);
    for (int motion = 0; motion < HC_MOTIONS; motion++)
        hc_exchange_destroy(halo->exchanges[motion]);
    hc_device_free(device, halo->shifts);
    hc_device_free(device, halo->device_totals);
    hc_device_free_pinned(device, halo->totals);
    hc_arena_free(&halo->arena);
    free(halo);
}

size_t hc_halo_array_bytes(const hc_halo *halo, int index)
{
    return index >= 0 && index < halo->count ? (size_t)halo->fields[index].bytes : 0;
}

hc_status hc_find_origin(const hc_halo *halo, int index, hc_halo_array array, void **origin,
                         hc_error *err)
{
    const int rank = hc_comm_rank(halo->context->comm);
    if (index < 0 || index >= halo->count)
        return hc_fail(err, HC_INVALID, "the plan has fields 0 to %d, not %d", halo->count - 1,
                       index);
    const hc_field_plan *field = &halo->fields[index];
    *origin = NULL;
    if (!field->bytes) return HC_OK;
    if (array.bytes < (size_t)field->bytes)
        return hc_fail(err, HC_INVALID,
                       "array %d on rank %d has %zu bytes, but with its ghosts it needs %" PRId64,
                       index, rank, array.bytes, field->bytes);
    const char *objection = !array.data ? "is NULL"
                            : (uintptr_t)array.data % (uintptr_t)hc_type_bytes(field->type)
                                ? "is not aligned for its type"
                                : hc_device_objection_to(halo->context->device, array.data);
    if (objection)
        return hc_fail(err, HC_INVALID, "array %d on rank %d %s", index, rank, objection);
    *origin = (char *)array.data + field->origin;
    return HC_OK;
}
