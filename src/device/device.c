// The front of the back ends: choosing one, judging what fits, and keeping the first failure.
#include "device/device.h"

#include <stdio.h>
#include <stdlib.h>

#include "device/backend.h"
#include "device/cache.h"
#include "device/host.h"
#include "device/share.h"

static hc_status open_with(const hc_device_ops *ops, hc_comm *comm, int threads, hc_device **out,
                           hc_error *err)
{
    hc_device *device = calloc(1, sizeof *device);
    hc_status status = hc_comm_agree(comm, device ? HC_OK : hc_fail_memory(err), err);
    if (status || !device) {
        free(device);
        return HC_FAILED;
    }
    device->ops = ops;
    device->comm = comm;
    if ((status = hc_comm_agree(comm, ops->open(device, threads, err), err))) {
        hc_device_close(device);
        return status;
    }
    *out = device;
    return HC_OK;
}

hc_status hc_device_open(hc_comm *comm, hc_backend backend, int threads, hc_device **device,
                         hc_error *err)
{
    *device = NULL;
    if (backend == HC_CPU) return open_with(&hc_cpu_ops, comm, threads, device, err);
    if (backend == HC_CUDA && threads)
        return hc_fail(err, HC_INVALID,
                       "--threads is for the CPU; leave it out with --backend cuda");
    if (backend == HC_CUDA) return open_with(&hc_cuda_ops, comm, 0, device, err);
    if (backend != HC_AUTO_BACKEND)
        return hc_fail(err, HC_INVALID, "there is no back end number %d", (int)backend);

    hc_error why = {.message = "--threads asks for the CPU"};
    if (!threads && open_with(&hc_cuda_ops, comm, 0, device, &why) == HC_OK) return HC_OK;
    HC_TRY(open_with(&hc_cpu_ops, comm, threads, device, err));
    hc_device_info *info = &(*device)->info;
    snprintf(info->why_cpu, sizeof info->why_cpu, "%.*s", (int)sizeof info->why_cpu - 1,
             why.message);
    return HC_OK;
}

void hc_device_close(hc_device *device)
{
    if (!device) return;
    while (device->kernels) {
        hc_kernel *kernel = device->kernels;
        device->kernels = kernel->next;
        device->ops->unload(device, kernel);
        free(kernel);
    }
    device->ops->close(device);
    free(device);
}

const hc_device_info *hc_device_get_info(const hc_device *device) { return &device->info; }

void hc_device_describe(hc_text *text)
{
    hc_cpu_ops.describe(text);
    char folder[PATH_MAX];
    hc_error why;
    if (hc_cache_find_folder(folder, &why))
        hc_describe(text, "kernel cache", "off: %s", why.message);
    else
        hc_describe(text, "kernel cache", "%s", folder);
    hc_cuda_ops.describe(text);
}

hc_status hc_device_check_room(hc_device *device, double device_bytes, double host_bytes,
                               hc_error *err)
{
    hc_claim mine = {.host = {host_bytes, hc_host_free_memory("")}};
    hc_status status = HC_OK;
    if (device->ops->free_memory) {
        mine.gpu.needed = device_bytes;
        status = device->ops->free_memory(device, &mine.gpu.available, &mine.card, err);
    } else {
        mine.host.needed += device_bytes;
    }
    hc_comm *node = hc_comm_node(device->comm);
    void *claims = NULL;
    HC_TRY(hc_gather_records(device->comm, node, status, &mine, sizeof mine, &claims, err));
    status = hc_share_memory(claims, hc_comm_size(node), hc_comm_rank(node), err);
    free(claims);
    return hc_comm_agree(device->comm, status, err);
}

hc_status hc_device_alloc(hc_device *device, size_t bytes, void **memory, hc_error *err)
{
    *memory = NULL;
    return device->ops->alloc(device, bytes ? bytes : 1, memory, err);
}

void hc_device_free(hc_device *device, void *memory)
{
    if (memory) device->ops->free(device, memory);
}

hc_status hc_device_alloc_pinned(hc_device *device, size_t bytes, void **memory, hc_error *err)
{
    *memory = NULL;
    return device->ops->alloc_pinned(device, bytes ? bytes : 1, memory, err);
}

void hc_device_free_pinned(hc_device *device, void *memory)
{
    if (memory) device->ops->free_pinned(device, memory);
}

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

void hc_device_order(hc_device *device, hc_queue waiter, hc_queue other)
{
    if (device->failure.status || !device->ops->order || waiter == other) return;
    device->ops->order(device, waiter, other, &device->failure);
}

void hc_device_wait(hc_device *device, hc_queue queue)
{
    // Even after a failure: earlier work may still be using the caller's memory.
    hc_error later;
    if (device->ops->wait)
        device->ops->wait(device, queue, device->failure.status ? &later : &device->failure);
}

hc_status hc_device_finish(hc_device *device, hc_error *err)
{
    for (hc_queue queue = 0; queue < HC_QUEUES; queue++) hc_device_wait(device, queue);
    if (device->failure.status) *err = device->failure;
    return device->failure.status;
}

hc_kernel_usage hc_kernel_get_usage(hc_device *device, const hc_kernel *kernel, int threads)
{
    return device->ops->usage ? device->ops->usage(device, kernel, threads) : (hc_kernel_usage){0};
}
