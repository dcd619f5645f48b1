// Each courier has a tag of its own. The pieces of a huge message share it, as MPI keeps them in
// order.
#include "comm/message.h"

#include <stdlib.h>

#include "base/box.h"
#include "comm/private.h"

struct hc_courier {
    MPI_Comm mpi;
    int tag;
    hc_message_list sends, receives;
    int pending;
    MPI_Request requests[];
};

static int next_tag(hc_comm *comm)
{
    int *largest, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largest, &found);
    comm->last_tag = comm->last_tag % *largest + 1;
    return comm->last_tag;
}

static size_t most_pieces(hc_message_list list)
{
    return (size_t)list.count + list.bytes / HC_COMM_PIECE_BYTES;
}

hc_status hc_courier_create(hc_comm *comm, hc_message_list sends, hc_message_list receives,
                            hc_courier **courier, hc_error *err)
{
    const int tag = next_tag(comm); // before anything can fail, so that the ranks stay in step
    const size_t pieces = most_pieces(sends) + most_pieces(receives);
    *courier = malloc(sizeof **courier + pieces * sizeof(MPI_Request));
    if (!*courier) return hc_fail_memory(err);
    **courier = (hc_courier){.mpi = comm->mpi, .tag = tag, .sends = sends, .receives = receives};
    return HC_OK;
}

void hc_courier_destroy(hc_courier *courier) { free(courier); }

static int piece_bytes(const hc_message *message, size_t done)
{
    return (int)hc_lesser((int64_t)(message->bytes - done), HC_COMM_PIECE_BYTES);
}

void hc_courier_start(hc_courier *courier, const void *outbox, void *inbox)
{
    for (int i = 0; i < courier->receives.count; i++) {
        const hc_message *message = &courier->receives.messages[i];
        for (size_t done = 0; done < message->bytes; done += HC_COMM_PIECE_BYTES)
            MPI_Irecv((char *)inbox + message->offset + done, piece_bytes(message, done), MPI_BYTE,
                      message->rank, courier->tag, courier->mpi,
                      &courier->requests[courier->pending++]);
    }
    for (int i = 0; i < courier->sends.count; i++) {
        const hc_message *message = &courier->sends.messages[i];
        for (size_t done = 0; done < message->bytes; done += HC_COMM_PIECE_BYTES)
            MPI_Isend((const char *)outbox + message->offset + done, piece_bytes(message, done),
                      MPI_BYTE, message->rank, courier->tag, courier->mpi,
                      &courier->requests[courier->pending++]);
    }
}

void hc_courier_wait(hc_courier *courier)
{
    // Waiting for one request advances them all.
    while (courier->pending) MPI_Wait(&courier->requests[--courier->pending], MPI_STATUS_IGNORE);
}
