// Messages through NCCL, whose sends and receives are kernels in our queue. They have no tags, but
// all ranks begin their exchanges in the same order.
#include "base/library.h"
#include "halo/two_sided.h"

typedef struct {
    char bytes[128];
} nccl_id;

enum { NCCL_BYTES = 1, NCCL_INVALID_USAGE = 5, NCCL_IN_PROGRESS = 7 };

/// Each function returns 0 for success.
typedef struct {
    void *comm;
    int (*ncclGetUniqueId)(nccl_id *id);
    int (*ncclCommInitRank)(void **comm, int ranks, nccl_id id, int rank);
    int (*ncclCommDestroy)(void *comm);
    int (*ncclCommAbort)(void *comm);
    int (*ncclCommGetAsyncError)(void *comm, int *result);
    int (*ncclGroupStart)(void);
    int (*ncclGroupEnd)(void);
    int (*ncclSend)(const void *from, size_t count, int type, int peer, void *comm, void *stream);
    int (*ncclRecv)(void *to, size_t count, int type, int peer, void *comm, void *stream);
    const char *(*ncclGetErrorString)(int result);
} nccl_connection;

static hc_status load(nccl_connection *nccl, hc_error *err)
{
    const hc_symbol symbols[] = {HC_SYMBOL(nccl, ncclGetUniqueId),
                                 HC_SYMBOL(nccl, ncclCommInitRank),
                                 HC_SYMBOL(nccl, ncclCommDestroy),
                                 HC_SYMBOL(nccl, ncclCommAbort),
                                 HC_SYMBOL(nccl, ncclCommGetAsyncError),
                                 HC_SYMBOL(nccl, ncclGroupStart),
                                 HC_SYMBOL(nccl, ncclGroupEnd),
                                 HC_SYMBOL(nccl, ncclSend),
                                 HC_SYMBOL(nccl, ncclRecv),
                                 HC_SYMBOL(nccl, ncclGetErrorString),
                                 {0}};
    return hc_library_load("libnccl.so.2", symbols, err);
}

static hc_status check(const nccl_connection *nccl, int result, const char *action, hc_error *err)
{
    if (!result) return HC_OK;
    return hc_fail(err, HC_FAILED, "NCCL cannot %s: %s%s", action, nccl->ncclGetErrorString(result),
                   result == NCCL_INVALID_USAGE ? "; it needs a GPU for each rank"
                                                : "; NCCL_DEBUG=WARN shows why");
}

// With NCCL_COMM_BLOCKING=0 in the environment, calls return before they have done their work.
static int outcome_of(const nccl_connection *nccl, void *comm, int result)
{
    while (result == NCCL_IN_PROGRESS) {
        const int asking = nccl->ncclCommGetAsyncError(comm, &result);
        if (asking) return asking;
    }
    return result;
}

static hc_status connect(hc_network *network, hc_error *err)
{
    nccl_connection *nccl = network->connection;
    hc_comm *comm = network->comm;
    nccl_id id = {0};
    hc_device_enter(network->device, HC_QUEUE_MAIN);
    hc_status status = load(nccl, err);
    if (!status && hc_comm_rank(comm) == 0)
        status = check(nccl, nccl->ncclGetUniqueId(&id), "start", err);
    if (!(status = hc_comm_agree(comm, status, err))) {
        hc_comm_broadcast(comm, 0, &id, sizeof id);
        void *joined = NULL;
        const int result =
            nccl->ncclCommInitRank(&joined, hc_comm_size(comm), id, hc_comm_rank(comm));
        status = check(nccl, outcome_of(nccl, joined, result), "join the ranks", err);
        if (!status) nccl->comm = joined;
    }
    hc_device_leave(network->device);
    return status;
}

// An abort also ends the kernels that wait for other ranks.
static void leave_comm(hc_network *network, bool aborting)
{
    nccl_connection *nccl = network->connection;
    if (!nccl->comm) return;
    hc_device_enter(network->device, HC_QUEUE_MAIN);
    (aborting ? nccl->ncclCommAbort : nccl->ncclCommDestroy)(nccl->comm);
    hc_device_leave(network->device);
    nccl->comm = NULL;
}

// Destroying in good order waits for all ranks, so it is only for when none has aborted.
static void disconnect(hc_network *network)
{
    const nccl_connection *nccl = network->connection;
    leave_comm(network, !hc_comm_all(network->comm, nccl->comm));
}

static void fail_device_on(const hc_network *network, int result)
{
    hc_error failure;
    if (check(network->connection, result, "exchange messages", &failure))
        hc_device_fail(network->device, &failure);
}

static void begin(hc_channel *channel)
{
    const nccl_connection *nccl = channel->network->connection;
    const hc_traffic *traffic = channel->traffic;
    const hc_message *sends = traffic->sends.messages, *receives = traffic->receives.messages;
    void *stream = hc_device_enter(channel->network->device, channel->queue);
    int result = nccl->ncclGroupStart();
    for (int i = 0; i < traffic->receives.count && !result; i++)
        result = nccl->ncclRecv(traffic->inbox[0][i], receives[i].bytes, NCCL_BYTES,
                                receives[i].rank, nccl->comm, stream);
    for (int i = 0; i < traffic->sends.count && !result; i++)
        result = nccl->ncclSend(traffic->outbox[0][i], sends[i].bytes, NCCL_BYTES, sends[i].rank,
                                nccl->comm, stream);
    const int ended = outcome_of(nccl, nccl->comm, nccl->ncclGroupEnd());
    hc_device_leave(channel->network->device);
    fail_device_on(channel->network, result ? result : ended);
}

static void end(hc_channel *channel) { (void)channel; }

// NCCL links two ranks when they first talk, which allocates and holds up the host. So that is now.
static hc_status create(hc_channel *channel, hc_error *err)
{
    hc_network *network = channel->network;
    HC_TRY(hc_comm_agree(network->comm, hc_mailboxes_init(channel->state, channel, err), err));
    HC_TRY(hc_network_settle(network, err));
    begin(channel);
    return hc_device_finish(network->device, err);
}

static void destroy(hc_channel *channel)
{
    hc_mailboxes_free(channel->state, channel->network->device);
}

static void look_out(hc_network *network)
{
    const nccl_connection *nccl = network->connection;
    int result = 0;
    if (nccl->comm) nccl->ncclCommGetAsyncError(nccl->comm, &result);
    fail_device_on(network, result);
    if (hc_device_failure(network->device)->status) leave_comm(network, true);
}

const hc_transport hc_transport_nccl = {.name = "nccl",
                                        .gpu_only = true,
                                        .connection_bytes = sizeof(nccl_connection),
                                        .state_bytes = sizeof(hc_mailboxes),
                                        .connect = connect,
                                        .disconnect = disconnect,
                                        .create = create,
                                        .destroy = destroy,
                                        .begin = begin,
                                        .end = end,
                                        .look_out = look_out};
