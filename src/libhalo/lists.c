// Plans for index lists.
#include <inttypes.h>

#include "halo/list_route.h"
#include "libhalo/private.h"

static const int64_t max_cells = INT64_C(1000000000000000);

static hc_status check_lists(const hc_halo_lists *lists, const hc_halo_field *fields, int count,
                             hc_error *err)
{
    if (!lists) return hc_fail(err, HC_INVALID, "`lists` is NULL");
    if (lists->owned < 0 || lists->ghosts < 0 || lists->owned > max_cells - lists->ghosts)
        return hc_fail(err, HC_INVALID,
                       "a rank cannot have %" PRId64 " owned cells and %" PRId64 " ghosts",
                       lists->owned, lists->ghosts);
    if (lists->owned + lists->ghosts && !lists->ids)
        return hc_fail(err, HC_INVALID, "the lists have cells but no `ids`");
    if (lists->ghosts && !lists->shifts != !lists->dim)
        return hc_fail(err, HC_INVALID, "`shifts` and `dim` must be given together");
    if (lists->dim && fields && count > 0 &&
        (fields->type != HC_HALO_F64 || hc_greater(fields->components, 1) != lists->dim))
        return hc_fail(err, HC_INVALID,
                       "with shifts, the first field must be the positions: %d of HC_HALO_F64",
                       lists->dim);
    return HC_OK;
}

static hc_status find_actions(const hc_halo *halo, hc_arena *arena, hc_copy_action **actions,
                              hc_error *err)
{
    static const hc_copy_action adding[] = {[HC_HALO_F64] = HC_ADD_F64,
                                            [HC_HALO_F32] = HC_ADD_F32,
                                            [HC_HALO_I64] = HC_ADD_I64,
                                            [HC_HALO_I32] = HC_ADD_I32};
    HC_CATCH(arena, err);
    *actions = HC_NEW(arena, hc_copy_action, halo->count);
    for (int index = 0; index < halo->count; index++)
        (*actions)[index] = adding[halo->fields[index].type];
    return HC_OK;
}

static hc_status add_exchange(hc_halo *halo, hc_halo_motion motion, hc_status status,
                              const hc_route *route, hc_error *err)
{
    HC_TRY(hc_comm_agree(halo->context->comm, status, err));
    return hc_exchange_create(halo->context->network, route, &halo->exchanges[motion], err);
}

static hc_status add_reverse(hc_halo *halo, const hc_list_shape *shape, hc_arena *scratch,
                             hc_error *err)
{
    for (int index = 0; index < halo->count; index++)
        if (halo->fields[index].type == HC_HALO_BYTE)
            halo->objections[HC_HALO_REVERSE] = "a field of HC_HALO_BYTE cannot be added";
    if (halo->objections[HC_HALO_REVERSE]) return HC_OK;
    hc_route route;
    hc_copy_action *actions = NULL;
    hc_status status = find_actions(halo, scratch, &actions, err);
    if (!status) status = hc_reverse_route(shape, actions, scratch, &route, err);
    return add_exchange(halo, HC_HALO_REVERSE, status, &route, err);
}

static hc_status add_shifts(hc_halo *halo, const hc_halo_lists *lists, hc_error *err)
{
    if (!lists->dim) halo->objections[HC_HALO_POSITIONS] = "this plan was given no shifts";
    if (!lists->dim) return HC_OK;
    hc_box_copy add = hc_copy_of_cells(halo->layouts->cell_bytes, (int64_t[]){lists->ghosts, 1, 1});
    add.action = HC_ADD_F64;
    add.to = hc_place_in_array(0, halo->layouts, (int64_t[]){lists->owned, 0, 0});
    add.from = hc_place_densely(1, &add);
    const hc_route route = {.departures = {&add, 1}, .origins = 2};
    const hc_status status = hc_device_upload(halo->context->device, 0, lists->shifts,
                                              (size_t)hc_box_copy_bytes(&add), &halo->shifts, err);
    return add_exchange(halo, HC_HALO_POSITIONS, status, &route, err);
}

static hc_status create(hc_halo *halo, const hc_halo_lists *lists, const hc_halo_field *fields,
                        int count, hc_arena *scratch, hc_error *err)
{
    hc_comm *comm = halo->context->comm;
    const hc_status status = check_lists(lists, fields, count, err);
    hc_extents extents = {0};
    if (!status) extents = (hc_extents){{lists->owned, 1, 1}, {{0, lists->ghosts}}};
    HC_TRY(hc_plan_start(halo, status, &extents, fields, count, err));
    if (status) return status;
    if (!hc_comm_all_equal(comm, (uint64_t)lists->dim))
        return hc_fail(err, HC_INVALID, "`dim` is not the same on every rank");

    hc_list_shape shape = {.rank = hc_comm_rank(comm),
                           .owned = lists->owned,
                           .layouts = halo->layouts,
                           .arrays = count};
    const hc_cell_ids ids = {lists->owned, lists->ghosts, lists->ids, lists->owners};
    HC_TRY(hc_link_ghosts(comm, &ids, scratch, &shape.links, err));
    hc_route route;
    HC_TRY(add_exchange(halo, HC_HALO_FORWARD, hc_forward_route(&shape, scratch, &route, err),
                        &route, err));
    HC_TRY(add_reverse(halo, &shape, scratch, err));
    return add_shifts(halo, lists, err);
}

hc_status hc_halo_create_lists(hc_halo_context *context, const hc_halo_lists *lists,
                               const hc_halo_field *fields, int count, hc_halo **halo,
                               hc_error *err)
{
    HC_TRY(hc_plan_allocate(context, halo, err));
    hc_arena scratch = {.is_unlimited = true};
    const hc_status status = create(*halo, lists, fields, count, &scratch, err);
    hc_arena_free(&scratch);
    return hc_plan_finish(halo, status);
}
