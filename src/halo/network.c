#include "halo/network.h"

#include <stdlib.h>
#include <string.h>

#include "halo/transport.h"

static const hc_transport *const transports[] = {&hc_transport_mpi, &hc_transport_gpu_mpi,
                                                 &hc_transport_nccl, &hc_transport_ipc,
                                                 &hc_transport_nvshmem};
enum { TRANSPORTS = sizeof transports / sizeof *transports };

// What `auto` tries in turn. A site tunes its MPI for its network, whereas NCCL may fall back to
// sockets unnoticed. NVSHMEM is left out, since it prints its own failures and may end the process.
static const hc_transport *const favourites[] = {&hc_transport_ipc, &hc_transport_gpu_mpi,
                                                 &hc_transport_nccl, &hc_transport_mpi, NULL};

const char *hc_transport_name(int index)
{
    return index >= 0 && index < TRANSPORTS ? transports[index]->name : NULL;
}

static bool is_auto(const char *name) { return !name || !strcmp(name, "auto"); }

static int index_of(const char *name)
{
    int index = TRANSPORTS - 1;
    while (index >= 0 && (!name || strcmp(transports[index]->name, name) != 0)) index--;
    return index;
}

hc_status hc_transport_check(const char *transport, hc_backend backend, hc_error *err)
{
    if (is_auto(transport)) return HC_OK;
    const int index = index_of(transport);
    if (index >= 0 && (backend == HC_CUDA || !transports[index]->gpu_only)) return HC_OK;
    hc_error_set(err, HC_INVALID,
                 index < 0 ? "there is no transport '%.40s'; choose from auto"
                           : "the transport %.40s is for GPUs; on the CPU, choose from auto",
                 transport);
    for (int i = 0; i < TRANSPORTS; i++)
        if (index < 0 || !transports[i]->gpu_only)
            hc_error_set(err, HC_INVALID, "%s, %s", err->message, transports[i]->name);
    return HC_INVALID;
}

static void look_out(void *argument)
{
    hc_network *network = argument;
    const hc_error *failure = hc_device_failure(network->device);
    hc_error heard;
    if (hc_alarm_hear(network->alarm, &heard)) hc_device_fail(network->device, &heard);
    if (failure->status) hc_alarm_raise(network->alarm, failure);
    const hc_transport *transport = network->transport;
    if (transport->look_out) transport->look_out(network);
    if (!failure->status || !transport->release) return;
    for (hc_channel *channel = network->channels; channel; channel = channel->next)
        transport->release(channel);
}

static void disconnect(hc_network *network)
{
    if (network->transport && network->transport->disconnect)
        network->transport->disconnect(network);
    free(network->connection);
    network->connection = NULL;
    network->transport = NULL;
}

static hc_status connect(hc_network *network, const hc_transport *transport, hc_error *err)
{
    network->connection = calloc(1, transport->connection_bytes + 1);
    hc_status status =
        hc_comm_agree(network->comm, network->connection ? HC_OK : hc_fail_memory(err), err);
    if (!status) network->transport = transport;
    if (!status && transport->connect)
        status = hc_comm_agree(network->comm, transport->connect(network, err), err);
    if (!status) return HC_OK;
    disconnect(network);
    return hc_fail(err, status, "cannot use the transport %s: %s", transport->name, err->message);
}

static hc_status choose_transport(hc_network *network, const char *name, hc_error *err)
{
    const hc_device_info *info = hc_device_get_info(network->device);
    HC_TRY(hc_comm_agree(network->comm, hc_transport_check(name, info->backend, err), err));
    if (!hc_comm_all_equal(network->comm, (uint64_t)index_of(name)))
        return hc_fail(err, HC_INVALID, "the ranks ask for different transports");

    if (info->cards > 1) return connect(network, &hc_transport_peer, err);
    if (hc_comm_size(network->comm) == 1) return HC_OK;
    if (!is_auto(name)) return connect(network, transports[index_of(name)], err);
    hc_status status = HC_FAILED;
    for (int i = 0; favourites[i] && status; i++)
        if (info->backend == HC_CUDA || !favourites[i]->gpu_only)
            status = connect(network, favourites[i], err);
    return status;
}

hc_status hc_network_open(hc_comm *comm, hc_device *device, const char *transport,
                          hc_network **network, hc_error *err)
{
    *network = NULL;
    hc_network *made = calloc(1, sizeof *made);
    hc_status status = hc_comm_agree(comm, made ? HC_OK : hc_fail_memory(err), err);
    if (!made) return HC_FAILED;
    made->device = device;
    if (!status) status = hc_comm_create(hc_comm_handle(comm), &made->comm, err);
    if (!status) status = hc_alarm_create(made->comm, &made->alarm, err);
    if (!status) status = choose_transport(made, transport, err);
    if (status) {
        hc_network_close(made);
        return status;
    }
    if (hc_comm_size(comm) > 1) hc_device_set_lookout(device, look_out, made);
    *network = made;
    return HC_OK;
}

void hc_network_close(hc_network *network)
{
    if (!network) return;
    disconnect(network);
    hc_device_set_lookout(network->device, NULL, NULL);
    hc_alarm_destroy(network->alarm);
    hc_comm_destroy(network->comm);
    free(network);
}

const char *hc_network_transport(const hc_network *network)
{
    return network->transport ? network->transport->name : "none";
}

hc_status hc_network_settle(hc_network *network, hc_error *err)
{
    return hc_comm_agree(network->comm, hc_device_finish(network->device, err), err);
}

hc_status hc_network_meet(hc_network *network, hc_status status, hc_token token, hc_error *err)
{
    hc_device *device = network->device;
    if (hc_comm_size(network->comm) == 1)
        return hc_device_finish(device, err) ? err->status : status;
    hc_device_wait_all(device);
    hc_roll_call roll;
    while ((roll = hc_alarm_call_roll(network->alarm, !status, token.value)) == HC_ROLL_OPEN)
        hc_device_look_out(device);
    if (roll == HC_SOME_MISSING) return hc_device_finish(device, err);
    if (roll == HC_SOME_DIFFER) return hc_fail(err, HC_INVALID, "the ranks %s", token.complaint);
    return roll == HC_ALL_WELL ? HC_OK : hc_comm_agree(network->comm, status, err);
}
