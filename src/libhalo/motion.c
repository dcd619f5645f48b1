// Running a plan. Its work is in the edge queue, which leaves the caller's stream free meanwhile.
#include "libhalo/private.h"

static hc_status check_start(hc_halo *halo, hc_halo_motion motion, const hc_halo_array *arrays,
                             hc_error *err)
{
    if ((unsigned)motion >= HC_MOTIONS)
        return hc_fail(err, HC_INVALID, "%d is no hc_halo_motion", (int)motion);
    if (halo->objections[motion]) return hc_fail(err, HC_INVALID, "%s", halo->objections[motion]);
    if (halo->has_begun)
        return hc_fail(err, HC_INVALID, "this plan's last exchange has not been ended");
    if (!arrays) return hc_fail(err, HC_INVALID, "`arrays` is NULL");
    for (int index = 0; index < halo->count; index++)
        HC_TRY(hc_find_origin(halo, index, arrays[index], &halo->origins[index], err));
    return HC_OK;
}

// After a failure, work that is queued may be waiting for a rank that has stopped.
static hc_status report_failure(hc_device *device, hc_error *err)
{
    return hc_device_failure(device)->status ? hc_device_finish(device, err) : HC_OK;
}

// The other ranks have gone ahead, and will be waiting for this one. An earlier failure is the one
// that they know of, so its message stands.
static hc_status stop_all_ranks(const hc_halo_context *context, hc_error *err)
{
    if (hc_comm_size(context->comm) > 1) hc_device_fail(context->device, err);
    report_failure(context->device, err);
    return err->status;
}

static hc_exchange *exchange_of(const hc_halo *halo)
{
    return halo->exchanges[halo->motion == HC_HALO_REVERSE ? HC_HALO_REVERSE : HC_HALO_FORWARD];
}

hc_status hc_halo_begin(hc_halo *halo, hc_halo_motion motion, const hc_halo_array *arrays,
                        void *stream, hc_error *err)
{
    const hc_halo_context *context = halo->context;
    const hc_status status = check_start(halo, motion, arrays, err);
    if (!halo->was_checked)
        HC_TRY(hc_network_meet(context->network, status,
                               (hc_token){motion, "ask for different motions"}, err));
    else if (status)
        return stop_all_ranks(context, err);
    halo->was_checked = true;

    halo->motion = motion;
    hc_device_order_stream(context->device, HC_QUEUE_EDGE, stream, HC_QUEUE_WAITS);
    hc_exchange_begin(exchange_of(halo), HC_QUEUE_EDGE, halo->origins);
    HC_TRY(report_failure(context->device, err));
    halo->has_begun = true;
    return HC_OK;
}

hc_status hc_halo_end(hc_halo *halo, void *stream, hc_error *err)
{
    hc_device *device = halo->context->device;
    if (!halo->has_begun) {
        HC_TRY(report_failure(device, err));
        hc_error_set(err, HC_INVALID, "this plan has no exchange to end");
        return halo->was_checked ? stop_all_ranks(halo->context, err) : HC_INVALID;
    }
    halo->has_begun = false;
    hc_exchange_end(exchange_of(halo));
    if (halo->motion == HC_HALO_POSITIONS) {
        hc_exchange *shift = halo->exchanges[HC_HALO_POSITIONS];
        hc_exchange_begin(shift, HC_QUEUE_EDGE, (void *[]){halo->origins[0], halo->shifts});
        hc_exchange_end(shift);
    }
    hc_device_order_stream(device, HC_QUEUE_EDGE, stream, HC_STREAM_WAITS);
    return report_failure(device, err);
}

hc_status hc_halo_progress(hc_halo_context *context, hc_error *err)
{
    hc_device_look_out(context->device);
    return report_failure(context->device, err);
}

hc_status hc_halo_exchange(hc_halo *halo, hc_halo_motion motion, const hc_halo_array *arrays,
                           void *stream, hc_error *err)
{
    HC_TRY(hc_halo_begin(halo, motion, arrays, stream, err));
    return hc_halo_end(halo, stream, err);
}
