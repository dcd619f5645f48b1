// Windows on NVSHMEM's symmetric heap. The kernel that packs a message stores it straight in a
// neighbour's window if that is mapped, and otherwise a put in the same stream takes it there.
//
// Only the host library is used, so our kernels need nothing of NVSHMEM's. Its header is not C.
#include <string.h>

#include "base/library.h"
#include "halo/one_sided.h"

typedef struct {
    int version;
    char bytes[124];
} unique_id;

typedef struct {
    int version;
    void *mpi_comm;
    struct {
        int version;
        struct {
            int version;
            unique_id *id;
            int rank, ranks;
        } unique;
        int gpu; // read from 3.5 on
        char padding[92];
    } args;
} attributes;

#define VERSION_1(object) ((1 << 16) + (int)sizeof(object))

enum { INIT_WITH_UNIQUE_ID = 8, SIGNAL_SET = 9, COMPARE_AT_LEAST = 5 };
enum { NOT_INITIALISED, BOOTSTRAPPED, INITIALISED, GPUS_ARE_SHARED };

// NVSHMEM belongs to the process, so networks that are open together share it. It stays with the
// ranks that it first joined even after it is finalised, and ignores any others that it is given.
static struct {
    int users;
    unique_id id; // of the ranks that we have joined
    int rank, ranks;
    int (*nvshmemx_get_uniqueid)(unique_id *id);
    int (*nvshmemx_hostlib_init_attr)(unsigned flags, attributes *attributes);
    void (*nvshmemx_hostlib_finalize)(void);
    int (*nvshmemx_init_status)(void);
    void *(*nvshmem_malloc)(size_t bytes);
    void (*nvshmem_free)(void *memory);
    void *(*nvshmem_ptr)(const void *memory, int rank);
    void (*nvshmemx_putmem_signal_on_stream)(void *to, const void *from, size_t bytes,
                                             uint64_t *counter, uint64_t value, int operation,
                                             int rank, void *stream);
    void (*nvshmemx_signal_wait_until_on_stream)(uint64_t *counter, int comparison, uint64_t value,
                                                 void *stream);
} library;

typedef struct {
    hc_window window;
    char *heap; // the window, then an outbox for neighbours that are not mapped
} nvshmem_state;

static hc_status load(hc_error *err)
{
    const hc_symbol symbols[] = {HC_SYMBOL(&library, nvshmemx_get_uniqueid),
                                 HC_SYMBOL(&library, nvshmemx_hostlib_init_attr),
                                 HC_SYMBOL(&library, nvshmemx_hostlib_finalize),
                                 HC_SYMBOL(&library, nvshmemx_init_status),
                                 HC_SYMBOL(&library, nvshmem_malloc),
                                 HC_SYMBOL(&library, nvshmem_free),
                                 HC_SYMBOL(&library, nvshmem_ptr),
                                 HC_SYMBOL(&library, nvshmemx_putmem_signal_on_stream),
                                 HC_SYMBOL(&library, nvshmemx_signal_wait_until_on_stream),
                                 {0}};
    return hc_library_load("libnvshmem_host.so.3", symbols, err);
}

static hc_status check_ranks(hc_comm *comm, hc_error *err)
{
    unique_id first = library.id;
    hc_comm_broadcast(comm, 0, &first, sizeof first);
    if (!library.ranks || (!library.users && library.nvshmemx_init_status() >= INITIALISED))
        return hc_fail(err, HC_FAILED, "the program uses NVSHMEM itself");
    if (library.ranks == hc_comm_size(comm) && library.rank == hc_comm_rank(comm) &&
        !memcmp(&first, &library.id, sizeof first))
        return HC_OK;
    return hc_fail(err, HC_FAILED, "NVSHMEM has joined this process to other ranks already");
}

static hc_status introduce_ranks(hc_comm *comm, hc_error *err)
{
    hc_status status = HC_OK;
    library.id = (unique_id){VERSION_1(unique_id)};
    library.rank = hc_comm_rank(comm);
    library.ranks = hc_comm_size(comm);
    if (library.rank == 0 && library.nvshmemx_get_uniqueid(&library.id))
        status = hc_fail(err, HC_FAILED, "NVSHMEM cannot start; NVSHMEM_DEBUG=WARN shows why");
    hc_comm_broadcast(comm, 0, &library.id, sizeof library.id);
    return status;
}

static hc_status start(hc_error *err)
{
    attributes given = {VERSION_1(given), .args = {VERSION_1(given.args),
                                                   {VERSION_1(given.args.unique), &library.id,
                                                    library.rank, library.ranks},
                                                   .gpu = -1}};
    // It reports success if only its setup of the GPU fails, and ends the process at the next call.
    if (!library.nvshmemx_hostlib_init_attr(INIT_WITH_UNIQUE_ID, &given) &&
        library.nvshmemx_init_status() >= INITIALISED)
        return HC_OK;
    return hc_fail(err, HC_FAILED, "NVSHMEM cannot join the ranks; NVSHMEM_DEBUG=WARN shows why");
}

static hc_status connect(hc_network *network, hc_error *err)
{
    hc_comm *comm = network->comm;
    const bool able = hc_device_get_info(network->device)->has_counters;
    HC_TRY(hc_comm_agree(comm, able ? load(err) : hc_fail(err, HC_FAILED, HC_LACKS_COUNTERS), err));
    const bool has_joined = library.nvshmemx_init_status() != NOT_INITIALISED;
    if (!hc_comm_all_equal(comm, has_joined))
        return hc_fail(err, HC_FAILED, "NVSHMEM has joined some of the ranks to others already");
    hc_device_enter(network->device, HC_QUEUE_MAIN);
    hc_status status =
        hc_comm_agree(comm, (has_joined ? check_ranks : introduce_ranks)(comm, err), err);
    if (!status && !library.users) status = hc_comm_agree(comm, start(err), err);
    hc_device_leave(network->device);
    // Finalising is collective, so it is only for when all ranks have started.
    library.users += *(bool *)network->connection = !status;
    return status;
}

// NVSHMEM ends the process if it meets a lost GPU. Then it is left running, with the context that
// its thread needs.
static bool is_sound(hc_network *network)
{
    hc_device_wait_all(network->device);
    if (hc_comm_all(network->comm, !hc_device_is_lost(network->device))) return true;
    hc_device_keep_context(network->device);
    return false;
}

static void disconnect(hc_network *network)
{
    if (!*(bool *)network->connection || !is_sound(network) || --library.users) return;
    hc_device_enter(network->device, HC_QUEUE_MAIN);
    library.nvshmemx_hostlib_finalize();
    hc_device_leave(network->device);
}

static hc_status allocate(hc_channel *channel, size_t bytes, hc_error *err)
{
    nvshmem_state *state = channel->state;
    hc_network *network = channel->network;
    int64_t most = (int64_t)bytes;
    hc_comm_reduce_i64(network->comm, HC_COMM_MAX, &most, 1);
    HC_TRY(hc_network_settle(network, err));
    hc_device_enter(network->device, HC_QUEUE_MAIN);
    state->heap = library.nvshmem_malloc((size_t)most);
    hc_device_leave(network->device);
    if (!state->heap)
        return hc_fail(err, HC_FAILED, "NVSHMEM cannot allocate %s",
                       hc_format_bytes((double)most).text);
    hc_device_zero(network->device, HC_QUEUE_MAIN, state->heap, bytes);
    return hc_device_finish(network->device, err);
}

static char *mapped(const nvshmem_state *state, int neighbour)
{
    return library.nvshmem_ptr(state->heap, state->window.neighbours[neighbour].rank);
}

static hc_status create(hc_channel *channel, hc_error *err)
{
    nvshmem_state *state = channel->state;
    hc_window *window = &state->window;
    const hc_traffic *traffic = channel->traffic;
    hc_comm *comm = channel->network->comm;
    HC_TRY(hc_comm_agree(comm, hc_window_plan(window, traffic, err), err));
    HC_TRY(hc_comm_agree(comm, allocate(channel, window->bytes + traffic->sends.bytes, err), err));
    HC_TRY(hc_window_open(window, channel, &(hc_shared_memory){state->heap}, err));
    hc_place_messages(traffic->sends, state->heap + window->bytes, traffic->outbox);
    for (int n = 0; n < window->count; n++)
        if (mapped(state, n)) hc_window_attach(window, channel, n, mapped(state, n));
    return HC_OK;
}

static void destroy(hc_channel *channel)
{
    nvshmem_state *state = channel->state;
    if (hc_comm_all(channel->network->comm, state->heap) && is_sound(channel->network)) {
        hc_device_enter(channel->network->device, HC_QUEUE_MAIN);
        library.nvshmem_free(state->heap);
        hc_device_leave(channel->network->device);
    }
    hc_window_free(&state->window);
}

static void begin(hc_channel *channel)
{
    const nvshmem_state *state = channel->state;
    const hc_window *window = &state->window;
    hc_device *device = channel->network->device;
    hc_window_signal(window, channel);
    if (window->mapped.count == window->count || hc_device_failure(device)->status) return;
    void *stream = hc_device_enter(device, channel->queue);
    for (int n = 0; n < window->count; n++) {
        if (mapped(state, n)) continue;
        const hc_invitation *theirs = &window->received[n];
        const int send = window->neighbours[n].send;
        library.nvshmemx_putmem_signal_on_stream(
            state->heap + theirs->inbox[channel->round % 2],
            send < 0 ? state->heap : channel->traffic->outbox[0][send],
            send < 0 ? 0 : channel->traffic->sends.messages[send].bytes,
            (uint64_t *)(state->heap + theirs->counter), channel->round, SIGNAL_SET,
            window->neighbours[n].rank, stream);
    }
    hc_device_leave(device);
}

// What comes through a network card is sure to be seen only after NVSHMEM's own wait. That refuses
// to run where ranks take turns on a GPU.
static void end(hc_channel *channel)
{
    const nvshmem_state *state = channel->state;
    const hc_window *window = &state->window;
    hc_device *device = channel->network->device;
    hc_window_await(window, channel);
    if (window->mapped.count == window->count || hc_device_failure(device)->status ||
        library.nvshmemx_init_status() == GPUS_ARE_SHARED)
        return;
    void *stream = hc_device_enter(device, channel->queue);
    for (int n = 0; n < window->count; n++)
        if (!mapped(state, n))
            library.nvshmemx_signal_wait_until_on_stream(window->own.items[n], COMPARE_AT_LEAST,
                                                         channel->round, stream);
    hc_device_leave(device);
}

static void release(hc_channel *channel) { hc_window_release(channel->state, channel); }

const hc_transport hc_transport_nvshmem = {.name = "nvshmem",
                                           .gpu_only = true,
                                           .connection_bytes = sizeof(bool),
                                           .state_bytes = sizeof(nvshmem_state),
                                           .connect = connect,
                                           .disconnect = disconnect,
                                           .create = create,
                                           .destroy = destroy,
                                           .begin = begin,
                                           .end = end,
                                           .release = release};
