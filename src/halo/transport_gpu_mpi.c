// Messages through an MPI that takes a GPU's addresses. It knows no streams, so the host waits.
#include <stdlib.h>
#include <string.h>

#include "halo/two_sided.h"

typedef struct {
    hc_courier *courier;
    hc_mailboxes boxes;
} gpu_mpi_state;

static hc_status connect(hc_network *network, hc_error *err)
{
    const char *setting = getenv("HALOCLINE_GPU_MPI");
    if (setting && !strcmp(setting, "1")) return HC_OK;
    if (setting && *setting)
        return hc_fail(err, HC_FAILED, "HALOCLINE_GPU_MPI is '%.40s', not 1", setting);
    hc_device_enter(network->device, HC_QUEUE_MAIN);
    const bool able = hc_comm_takes_gpu_memory();
    hc_device_leave(network->device);
    if (able) return HC_OK;
    return hc_fail(err, HC_FAILED,
                   "%s does not say that it takes GPU memory; turn its CUDA support on, or set "
                   "HALOCLINE_GPU_MPI=1 if it does",
                   hc_comm_library());
}

static hc_status create(hc_channel *channel, hc_error *err)
{
    gpu_mpi_state *mpi = channel->state;
    HC_TRY(hc_courier_create(channel->network->comm, channel->traffic->sends,
                             channel->traffic->receives, &mpi->courier, err));
    return hc_mailboxes_init(&mpi->boxes, channel, err);
}

static void destroy(hc_channel *channel)
{
    gpu_mpi_state *mpi = channel->state;
    hc_mailboxes_free(&mpi->boxes, channel->network->device);
    hc_courier_destroy(mpi->courier);
}

// The messages leave in end(), so that the host is free to queue other work before it waits.
static void begin(hc_channel *channel) { (void)channel; }

static void end(hc_channel *channel)
{
    const gpu_mpi_state *mpi = channel->state;
    hc_device *device = channel->network->device;
    hc_device_wait(device, channel->queue);
    if (hc_device_failure(device)->status) return;
    hc_device_enter(device, channel->queue);
    hc_courier_start(mpi->courier, mpi->boxes.outbox, mpi->boxes.inbox);
    hc_wait_for_courier(mpi->courier, device);
    hc_device_leave(device);
}

const hc_transport hc_transport_gpu_mpi = {.name = "gpu-mpi",
                                           .gpu_only = true,
                                           .state_bytes = sizeof(gpu_mpi_state),
                                           .connect = connect,
                                           .create = create,
                                           .destroy = destroy,
                                           .begin = begin,
                                           .end = end};
