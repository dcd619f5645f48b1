// The front of the back ends' queues, which keeps the first failure.
#include "base/clock.h"
#include "device/backend.h"

static hc_copy planes_as_rows(hc_copy copy)
{
    return (hc_copy){copy.to,       copy.from,       copy.bytes, copy.planes,
                     copy.to_plane, copy.from_plane, .planes = 1};
}

/// The same bytes in as few planes and rows as will hold them.
static hc_copy simplify(hc_copy copy)
{
    if (!copy.planes) copy.planes = 1;
    if (copy.to_plane == copy.rows * copy.to_pitch &&
        copy.from_plane == copy.rows * copy.from_pitch) {
        copy.rows *= copy.planes;
        copy.planes = 1;
    }
    while (copy.rows * copy.planes > 1 &&
           (copy.rows == 1 || (copy.to_pitch == copy.bytes && copy.from_pitch == copy.bytes))) {
        copy.bytes *= copy.rows;
        copy = planes_as_rows(copy);
    }
    return copy;
}

void hc_device_copy(hc_device *device, hc_queue queue, hc_copy copy)
{
    if (device->failure.status || !copy.bytes || !copy.rows) return;
    device->ops->copy(device, queue, simplify(copy), &device->failure);
}

void hc_device_zero(hc_device *device, hc_queue queue, void *memory, size_t bytes)
{
    if (device->failure.status || !bytes) return;
    device->ops->zero(device, queue, memory, bytes, &device->failure);
}

void hc_device_launch(hc_device *device, hc_queue queue, hc_launch launch)
{
    if (device->failure.status || launch.groups <= 0) return;
    device->ops->launch(device, queue, &launch, &device->failure);
}

void hc_device_mark(hc_device *device, hc_queue queue)
{
    if (device->failure.status || !device->ops->mark) return;
    device->ops->mark(device, queue, &device->failure);
}

void hc_device_follow(hc_device *device, hc_queue waiter, hc_queue other)
{
    if (device->failure.status || !device->ops->follow) return;
    device->ops->follow(device, waiter, other, &device->failure);
}

void hc_device_order(hc_device *device, hc_queue waiter, hc_queue other)
{
    if (waiter == other) return;
    hc_device_mark(device, other);
    hc_device_follow(device, waiter, other);
}

void hc_device_order_stream(hc_device *device, hc_queue queue, void *stream, hc_waiter waiter)
{
    if (device->failure.status || !device->ops->order_stream) return;
    device->ops->order_stream(device, queue, stream, waiter, &device->failure);
}

void hc_device_signal(hc_device *device, hc_queue queue, hc_counters counters, uint64_t value)
{
    if (device->failure.status || !counters.count) return;
    device->ops->signal(device, queue, counters, value, &device->failure);
}

void hc_device_await(hc_device *device, hc_queue queue, hc_counters counters, uint64_t value)
{
    if (device->failure.status || !counters.count) return;
    device->ops->await(device, queue, counters, value, &device->failure);
}

void hc_device_release(hc_device *device, hc_counters counters)
{
    if (device->ops->release) device->ops->release(device, counters);
}

void hc_device_stamp(hc_device *device, hc_queue queue, hc_stamp *stamp)
{
    if (!device->ops->stamp)
        stamp->clock = hc_clock();
    else if (!device->failure.status)
        device->ops->stamp(device, queue, stamp, &device->failure);
}

void hc_device_free_stamp(hc_device *device, hc_stamp *stamp)
{
    if (stamp->event) device->ops->free_stamp(device, stamp);
}

double hc_device_seconds_between(hc_device *device, const hc_stamp *first, const hc_stamp *second)
{
    double seconds = second->clock - first->clock;
    while (device->ops->stamp && !device->failure.status &&
           !device->ops->seconds_between(device, first, second, &seconds))
        hc_device_look_out(device);
    return device->failure.status ? 0 : seconds;
}

void hc_device_wait(hc_device *device, hc_queue queue)
{
    // Even after a failure: earlier work may still be using the caller's memory.
    if (device->ops->wait) {
        hc_error later;
        while (device->lookout && device->ops->is_busy(device, queue)) hc_device_look_out(device);
        if (device->ops->wait(device, queue, device->failure.status ? &later : &device->failure))
            device->is_lost = true;
    }
    if (device->failure.status) hc_device_look_out(device);
}

void hc_device_wait_all(hc_device *device)
{
    for (hc_queue queue = 0; queue < device->info.cards * HC_QUEUES; queue++)
        hc_device_wait(device, queue);
}

hc_status hc_device_finish(hc_device *device, hc_error *err)
{
    hc_device_wait_all(device);
    if (device->failure.status) *err = device->failure;
    return device->failure.status;
}

const hc_error *hc_device_failure(const hc_device *device) { return &device->failure; }

bool hc_device_is_lost(const hc_device *device) { return device->is_lost; }

void hc_device_fail(hc_device *device, const hc_error *failure)
{
    if (!device->failure.status) device->failure = *failure;
}

void hc_device_set_lookout(hc_device *device, void (*lookout)(void *), void *argument)
{
    device->lookout = lookout;
    device->lookout_argument = argument;
}

bool hc_device_look_out(hc_device *device)
{
    if (device->lookout) device->lookout(device->lookout_argument);
    return !device->failure.status;
}

void *hc_device_enter(hc_device *device, hc_queue queue)
{
    return device->ops->enter ? device->ops->enter(device, queue) : NULL;
}

void hc_device_leave(hc_device *device)
{
    if (device->ops->leave) device->ops->leave(device);
}

void hc_device_keep_context(hc_device *device) { device->keeps_context = true; }
