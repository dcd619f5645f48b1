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
    int pending, receiving; // the requests that are under way; the receives come first
    MPI_Request requests[];
};

static size_t most_pieces(hc_message_list list)
{
    return (size_t)list.count + list.bytes / HC_COMM_PIECE_BYTES;
}

hc_status hc_courier_create(hc_comm *comm, hc_message_list sends, hc_message_list receives,
                            hc_courier **courier, hc_error *err)
{
    const int tag = hc_comm_next_tag(comm); // first, so that the ranks stay in step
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
    courier->receiving = courier->pending;
    for (int i = 0; i < courier->sends.count; i++) {
        const hc_message *message = &courier->sends.messages[i];
        for (size_t done = 0; done < message->bytes; done += HC_COMM_PIECE_BYTES)
            MPI_Isend((const char *)outbox + message->offset + done, piece_bytes(message, done),
                      MPI_BYTE, message->rank, courier->tag, courier->mpi,
                      &courier->requests[courier->pending++]);
    }
}

bool hc_courier_is_done(hc_courier *courier)
{
    // Testing one request advances them all.
    for (int done = true; courier->pending && done; courier->pending -= done)
        MPI_Test(&courier->requests[courier->pending - 1], &done, MPI_STATUS_IGNORE);
    return !courier->pending;
}

void hc_courier_abandon(hc_courier *courier)
{
    while (courier->pending) {
        MPI_Request *request = &courier->requests[--courier->pending];
        if (courier->pending >= courier->receiving) { // a send, which cannot be cancelled
            MPI_Request_free(request);
        } else {
            MPI_Cancel(request);
            MPI_Wait(request, MPI_STATUS_IGNORE);
        }
    }
}

hc_status hc_comm_trade(hc_comm *comm, hc_message_list sends, const void *outbox,
                        hc_message_list receives, void *inbox, hc_error *err)
{
    hc_courier *courier;
    const hc_status status =
        hc_comm_agree(comm, hc_courier_create(comm, sends, receives, &courier, err), err);
    if (!status && courier) {
        hc_courier_start(courier, outbox, inbox);
        while (courier->pending)
            MPI_Wait(&courier->requests[--courier->pending], MPI_STATUS_IGNORE);
    }
    hc_courier_destroy(courier);
    return status;
}
