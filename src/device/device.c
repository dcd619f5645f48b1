// Choosing a back end, opening it and closing it.
#include "device/device.h"

#include <stdlib.h>

#include "device/backend.h"
#include "device/binding.h"
#include "device/cache.h"

static hc_status open_with(const hc_device_ops *ops, hc_comm *comm, hc_device_request request,
                           hc_device **out, hc_error *err)
{
    hc_device *device = calloc(1, sizeof *device);
    hc_status status = hc_comm_agree(comm, device ? HC_OK : hc_fail_memory(err), err);
    if (status || !device) {
        free(device);
        return HC_FAILED;
    }
    *device = (hc_device){.ops = ops, .comm = comm, .info.cards = 1};
    if (ops->list_gpus) status = hc_bind_gpus(device, request, err);
    if (!status) status = hc_comm_agree(comm, ops->open(device, request, err), err);
    if (status) {
        ops->close(device);
        free(device);
        return status;
    }
    *out = device;
    return HC_OK;
}

hc_status hc_device_open(hc_comm *comm, hc_device_request request, hc_device **device,
                         hc_error *err)
{
    *device = NULL;
    if (request.backend == HC_CPU) return open_with(&hc_cpu_ops, comm, request, device, err);
    if (request.backend == HC_CUDA && request.threads)
        return hc_fail(err, HC_INVALID,
                       "--threads is for the CPU; leave it out with --backend cuda");
    if (request.backend == HC_CUDA) return open_with(&hc_cuda_ops, comm, request, device, err);
    if (request.backend != HC_AUTO_BACKEND)
        return hc_fail(err, HC_INVALID, "there is no back end number %d", (int)request.backend);

    hc_error why = {0};
    if (!request.threads && open_with(&hc_cuda_ops, comm, request, device, &why) == HC_OK)
        return HC_OK;
    if (why.status == HC_INVALID) return hc_fail(err, HC_INVALID, "%s", why.message);
    return open_with(&hc_cpu_ops, comm, request, device, err);
}

void hc_device_close(hc_device *device)
{
    if (!device) return;
    hc_device_wait_all(device);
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

hc_kernel_usage hc_kernel_get_usage(hc_device *device, const hc_kernel *kernel)
{
    return device->ops->usage ? device->ops->usage(device, kernel) : (hc_kernel_usage){0};
}
