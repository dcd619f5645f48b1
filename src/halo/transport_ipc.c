// Within a node, the kernel that packs a message stores it in the receiver's memory: through CUDA
// IPC between GPUs, and through shared pages between CPU ranks.
#include <stdlib.h>

#include "halo/one_sided.h"

typedef struct {
    hc_window window;
    hc_shared_memory memory;
} ipc_state;

static hc_status create(hc_channel *channel, hc_error *err)
{
    ipc_state *ipc = channel->state;
    hc_window *window = &ipc->window;
    hc_device *device = channel->network->device;
    hc_status status = hc_window_plan(window, channel->traffic, err);
    if (!status) status = hc_device_share(device, window->bytes, &ipc->memory, err);
    HC_TRY(hc_comm_agree(channel->network->comm, status, err));
    HC_TRY(hc_window_open(window, channel, &ipc->memory, err));
    for (int n = 0; n < window->count && !status; n++)
        if (!(status = hc_device_map(device, &window->received[n].window, err)))
            hc_window_attach(window, channel, n, window->received[n].window.memory);
    HC_TRY(hc_comm_agree(channel->network->comm, status, err));
    hc_device_stop_sharing(device, &ipc->memory);
    return HC_OK;
}

static void destroy(hc_channel *channel)
{
    ipc_state *ipc = channel->state;
    hc_device *device = channel->network->device;
    hc_error ignored;
    for (int n = 0; n < ipc->window.count; n++)
        hc_device_unshare(device, &ipc->window.received[n].window);
    hc_network_settle(channel->network, &ignored); // the owner lets go last
    hc_device_unshare(device, &ipc->memory);
    hc_window_free(&ipc->window);
}

static void begin(hc_channel *channel) { hc_window_signal(channel->state, channel); }
static void end(hc_channel *channel) { hc_window_await(channel->state, channel); }
static void release(hc_channel *channel) { hc_window_release(channel->state, channel); }

// Some machines map a neighbour's memory gladly, and then lose what is stored there.
static hc_status try_signals(hc_channel *channel, hc_error *err)
{
    const hc_window *window = channel->state;
    hc_device *device = channel->network->device;
    channel->round = 1;
    begin(channel);
    HC_TRY(hc_network_settle(channel->network, err));
    for (int n = 0; n < window->count; n++) {
        uint64_t seen = 0;
        hc_device_copy(device, channel->queue,
                       (hc_copy){&seen, window->own.items[n], sizeof seen, .rows = 1});
        HC_TRY(hc_device_finish(device, err));
        if (seen != channel->round)
            return hc_fail(err, HC_FAILED, "what rank %d stores in rank %d's memory is lost",
                           window->neighbours[n].rank, hc_comm_rank(channel->network->comm));
    }
    return HC_OK;
}

// Any two ranks may come to be neighbours, so all are tried.
static hc_status connect(hc_network *network, hc_error *err)
{
    const int rank = hc_comm_rank(network->comm), others = hc_comm_size(network->comm) - 1;
    if (hc_comm_size(hc_comm_node(network->comm)) <= others)
        return hc_fail(err, HC_FAILED, "it works within one node, and the ranks are on several");
    hc_message *messages = calloc((size_t)others, sizeof *messages);
    hc_status status = messages ? HC_OK : hc_fail_memory(err);
    if (!status && !hc_device_get_info(network->device)->has_counters)
        status = hc_fail(err, HC_FAILED, HC_LACKS_COUNTERS);
    for (int i = 0; i < others && !status; i++) messages[i].rank = i + (i >= rank);

    hc_channel *trial = NULL;
    const hc_traffic traffic = {.sends = {messages, others}};
    status = hc_comm_agree(network->comm, status, err);
    if (!status) status = hc_channel_create(network, &traffic, &trial, err);
    if (!status) status = try_signals(trial, err);
    hc_channel_destroy(trial);
    free(messages);
    return status;
}

const hc_transport hc_transport_ipc = {.name = "ipc",
                                       .state_bytes = sizeof(ipc_state),
                                       .connect = connect,
                                       .create = create,
                                       .destroy = destroy,
                                       .begin = begin,
                                       .end = end,
                                       .release = release};
