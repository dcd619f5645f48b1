// Sums, minima and maxima over all ranks.
#include <inttypes.h>
#include <math.h>

#include "base/arithmetic_mode.h"
#include "halo/templates/reduce.h"
#include "halo/totals.h"
#include "libhalo/private.h"

static void reduce_on_host(const void *args, long long group, void *scratch)
{
    (void)scratch;
    hc_reduce_group(args, group, 0, 1);
}

static int64_t groups_of(const hc_reduce_args *args)
{
    const int64_t cells = args->extent[0] * args->extent[1] * args->extent[2];
    return hc_ceil_div(cells, HC_REDUCE_GROUP_CELLS) * args->components;
}

static hc_status choose(hc_halo_reduction reduction, hc_reduce_args *args, hc_error *err)
{
    if ((unsigned)reduction > HC_HALO_MAX)
        return hc_fail(err, HC_INVALID, "%d is no hc_halo_reduction", (int)reduction);
    args->is_sum = reduction == HC_HALO_SUM;
    args->sign = reduction == HC_HALO_MIN ? -1 : 1;
    return HC_OK;
}

// `status` is that of finding this rank's `totals`. They are of field `index`, or -1 for numbers.
static hc_status combine(const hc_halo_context *context, hc_status status, int index,
                         const hc_reduce_args *args, hc_total *totals, double *results,
                         hc_error *err)
{
    if (!status && !results) status = hc_fail(err, HC_INVALID, "there is no place for the result");
    const int kind = args->is_sum ? 0 : args->sign < 0 ? 1 : 2;
    const hc_token token = {(int64_t)index * 3 + kind, "name different fields or reductions"};
    if (hc_network_meet(context->network, status, token, err) || status) return err->status;
    hc_totals_combine(context->comm, totals, args->components);
    const fenv_t callers = hc_enter_default_arithmetic();
    for (int c = 0; c < args->components; c++) {
        const double value =
            args->is_sum ? hc_total_sum(&totals[c]) : args->sign * hc_total_max(&totals[c]);
        results[c] = isnan(value) ? NAN : value;
    }
    return hc_leave_arithmetic(&callers, HC_OK);
}

static hc_status allocate_totals(hc_halo *halo, hc_error *err)
{
    hc_device *device = halo->context->device;
    int64_t most = 0;
    for (const hc_field_plan *field = halo->fields; field < halo->fields + halo->count; field++)
        if (field->type <= HC_HALO_F32) most = hc_greater(most, field->components);
    const size_t bytes = (size_t)most * sizeof(hc_total);
    if (!halo->device_totals) HC_TRY(hc_device_alloc(device, 0, bytes, &halo->device_totals, err));
    return hc_device_alloc_pinned(device, bytes, &halo->totals, err);
}

static hc_status reduce_own_cells(hc_halo *halo, int index, hc_halo_array array, void *stream,
                                  hc_reduce_args *args, hc_error *err)
{
    void *origin;
    HC_TRY(hc_find_origin(halo, index, array, &origin, err));
    const hc_field_plan *field = &halo->fields[index];
    if (field->type > HC_HALO_F32)
        return hc_fail(err, HC_INVALID, "field %d is not of HC_HALO_F64 or HC_HALO_F32", index);
    if (!halo->totals) HC_TRY(allocate_totals(halo, err));
    args->origin = origin;
    args->totals = halo->device_totals;
    args->components = field->components;
    args->number_bytes = hc_type_bytes(field->type);
    for (int axis = 0; axis < HC_AXES; axis++) {
        args->extent[axis] = halo->owned[axis];
        args->stride[axis] = halo->layouts[index].stride[axis];
    }

    hc_device *device = halo->context->device;
    const size_t bytes = (size_t)field->components * sizeof(hc_total);
    hc_device_order_stream(device, HC_QUEUE_MAIN, stream, HC_QUEUE_WAITS);
    hc_device_zero(device, HC_QUEUE_MAIN, args->totals, bytes);
    hc_device_launch(device, HC_QUEUE_MAIN,
                     (hc_launch){.kernel = halo->context->reducer,
                                 .built_in = reduce_on_host,
                                 .args = args,
                                 .args_bytes = sizeof *args,
                                 .groups = groups_of(args),
                                 .threads = HC_REDUCE_THREADS});
    hc_device_copy(device, HC_QUEUE_MAIN, (hc_copy){halo->totals, args->totals, bytes, .rows = 1});
    return HC_OK;
}

hc_status hc_halo_reduce(hc_halo *halo, int index, hc_halo_array array, hc_halo_reduction reduction,
                         double *results, void *stream, hc_error *err)
{
    hc_reduce_args args = {0};
    hc_status status = choose(reduction, &args, err);
    if (!status) status = reduce_own_cells(halo, index, array, stream, &args, err);
    return combine(halo->context, status, index, &args, halo->totals, results, err);
}

hc_status hc_halo_reduce_numbers(hc_halo_context *context, const double *numbers, int64_t count,
                                 hc_halo_reduction reduction, double *result, hc_error *err)
{
    hc_total total = {0};
    hc_reduce_args args = {(const char *)numbers, {count, 1, 1}, {sizeof *numbers}, &total, 1,
                           sizeof *numbers};
    hc_status status = choose(reduction, &args, err);
    if (count < 0 || (count && !numbers))
        status = hc_fail(err, HC_INVALID, "there are not %" PRId64 " numbers to reduce", count);
    const fenv_t callers = hc_enter_default_arithmetic();
    for (int64_t group = 0; !status && group < groups_of(&args); group++)
        reduce_on_host(&args, group, NULL);
    return hc_leave_arithmetic(&callers, combine(context, status, -1, &args, &total, result, err));
}
